// Everything that changed between two sides.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "analysis/diff/change.hpp"
#include "analysis/diff/conditions.hpp"
#include "analysis/diff/groups.hpp"
#include "analysis/diff/matching.hpp"
#include "analysis/diff/side.hpp"

namespace kokkos_overlays::analysis {

/// Wall time has no sampling error, so without this any noise above the limit would fail.
inline constexpr Allowance assumed_noise{0.25, 0.020};

struct MpiChanges {
  std::vector<Change> breakdown;  ///< It has a part for MPI, and its host code leaves that out.
  std::vector<Change> calls;
  Change total;
};

/// What profiles of release 0.1 do not have. In each list, the largest row comes first.
struct WholeRunChanges {
  std::vector<Change> breakdown;  ///< Each part is named by its key in a profile.
  Change outside_regions;         ///< Its `host_seconds` are the host code outside any region.
  std::vector<Change> regions;
  std::vector<Change> functions;
  std::vector<Change> copies;
  Change copy_total;
  std::vector<Change> fences;
  Change fence_total;
  std::vector<Change> memory;     ///< Only the `bytes` are set.
  std::optional<MpiChanges> mpi;  ///< It is empty unless all runs have measured MPI.
};

struct Comparison {
  std::size_t runs_before = 0;
  std::size_t runs_after = 0;
  std::size_t ranks = 1;
  bool noise_known = false;  ///< There are enough runs to take the error from their spread.
  Matching matching;
  Conditions conditions;
  Change wall;
  Change total;                          ///< The sum of the kernels.
  std::vector<Change> kernels;           ///< The longest come first.
  std::optional<WholeRunChanges> whole;  ///< It is empty if some run covers only kernels.
  std::vector<std::string> notes;
};

/// Throws std::runtime_error if the runs cannot be compared, or a group cannot be matched.
Comparison compare(Sides sides, const std::vector<Group>& groups);

}  // namespace kokkos_overlays::analysis
