// memory-growth: a label, a memory space or the process that grows through the run. Each is listed
// only if the one before does not explain it.
#include <algorithm>

#include "analysis/advice/rules.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::analysis::advice {
namespace {

constexpr double hour = 3600;
/// A shorter run is all set-up.
constexpr double shortest_run = 0.1;
constexpr double longest_set_up = 10;
/// The least growth within the run. The allocator and the libraries move the process's size too.
constexpr double least_in_views = 100e3;
constexpr double least_in_process = 10e6;
/// The least growth in an hour, as a share of the peak.
constexpr double least_share_an_hour = 0.01;

/// `rate` is in bytes a second, on one rank.
bool matters(double rate, double least, std::uint64_t peak, const Context& context) {
  return rate * context.tables.wall_seconds >= least &&
         rate * hour >= least_share_an_hour * static_cast<double>(peak);
}

Advice growth_of(const std::string& subject, const std::string& what, double rate) {
  Advice advice;
  advice.subjects = {subject};
  advice.listed_because = "a longer run may run out of memory";
  advice.finding = what + " grows through the run, by " + size_text(rate * hour) + " an hour.";
  advice.evidence = advice.finding;
  return advice;
}

constexpr const char* action_for_views =
    "If the program does not need the older Views, free them. A View lives as long as any copy of "
    "it, such as one in a list or in a lambda.";

/// Returns the growth that they explain, in bytes a second.
double add_labels(const profile::Memory& space, const Context& context,
                  std::vector<Advice>& found) {
  double explained = 0;
  for (const profile::Allocation& row : context.tables.allocations) {
    const double rate = row.growth_bytes_per_second.value_or(0);
    if (row.space != space.space || row.label == profile::other_name ||
        !matters(rate, least_in_views, space.peak_bytes, context)) {
      continue;
    }
    explained += rate;
    Advice& advice = found.emplace_back(growth_of(
        row.label,
        "In " + support::shorten(row.space) + ", the label " + support::quote_name(row.label),
        rate));
    const std::string views =
        support::count_of(row.most_live_allocations.value_or(0), "live View", "live Views");
    advice.evidence +=
        context.run.ranks > 1
            ? " That is on the rank where it grows fastest. One rank had " + views + "."
            : " It reached " + support::format_bytes(row.most_live_bytes) + " in " + views + ".";
    advice.action = action_for_views;
  }
  return explained;
}

void add_space(const profile::Memory& space, std::vector<Advice>& found) {
  const std::string rank = space.peak_rank ? " of rank " + std::to_string(*space.peak_rank) : "";
  Advice& advice = found.emplace_back(
      growth_of(space.space, "The memory" + rank + " in " + support::shorten(space.space),
                *space.growth_bytes_per_second));
  advice.evidence += " It reached " + support::format_bytes(space.peak_bytes) + ".";
  if (!space.at_peak.empty()) {
    advice.evidence += " The largest part, " + support::format_bytes(space.at_peak.front().bytes) +
                       ", has the label " + support::quote_name(space.at_peak.front().label) + ".";
  }
  advice.action = action_for_views;
}

void add_process(double in_views, const Context& context, std::vector<Advice>& found) {
  std::vector<profile::Level> levels;
  for (const profile::Window& window : context.tables.history) {
    if (window.resident_bytes)
      levels.push_back({window.end, static_cast<double>(*window.resident_bytes)});
  }
  // A program that has finalized has often freed its memory just before.
  if (context.tables.complete && !levels.empty()) levels.pop_back();
  const double rate = profile::steady_growth(levels).value_or(0);
  if (rate <= 2 * in_views || levels.back().bytes - levels.front().bytes < least_in_process ||
      !matters(rate, least_in_process, static_cast<std::uint64_t>(levels.back().bytes), context)) {
    return;
  }
  Advice& advice = found.emplace_back(growth_of(
      "resident memory",
      context.run.ranks > 1 ? "The largest rank's resident memory" : "The resident memory", rate));
  advice.evidence +=
      " It reached " + size_text(levels.back().bytes) + ". No View's growth explains that.";
  advice.action =
      "Look for a leak outside Kokkos, in the program or in a library, with a heap profiler such "
      "as heaptrack. A large View that is written a part at a time looks the same.";
}

}  // namespace

std::vector<Advice> find_memory_growth(Context& context) {
  std::vector<Advice> found;
  if (context.tables.wall_seconds < shortest_run) return found;
  double on_host = 0;
  for (const profile::Memory& space : context.tables.memory) {
    const double in_labels = add_labels(space, context, found);
    const double rate = space.growth_bytes_per_second.value_or(0);
    if (rate > 2 * in_labels && matters(rate, least_in_views, space.peak_bytes, context))
      add_space(space, found);
    if (support::contains(space.space, "Host")) on_host += std::max(rate, in_labels);
  }
  add_process(on_host, context, found);
  for (Advice& advice : found) {
    if (context.tables.wall_seconds < longest_set_up)
      advice.evidence += " In so short a run, this may still be the set-up.";
  }
  return found;
}

}  // namespace kokkos_overlays::analysis::advice
