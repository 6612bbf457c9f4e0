// Looks among the shared libraries that the process has loaded. It loads none.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace kokkos_overlays::support {

/// The path of one whose file name begins with any of `prefixes`, or an empty text.
std::string loaded_library(std::initializer_list<std::string_view> prefixes);

/// A function of that library, by its path or its soname. It is null if the library is not loaded,
/// and may then leave a message for `dlerror`.
void* loaded_function(const std::string& library, const char* name);

/// A number that grows whenever the process loads a library.
std::uint64_t count_of_loads();

}  // namespace kokkos_overlays::support
