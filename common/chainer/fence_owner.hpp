// What the first overlay does for all: the one real fence, and the watch over running kernels.
#pragma once

#include <string>
#include <vector>

#include "kokkos_overlays/detail/link.hpp"

namespace kokkos_overlays::detail {

/// This library's services. Only those of the first overlay are used.
extern const Owner own_services;

struct OpenKernels {
  std::uint64_t count = 0;
  std::vector<std::string> names;  ///< A few of them.
  bool any_on_host = false;
};
/// Those that reached this overlay.
OpenKernels open_kernels();
void warn_of_open_kernels();

}  // namespace kokkos_overlays::detail
