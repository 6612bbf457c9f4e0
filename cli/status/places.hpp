// Where the ranks of an unfinished run are, in words.
#pragma once

#include <string>
#include <vector>

#include "analysis/status.hpp"

namespace kokkos_overlays::cli {

/// It rounds down, so that "at least" stays true.
std::string long_duration(double seconds);
/// `rank 3`, or `ranks 0-2`.
std::string ranks_text(const std::string& ranks);

/// A line for each group of ranks, and what follows from them. `state` is that of the run.
std::vector<std::string> describe_places(const std::vector<analysis::RankStatus>& ranks,
                                         analysis::State state, bool all_groups);

}  // namespace kokkos_overlays::cli
