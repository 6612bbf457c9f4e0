// What explains a longer wall time.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/diff/comparison.hpp"

namespace kokkos_overlays::analysis {

struct Cause {
  SpanKind kind;
  std::vector<std::string> key;  ///< As in `Change`. For host code, it is the region's path.
  double seconds = 0;            ///< The growth, summed over the ranks.
  std::optional<std::uint64_t> slowest_rank;
};

/// The few rows that grew most, the likeliest cause first. There are none unless the wall time is
/// surely longer.
std::vector<Cause> causes_of(const Comparison& comparison);

/// Sentences that name the causes, each with a space before it.
std::string explain_wall_time(const Comparison& comparison);

}  // namespace kokkos_overlays::analysis
