// `kokkos-overlay scaling`: compares runs of one program at different sizes.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace kokkos_overlays::cli {

struct ScalingOptions {
  std::vector<std::string> runs;  ///< Each is one run.
  bool weak = false;
  std::string format;
  std::string output;
  std::size_t top = 10;
};

void scaling(const ScalingOptions& options);

}  // namespace kokkos_overlays::cli
