// The columns that the rows of all timed tables share.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "profile/columns.hpp"

namespace kokkos_overlays::profile {

/// The names of nested regions, outermost first.
using Path = std::vector<std::string>;

/// How a row's time is spread over the ranks. Only a merged profile has it.
struct RankSpread {
  std::optional<double> rank_min_seconds;
  std::optional<double> rank_max_seconds;
  std::optional<std::uint64_t> slowest_rank;

  template <class Visit>
  static void columns(Visit&& visit) {
    visit("rank_min_seconds", &RankSpread::rank_min_seconds, Need::if_set, merge::by_rank);
    visit("rank_max_seconds", &RankSpread::rank_max_seconds, Need::if_set, merge::by_rank);
    visit("slowest_rank", &RankSpread::slowest_rank, Need::if_set, merge::by_rank);
  }
};

/// A time that is estimated from samples.
struct TimeEstimate {
  std::uint64_t samples = 0;           ///< The number of calls whose times the estimate uses.
  std::optional<double> seconds;       ///< It is empty if there is no sample.
  std::optional<double> seconds_low;   ///< It is empty if there are too few samples.
  std::optional<double> seconds_high;  ///< It is empty if there are too few samples.

  template <class Visit>
  static void time_columns(Visit&& visit, Need bounds) {
    visit("seconds", &TimeEstimate::seconds, Need::required, merge::tallied);
    visit("seconds_low", &TimeEstimate::seconds_low, bounds, merge::tallied);
    visit("seconds_high", &TimeEstimate::seconds_high, bounds, merge::tallied);
  }
};

struct Timed : RankSpread, TimeEstimate {};

/// The calls of a span on the host: a region, a section, a fence, a copy or an MPI call.
struct Span : Timed {
  std::uint64_t calls = 0;
  /// In a merged profile, the calls on ranks that timed none. `seconds` leaves them out.
  std::optional<std::uint64_t> untimed_calls;

  template <class Visit>
  static void merged_columns(Visit&& visit) {
    visit("untimed_calls", &Span::untimed_calls, Need::if_set, merge::tallied);
    RankSpread::columns(visit);
  }
};

}  // namespace kokkos_overlays::profile
