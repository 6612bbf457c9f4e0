#include "cli/report/notes.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "analysis/functions.hpp"
#include "analysis/processes.hpp"
#include "analysis/ranks.hpp"
#include "analysis/status.hpp"
#include "profile/identity.hpp"
#include "profile/memory_check.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

using profile::Tally;
using support::format_duration;
using support::percent;
using Notes = std::vector<std::string>;

template <class Predicate>
std::vector<std::string> kernels_where(const Run& run, Predicate wanted) {
  std::vector<std::string> names;
  for (const Node& kernel : run.kernels) {
    if (wanted(kernel)) names.push_back(kernel.name);
  }
  return names;
}

/// The names of the tree's nodes that are wanted, each once.
template <class Predicate>
std::vector<std::string> nodes_where(const Run& run, Predicate wanted) {
  std::vector<std::string> names;
  std::set<std::string_view> seen;
  for_each_node(run, [&](const Node& node, const profile::Path& /*regions*/) {
    if (wanted(node) && seen.insert(node.name).second) names.push_back(node.name);
  });
  return names;
}

/// Adds a note that ends in a list of names, unless there are none.
void add_list(Notes& notes, const std::string& text, const std::vector<std::string>& names) {
  if (!names.empty()) notes.push_back(text + ": " + support::quote_some(names) + ".");
}

/// Whether the row has no interval because more than a twentieth of its picks were unusable.
bool lost_samples(const Node& node) {
  const auto unused = static_cast<double>(node.tally.unused_samples());
  return node.is_kernel() && !node.tally.bounds() &&
         20 * unused > unused + static_cast<double>(node.tally.samples());
}

void warn_of_process(const Run& run, Notes& notes) {
  if (const std::optional<std::string>& cause = run.merged.mpi_missed)
    notes.push_back(support::describe_missed_mpi(run.merged.mpi_seconds.has_value(),
                                                 support::printable(*cause)));
  if (const std::optional<std::string>& cause = run.merged.cpu_missed) {
    notes.push_back((run.merged.cpu_rate ? "Some samples of functions were lost: "
                                         : "Functions were not sampled: ") +
                    support::printable(*cause) + ".");
  }
  if (const std::optional<std::string>& cause = run.merged.sources_missed)
    notes.push_back("Source lines are missing: " + support::printable(*cause) + ".");
  const std::optional<profile::Process>& process = run.merged.process;
  if (process && !process->run_queue_seconds) {
    notes.emplace_back(
        "The wait for a core was not measured, because /proc had no scheduler statistics. Shared "
        "cores would go unnoticed.");
  }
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
}

/// The profile of a single rank has no such lists.
bool has_rank(const std::optional<std::vector<std::uint64_t>>& ranks, std::uint64_t rank,
              bool without_list) {
  return ranks ? std::binary_search(ranks->begin(), ranks->end(), rank) : without_list;
}

std::string on_ranks(const Run& run, const std::optional<std::vector<std::uint64_t>>& ranks) {
  return run.ranks > 1 && ranks ? " on ranks " + analysis::describe_ranks(*ranks) : "";
}

std::string describe_age(double seconds) {
  if (seconds < 120) return support::format_fixed(std::max(0.0, seconds), 0) + " s";
  if (seconds < 7200) return support::format_fixed(seconds / 60, 0) + " min";
  if (seconds < 172800) return support::format_fixed(seconds / 3600, 0) + " h";
  return support::format_fixed(seconds / 86400, 0) + " days";
}

std::string describe_last_flush(const Run& run) {
  const profile::Header& header = run.merged;
  std::string text = "The figures end at its last flush";
  if (!header.written_at) return text + ".";
  text += run.ranks > 1 ? ", and the oldest are from "
                        : ", " + format_duration(header.wall_seconds) + " into the run, at ";
  text += profile::utc_text(*header.written_at) + ", " +
          describe_age(profile::unix_time() - *header.written_at) + " ago.";
  // Without the watch thread a flush can be late by any time.
  if (!header.next_flush_seconds || !header.watched) return text;
  return text + " The next flush was due within " + format_duration(*header.next_flush_seconds) +
         " of it, so about that much of the run may be missing.";
}

void warn_of_ending(const Run& run, Notes& notes) {
  const profile::Header& header = run.merged;
  const bool failed = header.exit_status > 0U;
  if (failed) {
    notes.push_back("The run failed" + on_ranks(run, header.failed_ranks) +
                    ": the program exited with status " + std::to_string(*header.exit_status) +
                    (header.failed_ranks && header.failed_ranks->size() > 1 ? " or lower." : "."));
  }
  if (header.daemonized == true) {
    notes.emplace_back(
        "The run is incomplete: the program daemonized, and what it did in the forked process is "
        "not recorded.");
    return;
  }
  std::optional<std::vector<std::uint64_t>> stopped = header.incomplete_ranks;
  if (stopped && header.failed_ranks) {
    const auto has_failed = [&](std::uint64_t rank) {
      return has_rank(header.failed_ranks, rank, false);
    };
    stopped->erase(std::remove_if(stopped->begin(), stopped->end(), has_failed), stopped->end());
  }
  if (header.complete || (failed && (!stopped || stopped->empty()))) return;
  notes.push_back("The run is incomplete" + on_ranks(run, stopped) +
                  ": it was killed or is still going. " + describe_last_flush(run));
}

std::string describe_innermost(analysis::Place place) {
  std::string text = place.thread != 0 ? " on thread " + std::to_string(place.thread) + ": " : ": ";
  if (place.spans.empty()) {
    text += "region " + support::quote_name(place.regions.back());
    place.regions.pop_back();
  } else if (const profile::OpenSpan& span = place.spans.back(); is_a(SpanKind::mpi, span)) {
    text += support::shorten(span.name);
  } else {
    text += support::shorten(span.kind) + " " + support::quote_name(span.name);
  }
  return place.regions.empty()
             ? text
             : text + " in " + support::quote_name(support::join(place.regions, "/"));
}

/// The innermost open span of each thread, with the ranks that were in the same place.
void warn_of_open_spans(const Run& run, Notes& notes) {
  const profile::Profile& all = run.merged;
  std::map<std::uint64_t, std::vector<profile::OpenSpan>> by_rank;
  for (const profile::OpenSpan& span : all.open)
    by_rank[span.rank.value_or(all.rank)].push_back(span);
  const auto is_flush = [&](std::uint64_t rank) {
    return all.idle_seconds && has_rank(all.incomplete_ranks, rank, true) &&
           !has_rank(all.failed_ranks, rank, false);
  };

  struct Place {
    std::string text;
    std::vector<std::uint64_t> ranks;
    std::optional<double> seconds;  ///< The least of the ranks' times.
  };
  std::vector<Place> places;
  std::map<std::string, std::size_t> index;
  for (const auto& [rank, spans] : by_rank) {
    for (const analysis::Place& own : analysis::places_of(spans, is_flush(rank))) {
      if (own.spans.empty() && own.regions.empty()) continue;
      const auto [found, is_new] = index.try_emplace(describe_innermost(own), places.size());
      if (is_new) places.push_back({found->first, {}, own.seconds});
      Place& place = places[found->second];
      place.ranks.push_back(rank);
      place.seconds = std::min(place.seconds, own.seconds);
    }
  }
  // A rank that hangs is often alone in its place, so the smallest groups come first.
  std::stable_sort(places.begin(), places.end(),
                   [](const Place& a, const Place& b) { return a.ranks.size() < b.ranks.size(); });

  constexpr std::size_t most = 5;
  for (std::size_t i = 0; i < std::min(most, places.size()); ++i) {
    const auto& [text, ranks, seconds] = places[i];
    std::string note = "Still open";
    if (run.ranks > 1) {
      note += (ranks.size() > 1 ? " on ranks " : " on rank ") + analysis::describe_ranks(ranks);
    }
    note += text;
    if (seconds) note += ", for at least " + format_duration(*seconds);
    notes.push_back(note + ".");
  }
  if (places.size() > most) {
    notes.back() += " --format csv --table open lists the other " +
                    support::count_of(places.size() - most, "place", "places") + ".";
  }
  if (all.complete || !all.idle_seconds) return;
  notes.push_back(
      (places.empty() ? "The run was last seen outside any region"
                      : "That is where the run was last seen") +
      std::string(". It may have ended elsewhere, and kokkos-overlay status tells more."));
}

void warn_of_method(const Run& run, Notes& notes) {
  if (!run.merged.fenced && !(run.is_whole() && run.device.empty())) {
    notes.emplace_back(
        "Samples were not fenced: for a device kernel, the time is that of its launch, not of its "
        "work.");
  }
  if (run.merged.timer == profile::mixed_timers) {
    notes.emplace_back(
        "CUPTI timed some device kernels, and fences the others. Only the latter times include a "
        "fence's latency.");
  }
  if (run.merged.filtered) {
    notes.push_back(
        std::string("A filter stood before the sampler: only the launches it passed are here.") +
        (run.is_whole() ? " The others count as host code." : ""));
  }
  const Tally& kernels = run.is_whole() ? run.device.kernels() : run.kernel_total.tally;
  if (kernels.seconds() > run.wall_seconds) {
    notes.push_back(std::string("Kernel time exceeds wall time. ") +
                    (profile::has_fence_latency(run.merged)
                         ? "Each sample includes a fence's latency, kernels"
                         : "Kernels") +
                    " may overlap or nest, and the times are estimates.");
  }
}

void warn_of_scope(const Run& run, Notes& notes) {
  if (!run.is_whole()) {
    const double seconds = run.kernel_total.tree_seconds;
    notes.push_back(
        "This profile covers only kernels, so shares are of kernel time" +
        (run.wall_seconds > 0
             ? ", which is " + percent(seconds / run.wall_seconds) + " of the wall time"
             : "") +
        ". It lacks the regions' wall time, host code, fences, copies and memory. Record the run "
        "again to get them.");
    return;
  }
  profile::MemoryCheck memory;
  for (const profile::Row& row : run.merged.kernels) memory.add(row);
  for (const profile::Allocation& row : run.merged.allocations) memory.add(row);
  for (std::string& note : run.device.notes(run.merged, *analysis::summed_breakdown(run.merged)))
    notes.push_back(std::move(note));
  if (const auto note = memory.note(run.merged)) notes.push_back(*note);
  if (run.merged.threads > 1) {
    notes.push_back(std::to_string(run.merged.threads) +
                    " threads had spans. The breakdown of the wall time is that of the thread "
                    "that initialized Kokkos. The other figures are sums over all threads, so "
                    "they may exceed the wall time.");
  }
  if (!run.merged.watched) {
    notes.emplace_back(
        "The watch thread did not run, so a rare long call of a sampled kernel, region, fence or "
        "copy may have been missed.");
  }
}

void warn_of_coverage(const Run& run, Notes& notes) {
  if (run.kernels.empty()) notes.emplace_back("No kernel was launched.");
  const std::size_t before = notes.size();
  add_list(notes, "Never timed",
           kernels_where(run, [](const Node& k) { return !k.tally.seconds(); }));
  add_list(notes, "Partial, as some launches have no sample to stand for them",
           kernels_where(run, [](const Node& k) { return k.tally.partial(); }));
  const bool may_miss = run.merged.mode == "nth" || run.merged.mode == "random";
  if (may_miss && notes.size() > before) {
    notes.back() += " Recording with --budget 1% times every kernel.";
  }
  add_list(notes,
           std::string("These kernels lost samples because ") +
               (run.merged.timer == profile::cupti_timer
                    ? "CUPTI had no record of them, as in a stream capture"
                    : "other threads ran kernels at the same time") +
               ", so they have no interval and their times may be low",
           nodes_where(run, lost_samples));
}

void warn_of_names(const Run& run, Notes& notes) {
  add_list(notes,
           "These kernels launch other kernels. Their times include the inner ones, which totals "
           "count once",
           kernels_where(run, [](const Node& k) { return k.holds_kernels; }));
  add_list(notes, "Many names that differ only in their digits were folded, with # for the digits",
           nodes_where(run, [](const Node& node) { return node.folded; }));
  // Only GCC writes a lambda in this way, without a number or a line.
  add_list(
      notes,
      "Unlabelled lambdas of one function share a row, so label these kernels to tell them apart",
      kernels_where(run, [&](const Node& k) {
        return support::contains(k.name, "<lambda(") && run.share(k.tally.seconds()) >= 0.01;
      }));
  const auto overflowed = [](const Node& node) { return node.name == profile::other_name; };
  if (run.merged.overflowed != false && !nodes_where(run, overflowed).empty()) {
    notes.push_back(std::string(profile::other_name) +
                    " holds the rows that did not fit under KOKKOS_TOOLS_SAMPLER_MAX_ROWS.");
  }
}

}  // namespace

std::vector<std::string> warnings_of(const Run& run) {
  Notes notes = limits_of(run);
  if (const double lost = analysis::longest_serious_loss(run.merged); lost > 0) {
    notes.insert(notes.begin(), "A thread had no core for " +
                                    support::percent_of(lost, run.merged.wall_seconds, 0) +
                                    " of the run, so the other times are distorted. The advice on "
                                    "placement names the cause.");
  }
  return notes;
}

std::vector<std::string> limits_of(const Run& run) {
  Notes notes;
  warn_of_ranks(run, notes);
  warn_of_ending(run, notes);
  warn_of_open_spans(run, notes);
  warn_of_method(run, notes);
  warn_of_coverage(run, notes);
  warn_of_names(run, notes);
  warn_of_scope(run, notes);
  warn_of_process(run, notes);
  return notes;
}

std::vector<std::string> legend_of(const Run& run, bool is_brief) {
  const auto any = [&](auto holds) { return !nodes_where(run, holds).empty(); };
  Notes legend;
  if (run.ranks > 1) {
    legend.emplace_back(
        "Times and counts are sums over ranks. Imbalance is the slowest rank's excess over the "
        "mean, sampling error included.");
  }
  if (run.merged.efficiency && !is_brief) {
    legend.emplace_back(
        "Work is time outside MPI. Load balance is the mean work over the most, communication is "
        "the most work over the elapsed time, and parallel efficiency is their product. Waiting is "
        "an estimate: the time beyond the fastest call of the same size.");
  }
  const auto regions = analysis::host_code_of(run.merged);
  if (!is_brief && std::any_of(regions.begin(), regions.end(), [](const auto& region) {
        return region.second.unsampled_seconds > 0;
      })) {
    legend.emplace_back(
        "Time with no samples is in system calls, asleep, waiting for a core, or on another "
        "thread.");
  }
  if (run.has_device_timeline()) {
    legend.emplace_back(
        "The device works while the host goes on or waits in fences, so device time is never "
        "added to host time. A device kernel's host time is that of its launch calls.");
  }
  if (run.kernel_total.tally.partial() || any([](const Node& n) { return n.tally.partial(); })) {
    legend.emplace_back("> At least so much: the time leaves out calls that were never timed.");
  }
  if (any([](const Node& n) { return n.is_kernel() && n.tally.latency_bound(); })) {
    legend.emplace_back("* Latency-bound: the fence's latency is much of each sample.");
  }
  if (any([](const Node& n) {
        return !n.sums_kernels && !n.is_plain && n.tally.launches() > 0 && n.tally.seconds() &&
               !n.tally.bounds() && !lost_samples(n);
      })) {
    legend.emplace_back("An interval of - means too few samples to give one.");
  }
  return legend;
}

}  // namespace kokkos_overlays::cli
