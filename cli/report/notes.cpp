#include "cli/report/notes.hpp"

#include <algorithm>

#include "analysis/percent.hpp"
#include "analysis/ranks.hpp"
#include "cli/report/figures.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

using namespace analysis;

using Notes = std::vector<std::string>;

template <class Predicate>
std::vector<std::string> kernels_where(const Run& run, Predicate wanted) {
  std::vector<std::string> names;
  for (const Node& kernel : run.kernels) {
    if (wanted(kernel)) names.push_back(kernel.name);
  }
  return names;
}

template <class Predicate>
bool any_row(const Run& run, Predicate holds) {
  bool found = false;
  for_each_kernel_row(run,
                      [&](const Node& row, const auto&) { found = found || holds(row.tally); });
  return found;
}

std::string describe_mode(const profile::Profile& header) {
  std::string text = "mode " + support::shorten(header.mode);
  if (header.rate) text += ", 1 in " + std::to_string(*header.rate);
  if (header.budget) text += " " + support::format_number(100 * *header.budget) + "%";
  return text;
}

void warn_of_ranks(const Run& run, Notes& notes) {
  const std::string missing = analysis::describe_missing_ranks(run.merged);
  if (!missing.empty()) {
    notes.push_back("Missing ranks: " + missing + ". The figures cover only the " +
                    support::count_of(run.ranks, "rank", "ranks") + " given.");
  }
  if (!run.merged.ranks) {
    notes.emplace_back("The launcher did not tell the number of ranks: the last may be missing.");
  }
  if (run.merged.commands_differ == true) {
    notes.emplace_back("The ranks ran different commands. Check that these files are of one run.");
  }
  if (!run.merged.complete) {
    const bool name_them = run.ranks > 1 && run.merged.incomplete_ranks;
    notes.push_back(
        "The run is incomplete" +
        (name_them ? " on ranks " + analysis::describe_ranks(*run.merged.incomplete_ranks) : "") +
        ": it was killed or is still going. The figures end at its last flush.");
  }
}

void warn_of_method(const Run& run, Notes& notes) {
  if (!run.merged.fenced) {
    notes.emplace_back(
        "Samples were not fenced: for a device kernel, the time is that of its launch, not of its "
        "work.");
  }
  if (run.merged.filtered) {
    notes.emplace_back("A filter stood before the sampler: only the launches it passed are here.");
  }
  const double wall = run.merged.wall_seconds * static_cast<double>(run.ranks);
  if (run.root.tally.seconds() > wall) {
    notes.emplace_back(
        "Kernel time exceeds wall time. Each sample includes a fence's latency, kernels may "
        "overlap "
        "or nest, and the times are estimates.");
  }
}

void warn_of_coverage(const Run& run, Notes& notes) {
  if (run.kernels.empty()) notes.emplace_back("No kernel was launched.");
  const Notes untimed = kernels_where(run, [](const Node& k) { return !k.tally.seconds(); });
  const Notes partial = kernels_where(run, [](const Node& k) { return k.tally.partial(); });
  if (!untimed.empty()) notes.push_back("Never timed: " + support::quote_some(untimed) + ".");
  if (!partial.empty()) {
    notes.push_back("Partial, as some launches have no sample to stand for them: " +
                    support::quote_some(partial) + ".");
  }
  const bool may_miss = run.merged.mode == "nth" || run.merged.mode == "random";
  if (may_miss && !(untimed.empty() && partial.empty())) {
    notes.back() += " Recording with --budget 1% times every kernel.";
  }
  if (!kernels_where(run, [](const Node& k) { return k.name == profile::other_name; }).empty()) {
    notes.push_back(std::string(profile::other_name) +
                    " holds the kernels that did not fit under KOKKOS_TOOLS_SAMPLER_MAX_ROWS.");
  }
}

}  // namespace

std::string title_of(const Run& run) {
  return support::printable(support::join(run.merged.command, " "));
}

std::vector<std::string> facts_of(const Run& run) {
  const profile::Profile& header = run.merged;
  Notes facts{support::count_of(run.ranks, "rank", "ranks"),
              "wall time " + support::format_duration(header.wall_seconds),
              support::count_of(run.root.tally.samples(), "sample", "samples") + " of " +
                  support::count_of(run.root.tally.launches(), "launch", "launches")};
  if (!header.mode.empty()) facts.push_back(describe_mode(header));
  if (header.cost_seconds > 0 && header.wall_seconds > 0) {
    facts.push_back("sampling cost at most " + percent(header.cost_seconds / header.wall_seconds));
  }
  return facts;
}

std::vector<std::string> warnings_of(const Run& run) {
  Notes notes;
  warn_of_ranks(run, notes);
  warn_of_method(run, notes);
  warn_of_coverage(run, notes);
  return notes;
}

std::vector<std::string> legend_of(const Run& run) {
  Notes legend;
  if (run.ranks > 1) {
    legend.emplace_back(
        "Times and launches are sums over ranks. Imbalance is the slowest rank's excess over the "
        "mean, sampling error included.");
  }
  if (run.root.tally.partial()) {
    legend.emplace_back("> At least so much: the time leaves out launches that were never timed.");
  }
  if (any_row(run, [](const Tally& tally) { return tally.latency_bound(); })) {
    legend.emplace_back("* Latency-bound: the fence's latency is much of each sample.");
  }
  if (any_row(run, [](const Tally& tally) { return tally.seconds() && !tally.bounds(); })) {
    legend.emplace_back("An interval of - means too few samples to give one.");
  }
  return legend;
}

}  // namespace kokkos_overlays::cli
