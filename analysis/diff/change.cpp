#include "analysis/diff/change.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/diff/statistics.hpp"

namespace kokkos_overlays::analysis {
namespace {

/// A time that leaves out more of its launches than this says little about the kernel.
constexpr double tolerated_untimed = 0.01;

double seconds_in(const Measure& measure) { return measure.tally.seconds().value_or(0); }

template <class Get>
std::vector<double> values_of(const Measures& series, Get get) {
  std::vector<double> values;
  for (const Measure& measure : series) values.push_back(static_cast<double>(get(measure)));
  return values;
}

bool is_timed(const Measure& measure) {
  return static_cast<double>(measure.tally.untimed_launches()) <=
         tolerated_untimed * static_cast<double>(measure.tally.launches());
}

Interval hull(const Interval& a, const Interval& b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

/// From the lowest to the highest that the sampling bounds of any run allow.
std::optional<Interval> envelope_of(const Measures& series) {
  std::optional<Interval> envelope;
  for (const Measure& measure : series) {
    const std::optional<Interval> bounds =
        measure.tally.launches() == 0 ? Interval{} : measure.tally.bounds();
    if (!bounds) return std::nullopt;
    envelope = hull(envelope.value_or(*bounds), *bounds);
  }
  return envelope;
}

std::optional<Interval> ratio_from_sampling(const Subject& subject, const Allowance& allowance) {
  std::optional<Interval> before = envelope_of(subject.before);
  std::optional<Interval> after = envelope_of(subject.after);
  if (!before || !after) return std::nullopt;
  for (double* high : {&before->high, &after->high}) {
    *high += *high * allowance.fraction + allowance.seconds;
  }
  return Interval{before->high > 0 ? after->low / before->high : 0,
                  before->low > 0 ? after->high / before->low : HUGE_VAL};
}

std::optional<Interval> ratio_bounds(const Subject& subject, const Method& method) {
  if (!method.use_spread) return ratio_from_sampling(subject, method.allowance);
  const Interval spread = ratio_interval(values_of(subject.before, seconds_in),
                                         values_of(subject.after, seconds_in), method.tail);
  if (!method.use_sampling) return spread;
  const std::optional<Interval> sampling = ratio_from_sampling(subject, {});
  return sampling ? std::optional(hull(spread, *sampling)) : std::nullopt;
}

/// Without the spread, fewer launches on a rank give no bounds: one stall could be all of a change.
constexpr double fewest_launches = 3;

/// The busiest rank's share of the time tells whether only a few ranks ran the kernel.
double launches_per_rank(const Average& side, std::size_t ranks) {
  const double even_share = 1 / static_cast<double>(ranks);
  return side.launches *
         std::max(even_share, side.rank_max_seconds.value_or(0) / side.timed_seconds);
}

Verdict verdict_of(const Change& change) {
  const bool ran_before = change.before.launches > 0;
  if (ran_before != (change.after.launches > 0)) {
    return ran_before ? Verdict::missing : Verdict::is_new;
  }
  if (!change.bounds) return Verdict::cannot_tell;
  constexpr double rounding = 1e-9;
  if (change.bounds->low > rounding) return Verdict::slower;
  return change.bounds->high < -rounding ? Verdict::faster : Verdict::within_error;
}

}  // namespace

Measure& Measure::operator+=(const Measure& other) {
  constexpr double dominant = 0.9;
  const double sum = seconds_in(*this) + seconds_in(other);
  if (seconds_in(other) >= dominant * sum) {
    spread = other.spread;
  } else if (seconds_in(*this) < dominant * sum) {
    spread = {};
  }
  tally += other.tally;
  bytes += other.bytes;
  host_seconds += other.host_seconds;
  mpi_seconds += other.mpi_seconds;
  return *this;
}

Average average_of(const Measures& series) {
  const auto mean = [&](auto get) { return mean_of(values_of(series, get)); };
  Average average;
  average.launches = mean([](const Measure& m) { return m.tally.launches(); });
  average.timed_seconds = mean(seconds_in);
  if (std::all_of(series.begin(), series.end(), is_timed)) average.seconds = average.timed_seconds;
  average.bytes = mean([](const Measure& m) { return m.bytes; });
  average.host_seconds = mean([](const Measure& m) { return m.host_seconds; });
  average.mpi_seconds = mean([](const Measure& m) { return m.mpi_seconds; });

  const auto has_spread = [](const Measure& m) {
    return m.spread.rank_max_seconds || m.tally.launches() == 0;
  };
  const auto is_shorter = [](const Measure& a, const Measure& b) {
    return a.spread.rank_max_seconds < b.spread.rank_max_seconds;
  };
  if (std::all_of(series.begin(), series.end(), has_spread)) {
    average.slowest_rank =
        std::max_element(series.begin(), series.end(), is_shorter)->spread.slowest_rank;
  }
  if (average.slowest_rank) {
    average.rank_max_seconds =
        mean([](const Measure& m) { return m.spread.rank_max_seconds.value_or(0); });
  }
  return average;
}

std::optional<double> Change::seconds_per_launch(const Average& side) const {
  if (is_sum || !side.seconds || side.launches == 0) return std::nullopt;
  return *side.seconds / side.launches;
}

Change change_of(std::string name, const Subject& subject, const Method& method) {
  Change result;
  result.name = std::move(name);
  result.before = average_of(subject.before);
  result.after = average_of(subject.after);
  if (result.before.seconds > 0.0 && result.after.seconds > 0.0) {
    result.change = result.after.timed_seconds / result.before.timed_seconds - 1;
    const bool too_few = !method.use_spread && method.ranks > 0 &&
                         std::min(launches_per_rank(result.before, method.ranks),
                                  launches_per_rank(result.after, method.ranks)) < fewest_launches;
    if (const std::optional<Interval> ratio = ratio_bounds(subject, method); ratio && !too_few) {
      result.bounds = {ratio->low - 1, ratio->high - 1};
    }
  }
  result.verdict = verdict_of(result);
  return result;
}

}  // namespace kokkos_overlays::analysis
