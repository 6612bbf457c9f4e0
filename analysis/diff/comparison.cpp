#include "analysis/diff/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "analysis/diff/statistics.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::analysis {
namespace {

constexpr std::size_t runs_for_noise = 3;
/// The chance that any gated kernel's lower bound is too high, shared out evenly among them.
constexpr double false_alarm_chance = 0.05;
constexpr double gated_share = 0.01;
/// A time that leaves out more of its launches than this says little about the kernel.
constexpr double tolerated_untimed = 0.01;

/// One kernel, or the total, in each run of a side. Empty tallies stand for runs without it.
using Series = std::vector<Tally>;

struct Subject {
  Series before;
  Series after;
  Change result;
};

Series series_of(const Side& side, const std::string& name) {
  Series series;
  for (const ComparedRun& run : side) {
    const auto found = run.kernels.find(name);
    series.push_back(found != run.kernels.end() ? found->second : Tally());
  }
  return series;
}

std::vector<double> seconds_of(const Series& series) {
  std::vector<double> seconds;
  for (const Tally& tally : series) seconds.push_back(tally.seconds().value_or(0));
  return seconds;
}

bool is_timed(const Tally& tally) {
  return static_cast<double>(tally.untimed_launches()) <=
         tolerated_untimed * static_cast<double>(tally.launches());
}

Average average_of(const Series& series) {
  std::vector<double> launches;
  for (const Tally& tally : series) launches.push_back(static_cast<double>(tally.launches()));
  Average average{mean_of(launches), std::nullopt};
  if (std::all_of(series.begin(), series.end(), is_timed)) {
    average.seconds = mean_of(seconds_of(series));
  }
  return average;
}

Subject subject_of(const std::string& name, Series before, Series after) {
  Change result;
  result.name = name;
  result.before = average_of(before);
  result.after = average_of(after);
  return {std::move(before), std::move(after), std::move(result)};
}

std::vector<Subject> kernel_subjects(const Sides& sides) {
  std::set<std::string> names;
  for (const Side* side : {&sides.before, &sides.after}) {
    for (const ComparedRun& run : *side) {
      for (const auto& [name, tally] : run.kernels) {
        if (tally.launches() > 0) names.insert(name);
      }
    }
  }
  std::vector<Subject> subjects;
  subjects.reserve(names.size());
  for (const std::string& name : names) {
    subjects.push_back(
        subject_of(name, series_of(sides.before, name), series_of(sides.after, name)));
  }
  return subjects;
}

bool has_both_times(const Change& change) { return change.before.seconds && change.after.seconds; }

/// A kernel without a time on one side is left out on both, or the sampler's luck would count as a
/// change. New and missing kernels are in: their time on the other side is known to be 0.
Subject total_subject(const Sides& sides, const std::vector<Subject>& kernels) {
  Series before(sides.before.size());
  Series after(sides.after.size());
  for (const Subject& kernel : kernels) {
    if (!has_both_times(kernel.result)) continue;
    for (std::size_t i = 0; i < before.size(); ++i) before[i] += kernel.before[i];
    for (std::size_t i = 0; i < after.size(); ++i) after[i] += kernel.after[i];
  }
  Subject total = subject_of("Total", std::move(before), std::move(after));
  total.result.gated = true;
  if (total.result.before.launches + total.result.after.launches == 0 && !kernels.empty()) {
    total.result.before.seconds = total.result.after.seconds = std::nullopt;
  }
  return total;
}

bool is_gated(const Subject& kernel, const Change& total) {
  const auto large = [](const Series& series, const Average& whole) {
    return mean_of(seconds_of(series)) > gated_share * whole.seconds.value_or(0);
  };
  return kernel.result.before.launches > 0 && kernel.result.after.launches > 0 &&
         (large(kernel.before, total.before) || large(kernel.after, total.after));
}

Interval hull(const Interval& a, const Interval& b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

/// From the lowest to the highest that the sampling bounds of any run allow.
std::optional<Interval> envelope_of(const Series& series) {
  std::optional<Interval> envelope;
  for (const Tally& tally : series) {
    const std::optional<Interval> bounds = tally.launches() == 0 ? Interval{} : tally.bounds();
    if (!bounds) return std::nullopt;
    envelope = hull(envelope.value_or(*bounds), *bounds);
  }
  return envelope;
}

std::optional<Interval> ratio_from_sampling(const Subject& subject) {
  const std::optional<Interval> before = envelope_of(subject.before);
  const std::optional<Interval> after = envelope_of(subject.after);
  if (!before || !after) return std::nullopt;
  return Interval{before->high > 0 ? after->low / before->high : 0,
                  before->low > 0 ? after->high / before->low : HUGE_VAL};
}

struct Method {
  bool use_spread = false;
  bool use_sampling = false;
  double tail = 0;
};

/// Outside mode `budget`, runs of one program and seed pick the same launches, so their spread
/// hides the sampling error. That error cancels only while both sides pick alike.
bool sides_pick_differently(const Sides& sides) {
  const profile::Header& before = sides.before.front().header;
  const profile::Header& after = sides.after.front().header;
  const auto picks_are_fixed = [](const profile::Header& header) {
    return header.rate > 1U || header.chance.value_or(1) < 1;
  };
  return (picks_are_fixed(before) || picks_are_fixed(after)) &&
         (before.launches != after.launches || before.rate != after.rate ||
          before.mode != after.mode);
}

std::optional<Interval> ratio_bounds(const Subject& subject, const Method& method) {
  const std::optional<Interval> sampling = ratio_from_sampling(subject);
  if (!method.use_spread || (method.use_sampling && !sampling)) return sampling;
  const Interval spread =
      ratio_interval(seconds_of(subject.before), seconds_of(subject.after), method.tail);
  return method.use_sampling ? hull(spread, *sampling) : spread;
}

Change compare_subject(const Subject& subject, const Method& method) {
  Change result = subject.result;
  if (result.before.seconds > 0.0 && result.after.seconds > 0.0) {
    result.change = *result.after.seconds / *result.before.seconds - 1;
    if (const std::optional<Interval> ratio = ratio_bounds(subject, method)) {
      result.bounds = {ratio->low - 1, ratio->high - 1};
      constexpr double rounding = 1e-9;
      result.verdict = result.bounds->low > rounding     ? Verdict::slower
                       : result.bounds->high < -rounding ? Verdict::faster
                                                         : Verdict::within_error;
    }
  }
  return result;
}

Change compare_kernel(const Subject& kernel, const Method& method) {
  Change result = compare_subject(kernel, method);
  if (result.before.launches == 0) result.verdict = Verdict::is_new;
  if (result.after.launches == 0) result.verdict = Verdict::missing;
  return result;
}

std::vector<std::string> notes_on(const Comparison& comparison, const Sides& sides,
                                  const Method& method) {
  std::vector<std::string> notes;
  if (!method.use_spread) {
    notes.emplace_back(
        "Run-to-run noise is unknown: the bounds cover sampling error only, and identical runs can "
        "differ by 10% on a busy machine. Give three or more runs a side with --before and "
        "--after.");
  } else if (method.use_sampling) {
    notes.emplace_back(
        "The two sides picked different launches at a fixed rate, so the bounds cover sampling "
        "error too. Recording with --budget avoids that.");
  }
  std::vector<std::string> left_out;
  for (const Change& kernel : comparison.kernels) {
    if (!has_both_times(kernel)) left_out.push_back(kernel.name);
  }
  if (!left_out.empty()) {
    notes.push_back(
        "Not timed in every run, and so left out of the total: " + support::quote_some(left_out) +
        ". Recording with --budget times every kernel.");
  }
  if (!sides.before.front().header.fenced) {
    notes.emplace_back("The runs were not fenced: for device kernels these are launch times.");
  }
  return notes;
}

}  // namespace

std::optional<double> Average::seconds_per_launch() const {
  return seconds && launches > 0 ? std::optional(*seconds / launches) : std::nullopt;
}

Comparison compare(const Sides& sides) {
  Comparison comparison;
  comparison.runs_before = sides.before.size();
  comparison.runs_after = sides.after.size();
  comparison.noise_known = std::min(sides.before.size(), sides.after.size()) >= runs_for_noise;

  std::vector<Subject> kernels = kernel_subjects(sides);
  const Subject total = total_subject(sides, kernels);
  double gates = 1;
  for (Subject& kernel : kernels) {
    kernel.result.gated = is_gated(kernel, total.result);
    gates += kernel.result.gated ? 1 : 0;
  }
  const Method method{comparison.noise_known, sides_pick_differently(sides),
                      false_alarm_chance / gates};

  comparison.total = compare_subject(total, method);
  for (const Subject& kernel : kernels)
    comparison.kernels.push_back(compare_kernel(kernel, method));
  std::stable_sort(comparison.kernels.begin(), comparison.kernels.end(),
                   [](const Change& a, const Change& b) {
                     return std::max(a.before.seconds, a.after.seconds) >
                            std::max(b.before.seconds, b.after.seconds);
                   });
  comparison.notes = notes_on(comparison, sides, method);
  return comparison;
}

}  // namespace kokkos_overlays::analysis
