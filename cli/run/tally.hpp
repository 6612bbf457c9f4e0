// The sum of any rows: of one kernel over ranks, of a region, of the whole run.
#pragma once

#include <cstdint>
#include <optional>

#include "profile/profile.hpp"

namespace kokkos_overlays::cli {

struct Interval {
  double low = 0;
  double high = 0;
};

/// Throws rather than wrap around.
void add_count(std::uint64_t& sum, std::uint64_t count);

class Tally {
 public:
  Tally() = default;
  explicit Tally(const profile::Row& row);
  Tally& operator+=(const Tally& other);

  std::uint64_t launches() const { return launches_; }
  std::uint64_t samples() const { return samples_; }
  /// Empty if no row was timed.
  std::optional<double> seconds() const;
  std::optional<double> seconds_per_launch() const;
  /// The sums of the rows' bounds, not a root of squares: ranks pick the same launches, so their
  /// errors do not cancel. Empty if more than 1% of the time has no bounds.
  std::optional<Interval> bounds() const;
  /// `seconds` leaves out launches, so the true time is larger.
  bool partial() const { return timed_ && untimed_launches_ > 0; }
  /// At most so many launches are left out.
  std::uint64_t untimed_launches() const { return untimed_launches_; }
  /// Most of the time is that of latency-bound rows.
  bool latency_bound() const { return latency_bound_seconds_ > seconds_ / 2; }

  /// A row with these figures and no names.
  profile::Row as_row() const;

 private:
  std::uint64_t launches_ = 0;
  std::uint64_t untimed_launches_ = 0;
  std::uint64_t samples_ = 0;
  std::uint64_t unused_samples_ = 0;
  bool timed_ = false;
  bool bounded_ = false;
  double seconds_ = 0;
  double unbounded_seconds_ = 0;
  double latency_bound_seconds_ = 0;
  Interval bounds_;
  std::optional<double> fastest_;
  std::optional<double> slowest_;
};

}  // namespace kokkos_overlays::cli
