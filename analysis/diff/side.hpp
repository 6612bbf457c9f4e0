// The runs of the two sides of a comparison.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "profile/profile.hpp"

namespace kokkos_overlays::analysis {

struct ComparedRun {
  std::string name;  ///< The name as messages show it.
  profile::Profile merged;
  std::size_t ranks = 0;
};

using Side = std::vector<ComparedRun>;

struct Sides {
  Side before;
  Side after;
};

/// Throws std::runtime_error if the run is incomplete or lacks ranks.
ComparedRun to_compare(const std::string& name, profile::Profile merged);

/// Throws std::runtime_error if two runs were recorded in ways that cannot be compared.
void check_comparable(const Sides& sides);

/// The names of the runs that cover only kernels, as those of release 0.1 do.
std::vector<std::string> kernel_only_runs(const Sides& sides);

}  // namespace kokkos_overlays::analysis
