// Looks among the shared libraries that the process has loaded. It loads none.
#pragma once

#include <link.h>

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>

namespace kokkos_overlays::support {

/// Visits the executable and then the libraries, in the order of loading, while `visit` returns
/// true. None is unmapped meanwhile. `visit` must not call the loader.
void for_each_loaded_object(const std::function<bool(const dl_phdr_info&)>& visit);

/// Visits an address within each call on this thread's stack, the innermost first, while `visit`
/// returns true.
void for_each_caller(const std::function<bool(std::uintptr_t)>& visit);

/// The path of one whose file name begins with any of `prefixes`, or an empty text.
std::string loaded_library(std::initializer_list<std::string_view> prefixes);

/// A function of that library, by its path or its soname. It is null if the library is not loaded,
/// and may then leave a message for `dlerror`.
void* loaded_function(const std::string& library, const char* name);

/// A number that grows whenever the process loads a library.
std::uint64_t count_of_loads();

}  // namespace kokkos_overlays::support
