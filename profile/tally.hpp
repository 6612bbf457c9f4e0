// The one way to sum rows: of a kernel over ranks or regions, of a region, or of the whole run.
#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>

#include "profile/profile.hpp"

namespace kokkos_overlays::profile {

struct Interval {
  double low = 0;
  double high = 0;
};

/// The sum of the counts and time estimates of rows. The calls of a span count as launches.
class Tally {
 public:
  /// A sum keeps its bounds while no more than this share of its time has none.
  static constexpr double tolerated_without_bounds = 0.01;

  Tally() = default;
  explicit Tally(const Row& row);
  explicit Tally(const Span& span);
  explicit Tally(const WindowSpan& span);
  /// Throws std::runtime_error if a count overflows.
  Tally& operator+=(const Tally& other);

  std::uint64_t launches() const { return launches_; }
  std::uint64_t samples() const { return samples_; }
  std::uint64_t unused_samples() const { return unused_samples_; }
  /// It is empty if no row was timed.
  std::optional<double> seconds() const;
  /// `seconds` divided by the launches that it stands for.
  std::optional<double> seconds_per_launch() const;
  /// The sums of the rows' bounds. Ranks pick the same launches, so their errors do not cancel.
  std::optional<Interval> bounds() const;
  /// Whether `seconds` leaves out launches, so that the true time is larger.
  bool partial() const { return timed_ && untimed_launches_ > 0; }
  /// The number of launches that `seconds` leaves out.
  std::uint64_t untimed_launches() const { return untimed_launches_; }
  /// Whether most of the time is that of latency-bound rows.
  bool latency_bound() const { return latency_bound_seconds_ > seconds_ / 2; }

  /// The same sum without the time of kernels that ran within its kernels. A total over different
  /// kernels must use this, or the inner kernels would count twice.
  Tally without_nested() const;
  /// Lowers the upper bound to a time that the rows cannot have passed, but not below the estimate.
  void limit_upper_bound(double seconds);

  /// Overwrites the row's columns whose merge rule is `tallied`.
  void store(Row& row) const;
  void store(Span& span) const;
  void store(WindowSpan& span) const;

 private:
  Tally(const TimeEstimate& timed, std::uint64_t launches, std::uint64_t untimed_launches);
  void store_time(TimeEstimate& timed) const;

  std::uint64_t launches_ = 0;
  std::uint64_t untimed_launches_ = 0;
  std::uint64_t samples_ = 0;
  std::uint64_t unused_samples_ = 0;
  bool timed_ = false;
  bool bounded_ = false;
  double seconds_ = 0;
  double nested_seconds_ = 0;
  double unbounded_seconds_ = 0;
  double latency_bound_seconds_ = 0;
  Interval bounds_;
  std::optional<double> fastest_;
  std::optional<double> slowest_;
};

/// The sum of rows of any one table, with each column merged by its rule. It keeps the keys of the
/// first row.
template <class RowType>
class RowSum {
 public:
  void add(const RowType& row) {
    if (rows_++ == 0) {
      row_ = row;
    } else {
      merge_columns(row_, row);
      // The extremes of two rows may be on different ranks.
      if constexpr (is_timed) static_cast<RankSpread&>(row_) = {};
    }
    if constexpr (is_timed) tally_ += Tally(row);
  }

  const Tally& tally() const { return tally_; }

  RowType row() const {
    RowType sum = row_;
    if constexpr (is_timed) tally_.store(sum);
    return sum;
  }

 private:
  static constexpr bool is_timed = std::is_base_of_v<Timed, RowType>;

  RowType row_;
  Tally tally_;
  std::uint64_t rows_ = 0;
};

}  // namespace kokkos_overlays::profile
