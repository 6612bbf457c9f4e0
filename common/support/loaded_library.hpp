// Looks among the shared libraries that the process has loaded. It loads none.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace kokkos_overlays::support {

/// The path of one whose file name begins with any of `prefixes`, or an empty text.
std::string loaded_library(std::initializer_list<std::string_view> prefixes);

}  // namespace kokkos_overlays::support
