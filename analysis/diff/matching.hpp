// Decides which names on the two sides stand for the same kernel, region, fence or copy.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/diff/groups.hpp"
#include "analysis/diff/side.hpp"
#include "analysis/diff/source_labels.hpp"
#include "analysis/folding.hpp"

namespace kokkos_overlays::analysis {

struct Matching {
  std::vector<std::string> folded;  ///< The patterns into which some run's names were summed.
  Grouping groups;
  std::map<SpanKind, LabelPairs> pairs;

  /// The name under which a row is compared: its group's, its partner's, or its own.
  const std::string& name_for(SpanKind kind, const std::string& name) const;
};

/// Folds the names of all runs alike, then groups kernels, and then pairs the remaining labels.
Matching match_names(Sides& sides, const std::vector<Group>& groups);

}  // namespace kokkos_overlays::analysis
