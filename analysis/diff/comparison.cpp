#include "analysis/diff/comparison.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "analysis/diff/notes.hpp"
#include "analysis/diff/subjects.hpp"

namespace kokkos_overlays::analysis {
namespace {

constexpr std::size_t runs_for_noise = 3;
/// The chance that any gated lower bound is too high. It is shared out evenly among them.
constexpr double false_alarm_chance = 0.05;
constexpr double gated_share = 0.01;

std::vector<Change> changes_of(const Subjects& subjects, const Method& method) {
  std::vector<Change> changes;
  for (const auto& [key, subject] : subjects) {
    changes.push_back(change_of(key.front(), subject, method));
    changes.back().key = key;
  }
  const auto size = [](const Change& c) {
    return std::tuple(std::max(c.before.seconds, c.after.seconds),
                      std::max(c.before.bytes, c.after.bytes));
  };
  std::stable_sort(changes.begin(), changes.end(),
                   [&](const Change& a, const Change& b) { return size(a) > size(b); });
  return changes;
}

/// Outside mode `budget`, runs of one program and seed pick the same launches, so their spread
/// hides the sampling error. That error cancels only while both sides pick alike.
bool sides_pick_differently(const Sides& sides) {
  const profile::Header& before = sides.before.front().merged;
  const profile::Header& after = sides.after.front().merged;
  const auto picks_are_fixed = [](const profile::Header& header) {
    return header.rate > 1U || header.chance.value_or(1) < 1;
  };
  return (picks_are_fixed(before) || picks_are_fixed(after)) &&
         (before.launches != after.launches || before.rate != after.rate ||
          before.mode != after.mode);
}

/// A kernel without a time on one side is left out on both, or the sampler's luck would count as a
/// change. New and missing kernels are in: their time on the other side is known to be 0.
Subject total_of(const Sides& sides, const Subjects& kernels) {
  Subject total = empty_subject(sides);
  for (const auto& [key, kernel] : kernels) {
    if (average_of(kernel.before).seconds && average_of(kernel.after).seconds) add(total, kernel);
  }
  return total;
}

bool is_gated(const Change& kernel, const Change& total) {
  const auto large = [](const Average& part, const Average& whole) {
    return part.timed_seconds > gated_share * whole.timed_seconds;
  };
  return kernel.before.launches > 0 && kernel.after.launches > 0 &&
         (large(kernel.before, total.before) || large(kernel.after, total.after));
}

/// Fills in the kernels and their total. Returns the method, whose confidence depends on how many
/// of them are gated.
Method compare_kernels(const Sides& sides, bool nesting_known, Comparison& comparison) {
  const auto counted_once = [&](Subject sum) {
    return nesting_known ? without_nested(std::move(sum)) : sum;
  };
  std::map<std::string, std::vector<std::string>> members;
  for (const auto& [kernel, group] : comparison.matching.groups.group_of) {
    members[group].push_back(kernel);
  }
  Subjects kernels = kernel_subjects(sides, comparison.matching);
  const Subject total = counted_once(total_of(sides, kernels));
  for (const auto& [group, names] : members) kernels[{group}] = counted_once(kernels.at({group}));

  const Change total_means = change_of("", total, {});
  double gates = 2;  // The wall time and the total are always gated.
  for (const auto& [key, kernel] : kernels) {
    gates += is_gated(change_of("", kernel, {}), total_means) ? 1 : 0;
  }
  const Method method{comparison.noise_known,
                      sides_pick_differently(sides),
                      false_alarm_chance / gates,
                      {},
                      comparison.ranks};

  comparison.total = change_of("Total", total, method);
  comparison.total.gated = comparison.total.is_sum = true;
  if (total_means.before.launches + total_means.after.launches == 0 && !kernels.empty()) {
    comparison.total.before.seconds = comparison.total.after.seconds = std::nullopt;
  }
  // Only a kernel can be new or missing.
  if (!comparison.total.bounds) comparison.total.verdict = Verdict::cannot_tell;
  comparison.kernels = changes_of(kernels, method);
  for (Change& kernel : comparison.kernels) {
    kernel.gated = is_gated(kernel, total_means);
    if (const auto group = members.find(kernel.name); group != members.end()) {
      kernel.members = group->second;
      kernel.is_sum = true;
    }
  }
  return method;
}

WholeRunChanges compare_whole_runs(const Sides& sides, const Matching& matching,
                                   const Method& method) {
  const auto sum_of = [&](const Subjects& subjects) {
    Subject sum = empty_subject(sides);
    for (const auto& [key, subject] : subjects) add(sum, subject);
    return change_of("Total", sum, method);
  };
  WholeRunChanges whole;
  whole.breakdown = changes_of(breakdown_subjects(sides, false), method);
  Subjects regions = region_subjects(sides, matching);
  whole.outside_regions = change_of("", regions.extract(regions.begin()).mapped(), method);
  whole.regions = changes_of(regions, method);
  for (Change& region : whole.regions) region.name = region.key.back();
  whole.functions = changes_of(function_subjects(sides), method);
  const Subjects copies = copy_subjects(sides, matching);
  whole.copies = changes_of(copies, method);
  whole.copy_total = sum_of(copies);
  const Subjects fences = fence_subjects(sides, matching);
  whole.fences = changes_of(fences, method);
  whole.fence_total = sum_of(fences);
  whole.memory = changes_of(memory_subjects(sides), method);
  if (all_measure_mpi(sides)) {
    const Subjects calls = mpi_subjects(sides);
    whole.mpi = {changes_of(breakdown_subjects(sides, true), method), changes_of(calls, method),
                 sum_of(calls)};
  }
  return whole;
}

}  // namespace

Comparison compare(Sides sides, const std::vector<Group>& groups) {
  check_comparable(sides);
  Comparison comparison;
  comparison.runs_before = sides.before.size();
  comparison.runs_after = sides.after.size();
  comparison.ranks = sides.before.front().ranks;
  comparison.noise_known = std::min(sides.before.size(), sides.after.size()) >= runs_for_noise;
  comparison.conditions = compare_conditions(sides);
  comparison.matching = match_names(sides, groups);

  const bool all_whole = kernel_only_runs(sides).empty();
  const Method kernel_method = compare_kernels(sides, all_whole, comparison);
  const Method host_method{kernel_method.use_spread, false, kernel_method.tail, assumed_noise};
  comparison.wall = change_of("Wall time", wall_subject(sides), host_method);
  comparison.wall.gated = true;
  if (all_whole) comparison.whole = compare_whole_runs(sides, comparison.matching, host_method);
  comparison.notes = notes_on(comparison, sides, kernel_method);
  return comparison;
}

}  // namespace kokkos_overlays::analysis
