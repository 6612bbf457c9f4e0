// How the conditions of two sides differ: their threads, placement and metadata, and their wait for
// a core.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/diff/side.hpp"

namespace kokkos_overlays::analysis {

struct Difference {
  std::string name;
  std::optional<std::string> before;  ///< It is empty for a key of metadata that the side lacks.
  std::optional<std::string> after;
};

struct Conditions {
  /// What is the same in all runs of each side, but not on both sides.
  std::vector<Difference> differences;
  /// For how long a host thread could not run, as the mean of the runs. Little counts as 0, and
  /// both are 0 unless all runs tell.
  double lost_before = 0;
  double lost_after = 0;
};

Conditions compare_conditions(const Sides& sides);

}  // namespace kokkos_overlays::analysis
