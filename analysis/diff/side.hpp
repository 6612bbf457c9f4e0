// The runs of one side of a comparison, reduced to what is compared.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "analysis/run.hpp"

namespace kokkos_overlays::analysis {

struct ComparedRun {
  std::string name;  ///< The name as messages show it.
  profile::Header header;
  std::size_t ranks = 0;
  /// Kernels are keyed by name alone, so that a new region changes nothing.
  std::map<std::string, Tally> kernels;
};

using Side = std::vector<ComparedRun>;

struct Sides {
  Side before;
  Side after;
};

/// Throws std::runtime_error if the run is incomplete or lacks ranks.
ComparedRun to_compare(const std::string& name, const Run& run);

/// Throws std::runtime_error if two runs were recorded in ways that cannot be compared.
void check_comparable(const Sides& sides);

}  // namespace kokkos_overlays::analysis
