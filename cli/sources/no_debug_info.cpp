// It takes the place of debug_info.cpp in a build without elfutils.
#include "cli/sources/debug_info.hpp"

namespace kokkos_overlays::cli {

std::string read_debug_info(const profile::Module& /*module*/, CodePoints& /*points*/) {
  return "cannot be read, because kokkos-overlay was built without elfutils (libdw-dev)";
}

}  // namespace kokkos_overlays::cli
