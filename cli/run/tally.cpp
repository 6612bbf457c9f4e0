#include "cli/run/tally.hpp"

#include <algorithm>
#include <stdexcept>

namespace kokkos_overlays::cli {

void add_count(std::uint64_t& sum, std::uint64_t count) {
  if (__builtin_add_overflow(sum, count, &sum)) {
    throw std::runtime_error("its counts add up to more than 64 bits hold");
  }
}

Tally::Tally(const profile::Row& row)
    : launches_(row.launches),
      samples_(row.samples),
      unused_samples_(row.unused_samples),
      timed_(row.seconds),
      bounded_(row.seconds_low && row.seconds_high),
      seconds_(row.seconds.value_or(0)),
      unbounded_seconds_(bounded_ ? 0 : seconds_),
      latency_bound_seconds_(row.latency_bound ? seconds_ : 0),
      // One rarely launched kernel should not cost the whole run its interval. Such a row counts
      // as anything from nothing to twice its estimate, and `bounds` limits how much of that is in.
      bounds_(bounded_ ? Interval{*row.seconds_low, *row.seconds_high} : Interval{0, 2 * seconds_}),
      fastest_(row.fastest_seconds),
      slowest_(row.slowest_seconds) {
  if (!timed_) {
    untimed_launches_ = launches_;
  } else if (row.partial) {
    untimed_launches_ = row.untimed_launches.value_or(launches_);
  }
}

Tally& Tally::operator+=(const Tally& other) {
  add_count(launches_, other.launches_);
  add_count(untimed_launches_, other.untimed_launches_);
  add_count(samples_, other.samples_);
  add_count(unused_samples_, other.unused_samples_);
  timed_ = timed_ || other.timed_;
  bounded_ = bounded_ || other.bounded_;
  seconds_ += other.seconds_;
  unbounded_seconds_ += other.unbounded_seconds_;
  latency_bound_seconds_ += other.latency_bound_seconds_;
  bounds_.low += other.bounds_.low;
  bounds_.high += other.bounds_.high;
  if (other.fastest_) fastest_ = std::min(*other.fastest_, fastest_.value_or(*other.fastest_));
  slowest_ = std::max(slowest_, other.slowest_);
  return *this;
}

std::optional<double> Tally::seconds() const {
  return timed_ ? std::optional(seconds_) : std::nullopt;
}

std::optional<double> Tally::seconds_per_launch() const {
  if (!timed_ || launches_ == 0) return std::nullopt;
  return seconds_ / static_cast<double>(launches_);
}

std::optional<Interval> Tally::bounds() const {
  constexpr double tolerated = 0.01;
  if (!bounded_ || unbounded_seconds_ > tolerated * seconds_) return std::nullopt;
  return bounds_;
}

profile::Row Tally::as_row() const {
  profile::Row row;
  row.launches = launches_;
  row.samples = samples_;
  row.unused_samples = unused_samples_;
  row.seconds = seconds();
  if (const std::optional<Interval> interval = bounds()) {
    row.seconds_low = interval->low;
    row.seconds_high = interval->high;
  }
  row.fastest_seconds = fastest_;
  row.slowest_seconds = slowest_;
  row.partial = partial();
  if (partial()) row.untimed_launches = untimed_launches_;
  row.latency_bound = latency_bound();
  return row;
}

}  // namespace kokkos_overlays::cli
