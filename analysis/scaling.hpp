// How one program's times change with its number of ranks and threads.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/diff/side.hpp"

namespace kokkos_overlays::analysis {

struct RunSize {
  std::uint64_t ranks = 1;
  std::uint64_t host_threads = 1;
  std::size_t runs = 0;  ///< So many are pooled.

  double cores() const { return static_cast<double>(ranks) * static_cast<double>(host_threads); }
  /// `4 ranks × 2 threads`
  std::string text() const;
};

/// One time at one size. Its values are empty where a run did not time it, or they divide by 0.
struct ScaledTime {
  std::optional<double> seconds;  ///< The mean of the pooled runs.
  std::optional<double> least;
  std::optional<double> most;
  std::optional<double> speedup;
  std::optional<double> efficiency;
};

struct ScaledRow {
  profile::Path path;             ///< That of a region, or the name of a kernel.
  std::vector<ScaledTime> times;  ///< By size. Those of regions and kernels are means over ranks.
  std::optional<double> lost_seconds;  ///< The time beyond ideal scaling at the largest size.
};

/// What stops scaling first. The three parts add up to the run's lost time.
struct ScalingLimit {
  /// `serial`, `imbalance`, `communication` or `placement`. It is empty if little is lost.
  std::optional<std::string> cause;
  std::vector<std::string> subjects;
  double serial_seconds = 0;
  double imbalance_seconds = 0;
  double communication_seconds = 0;
  std::string text;  ///< It is printable.
};

struct Scaling {
  bool is_weak = false;
  std::vector<RunSize> sizes;  ///< The first has the fewest cores, and is the baseline.
  ScaledRow wall;
  std::vector<ScaledRow> regions;  ///< Those that lose most come first.
  std::vector<ScaledRow> kernels;
  ScalingLimit limit;
  std::vector<std::string> notes;
};

/// Throws std::runtime_error unless the runs are of two sizes or more.
Scaling study_scaling(Side runs, bool is_weak);

}  // namespace kokkos_overlays::analysis
