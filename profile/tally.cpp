#include "profile/tally.hpp"

#include <algorithm>

namespace kokkos_overlays::profile {
namespace {

/// A partial row stands for its samples, unless a merge has counted what it leaves out.
std::uint64_t untimed_launches_of(const Row& row) {
  if (!row.partial) return 0;
  const std::uint64_t unsampled = row.launches - std::min(row.launches, row.samples);
  return std::min(unsampled, row.untimed_launches.value_or(unsampled));
}

}  // namespace

Tally::Tally(const TimeEstimate& timed, std::uint64_t launches, std::uint64_t untimed_launches)
    : launches_(launches),
      untimed_launches_(timed.seconds ? std::min(untimed_launches, launches) : launches),
      samples_(timed.samples),
      timed_(timed.seconds),
      bounded_(timed.seconds_low && timed.seconds_high),
      seconds_(timed.seconds.value_or(0)),
      unbounded_seconds_(bounded_ ? 0 : seconds_),
      // One rarely launched kernel should not cost the whole run its interval. Such a row counts
      // as anything from zero to twice its estimate, and `bounds` limits the share of such rows.
      bounds_(bounded_ ? Interval{*timed.seconds_low, *timed.seconds_high}
                       : Interval{0, 2 * seconds_}) {}

Tally::Tally(const Span& span) : Tally(span, span.calls, span.untimed_calls.value_or(0)) {}

/// A window does not say how many calls it leaves out, and they may have begun before it.
Tally::Tally(const WindowSpan& span) : Tally(span, span.calls, 0) {
  untimed_launches_ = span.partial || !span.seconds ? 1 : 0;
}

Tally::Tally(const Row& row) : Tally(row, row.launches, untimed_launches_of(row)) {
  unused_samples_ = row.unused_samples;
  nested_seconds_ = std::min(row.nested_seconds, seconds_);
  latency_bound_seconds_ = row.latency_bound ? seconds_ : 0;
  fastest_ = row.fastest_seconds;
  slowest_ = row.slowest_seconds;
}

Tally& Tally::operator+=(const Tally& other) {
  merge::sum(launches_, other.launches_);
  merge::sum(untimed_launches_, other.untimed_launches_);
  merge::sum(samples_, other.samples_);
  merge::sum(unused_samples_, other.unused_samples_);
  timed_ = timed_ || other.timed_;
  bounded_ = bounded_ || other.bounded_;
  seconds_ += other.seconds_;
  nested_seconds_ += other.nested_seconds_;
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
  if (!timed_ || launches_ == untimed_launches_) return std::nullopt;
  return seconds_ / static_cast<double>(launches_ - untimed_launches_);
}

std::optional<Interval> Tally::bounds() const {
  if (!bounded_ || unbounded_seconds_ > tolerated_without_bounds * seconds_) return std::nullopt;
  return bounds_;
}

Tally Tally::without_nested() const {
  const auto less_nested = [&](double seconds) { return std::max(0.0, seconds - nested_seconds_); };
  Tally own = *this;
  own.seconds_ = less_nested(seconds_);
  own.bounds_ = {less_nested(bounds_.low), less_nested(bounds_.high)};
  own.nested_seconds_ = 0;
  return own;
}

void Tally::limit_upper_bound(double seconds) {
  bounds_.high = std::min(bounds_.high, std::max(seconds, seconds_));
}

void Tally::store_time(TimeEstimate& timed) const {
  const std::optional<Interval> interval = bounds();
  timed.samples = samples_;
  timed.seconds = seconds();
  timed.seconds_low = interval ? std::optional(interval->low) : std::nullopt;
  timed.seconds_high = interval ? std::optional(interval->high) : std::nullopt;
}

void Tally::store(Span& span) const {
  store_time(span);
  span.calls = launches_;
  span.untimed_calls = partial() ? std::optional(untimed_launches_) : std::nullopt;
}

void Tally::store(WindowSpan& span) const {
  store_time(span);
  span.calls = launches_;
  span.partial = span.partial || partial();
}

void Tally::store(Row& row) const {
  store_time(row);
  row.launches = launches_;
  row.unused_samples = unused_samples_;
  row.nested_seconds = nested_seconds_;
  row.fastest_seconds = fastest_;
  row.slowest_seconds = slowest_;
  row.partial = partial();
  row.untimed_launches = partial() ? std::optional(untimed_launches_) : std::nullopt;
  row.latency_bound = latency_bound();
}

}  // namespace kokkos_overlays::profile
