// `kokkos-overlay advise`: what to change first.
#pragma once

#include <string>
#include <vector>

namespace kokkos_overlays::cli {

struct AdviseOptions {
  std::vector<std::string> runs;  ///< The profiles of one run, or their folder.
  std::string format = "table";
  bool all = false;
};

void advise(const AdviseOptions& options);

}  // namespace kokkos_overlays::cli
