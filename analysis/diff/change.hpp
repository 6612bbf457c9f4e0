// How one time changed between two sides, and how sure that is. docs/methods.md explains the
// method.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "profile/tally.hpp"

namespace kokkos_overlays::analysis {

/// What one run recorded of a kernel or another span. It is empty in a run without it.
struct Measure {
  profile::Tally tally;
  double bytes = 0;
  double host_seconds = 0;
  double mpi_seconds = 0;  ///< The part of `host_seconds`, if all runs have measured it.
  profile::RankSpread spread;

  /// The spread over the ranks survives only if one part holds nearly all of the time.
  Measure& operator+=(const Measure& other);
};

/// One measure for each run of a side.
using Measures = std::vector<Measure>;

struct Subject {
  Measures before;
  Measures after;
};

/// Means over one side's runs.
struct Average {
  double launches = 0;            ///< For a span on the host, these are its calls.
  std::optional<double> seconds;  ///< It is empty if a run did not time it well enough.
  double timed_seconds = 0;       ///< The time of whatever was timed.
  double bytes = 0;
  double host_seconds = 0;
  double mpi_seconds = 0;
  std::optional<double> rank_max_seconds;
  std::optional<std::uint64_t> slowest_rank;  ///< It is that of the run in which it took longest.
};

Average average_of(const Measures& series);

enum class Verdict { slower, faster, within_error, cannot_tell, is_new, missing };

struct Change {
  std::string name;
  /// The columns that identify the row: a region's path, or a copy's label and two spaces.
  std::vector<std::string> key;
  std::vector<std::string> members;  ///< The kernels of a group.
  bool is_sum = false;               ///< It sums different kernels, so it has no time per launch.
  Average before;
  Average after;
  bool gated = false;                       ///< `--fail-above` applies to it.
  std::optional<double> change;             ///< Of the time: 0.3 is 30% slower.
  std::optional<profile::Interval> bounds;  ///< Of `change`.
  Verdict verdict = Verdict::cannot_tell;

  /// `side` is `before` or `after`.
  std::optional<double> seconds_per_launch(const Average& side) const;
  double growth() const { return after.timed_seconds - before.timed_seconds; }
};

/// How much longer than an identical run a run is assumed to take, where that is not measured.
struct Allowance {
  double fraction = 0;
  double seconds = 0;
};

struct Method {
  bool use_spread = false;    ///< The error comes from the spread between the runs.
  bool use_sampling = false;  ///< The bounds from the spread must cover the sampling bounds too.
  double tail = 0;            ///< The chance that a bound from the spread is wrong.
  Allowance allowance;        ///< It widens the bounds if the spread is not used.
  std::size_t ranks = 0;  ///< If it is given, a kernel with few launches on each gets no bounds.
};

Change change_of(std::string name, const Subject& subject, const Method& method);

}  // namespace kokkos_overlays::analysis
