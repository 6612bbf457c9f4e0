#include "analysis/diff/notes.hpp"

#include <algorithm>
#include <cmath>

#include "support/text.hpp"

namespace kokkos_overlays::analysis {
namespace {

using Notes = std::vector<std::string>;

void note_method(const Method& method, Notes& notes) {
  if (!method.use_spread) {
    notes.push_back(
        "Run-to-run noise is unknown. The bounds of kernels cover sampling error only, and the "
        "others allow for a noise of " +
        support::format_number(100 * assumed_noise.fraction) + "% plus " +
        support::format_number(1000 * assumed_noise.seconds) +
        " ms. A busy machine has more: give three or more runs a side with --before and --after.");
  } else if (method.use_sampling) {
    notes.emplace_back(
        "The two sides picked different launches at a fixed rate, so the bounds cover sampling "
        "error too. Recording with --budget avoids that.");
  }
}

bool has_nested_kernels(const Side& side) {
  return std::any_of(side.begin(), side.end(), [](const ComparedRun& run) {
    return std::any_of(run.merged.kernels.begin(), run.merged.kernels.end(),
                       [](const profile::Row& row) { return row.nested_seconds > 0; });
  });
}

void note_old_format(const Sides& sides, Notes& notes) {
  const std::vector<std::string> runs = kernel_only_runs(sides);
  if (runs.empty()) return;
  std::string subject = "these runs cover";
  if (runs.size() == 1) {
    subject = runs.front() + " covers";
  } else if (runs.size() < sides.before.size() + sides.after.size()) {
    subject = runs.front() + " and others cover";
  }
  notes.push_back(
      "The breakdown, regions, copies, fences and memory could not be compared, because " +
      subject + " only kernels and wall time. Record again with this release to compare them.");
  if (has_nested_kernels(sides.before) || has_nested_kernels(sides.after)) {
    notes.emplace_back(
        "Such a run does not tell which kernels are nested, so they count twice in the totals of "
        "both sides.");
  }
}

void note_names(const Matching& matching, Notes& notes) {
  if (!matching.folded.empty()) {
    notes.push_back(
        "Some runs folded names that differ in their digits, so all runs were folded alike: " +
        support::quote_some(matching.folded) + ".");
  }
  const std::vector<std::string>& ambiguous = matching.pairs.at(SpanKind::kernel).ambiguous;
  if (!ambiguous.empty()) {
    notes.push_back(
        "These kernels may have moved in their source file, but have no unique partner: " +
        support::quote_some(ambiguous) + ". Use --group to compare them.");
  }
}

void note_replaced(const Comparison& comparison, Notes& notes) {
  const auto has = [&](Verdict verdict) {
    return std::any_of(comparison.kernels.begin(), comparison.kernels.end(),
                       [&](const Change& kernel) { return kernel.verdict == verdict; });
  };
  if (!has(Verdict::missing) || !has(Verdict::is_new)) return;
  notes.emplace_back(
      "Some kernels are missing and others are new, so only the total compares them. The name of "
      "an unlabelled kernel changes with its types. --group NAME=REGEX compares such kernels as "
      "one.");
}

void note_untimed(const Comparison& comparison, Notes& notes) {
  std::vector<std::string> left_out;
  for (const Change& kernel : comparison.kernels) {
    if (!kernel.before.seconds || !kernel.after.seconds) left_out.push_back(kernel.name);
  }
  if (left_out.empty()) return;
  notes.push_back("Not timed in every run, and so left out of the total: " +
                  support::quote_some(left_out) + ". Recording with --rate 1 times every launch.");
}

double mean_cost(const Side& side) {
  double sum = 0;
  for (const ComparedRun& run : side) sum += run.merged.cost_seconds;
  return sum / static_cast<double>(side.size());
}

void note_cost(const Comparison& comparison, const Sides& sides, Notes& notes) {
  constexpr double noticeable = 0.02;
  const double before = mean_cost(sides.before);
  const double after = mean_cost(sides.after);
  const double wall =
      std::max(comparison.wall.before.timed_seconds, comparison.wall.after.timed_seconds);
  if (std::abs(after - before) <= noticeable * wall) return;
  notes.push_back("The wall time includes the sampler's own cost, which was " +
                  support::format_duration(before) + " before and " +
                  support::format_duration(after) + " after.");
}

void note_shared_cores(const Conditions& conditions, Notes& notes) {
  if (conditions.lost_before + conditions.lost_after == 0) return;
  const auto text = [](double seconds) {
    return seconds > 0 ? support::format_duration(seconds) : "negligible";
  };
  notes.push_back("Shared cores distort these times. The wait in the run queue was " +
                  text(conditions.lost_before) + " before and " + text(conditions.lost_after) +
                  " after.");
}

}  // namespace

Notes notes_on(const Comparison& comparison, const Sides& sides, const Method& method) {
  Notes notes;
  note_shared_cores(comparison.conditions, notes);
  note_method(method, notes);
  note_old_format(sides, notes);
  note_names(comparison.matching, notes);
  note_replaced(comparison, notes);
  note_untimed(comparison, notes);
  note_cost(comparison, sides, notes);
  if (!sides.before.front().merged.fenced) {
    notes.emplace_back("The runs were not fenced: for device kernels these are launch times.");
  }
  return notes;
}

}  // namespace kokkos_overlays::analysis
