#include "analysis/advice/advice.hpp"

#include <algorithm>
#include <tuple>

#include "analysis/advice/rules.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::analysis {
namespace {

constexpr double least_major_share = 0.05;

bool allows(const Run& run, advice::Needs needs) {
  if (needs == advice::Needs::kernels) return true;
  return run.is_whole() && (needs != advice::Needs::successors || run.merged.counts_successors);
}

std::string describe_skipped(const Run& run, const std::vector<std::string>& rules) {
  return std::string(run.is_whole() ? "This profile does not say which kernel follows which"
                                    : "This profile covers only kernels") +
         ", so these rules could not be applied: " + support::join(rules, ", ") +
         ". Record the run again to get their advice.";
}

void add_limits(const Run& run, std::vector<std::string>& notes) {
  const profile::Profile& all = run.merged;
  if (support::starts_with(kokkos_version(all).value_or(""), "3.4.")) {
    notes.emplace_back(
        "Kokkos 3.4 does not report fences, so there is no advice on them, and a fence may stand "
        "within a chain of kernels.");
  }
  if (!all.fenced && !run.device.empty()) {
    notes.emplace_back(
        "The device's kernels were timed without fences, so a long kernel can pass for a short "
        "one.");
  }
  double waited = 0;
  for (const profile::SampleWait& wait : all.sample_waits) waited += wait.seconds;
  if (all.cost_seconds > 0.1 * all.wall_seconds && waited > 0.1 * run.wall_seconds) {
    notes.emplace_back(
        "The sampler's own fences slowed this run, and hide what the program's fences and copies "
        "cost. Record it with the default budget for better advice.");
  }
  if (all.filtered) {
    notes.emplace_back(
        "A filter dropped launches, so other kernels may run between those of a chain, and their "
        "time counts as host code.");
  }
}

std::optional<std::string> describe_hang(const profile::Header& run) {
  const double idle = run.kernel_idle_seconds.value_or(run.idle_seconds.value_or(0));
  if (run.complete || idle < std::max(profile::brief_pause, 0.05 * run.wall_seconds))
    return std::nullopt;
  return "At its last flush the run had launched no kernel for " + support::format_duration(idle) +
         ", so it may hang. kokkos-overlay status shows where each rank is. A hang would mislead "
         "the advice on imbalance, MPI and host code, so there is none.";
}

void add_reading_aids(const Run& run, AdviceList& list) {
  if (list.advice.empty()) return;
  if (run.ranks > 1) {
    list.notes.push_back("Counts and times in the evidence are sums over " +
                         std::to_string(run.ranks) +
                         " ranks, unless they name a rank. Savings are wall time.");
  }
  if (run.merged.threads > 1) {
    list.notes.emplace_back(
        "Several threads used Kokkos. A saving is the sum over them, so the wall time may fall by "
        "less.");
  }
  if (list.advice.size() > 1) {
    list.notes.emplace_back(
        "Each saving is for that change alone. Savings can overlap, so do not add them up: make "
        "one change, and record the run again.");
  }
}

}  // namespace

AdviceList advise(const Run& run, bool lists_all) {
  AdviceList list;
  std::vector<std::string> skipped;
  advice::Context context(run);
  const std::optional<std::string> hang = describe_hang(run.merged);
  if (hang) list.notes.push_back(*hang);
  for (const advice::Rule& rule : advice::rules) {
    if (hang && rule.is_misled_by_hang) continue;
    if (!allows(run, rule.needs)) {
      skipped.emplace_back(rule.name);
      continue;
    }
    for (Advice& found : rule.find(context)) {
      if (!lists_all && found.listed_because.empty() &&
          !context.is_worthwhile(found.saving_seconds)) {
        ++list.left_out;
        continue;
      }
      found.rule = rule.name;
      found.sources = advice::sources_of(found, rule.names, run.merged);
      found.saving_seconds =
          std::min(found.saving_seconds, run.wall_seconds) / static_cast<double>(run.ranks);
      if (found.comes_first || !found.listed_because.empty() ||
          found.saving_seconds >= least_major_share * run.merged.wall_seconds)
        list.is_minor = false;
      list.advice.push_back(std::move(found));
    }
  }
  std::stable_sort(list.advice.begin(), list.advice.end(), [](const Advice& a, const Advice& b) {
    return std::tie(a.comes_first, a.saving_seconds) > std::tie(b.comes_first, b.saving_seconds);
  });
  list.diagnosis = diagnose(run, list.advice);
  if (hang)
    list.diagnosis.text.insert(0, "The run may hang, and kokkos-overlay status shows where. ");
  add_reading_aids(run, list);
  if (!skipped.empty()) list.notes.push_back(describe_skipped(run, skipped));
  add_limits(run, list.notes);
  return list;
}

}  // namespace kokkos_overlays::analysis
