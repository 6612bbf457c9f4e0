#include "sampler/summary.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <vector>

#include "support/text.hpp"

namespace kokkos_overlays::sampler {
namespace {

using support::count_of;
using support::format_duration;

constexpr std::size_t kernels_shown = 10;

/// A kernel over all its rows.
struct Total {
  const Name* name = nullptr;
  std::uint64_t launches = 0;
  std::uint64_t covered_launches = 0;  ///< Those that `seconds` stands for.
  double seconds = 0;
  double low = 0;
  double high = 0;
  bool bounded = true;
  bool latency_bound = false;

  void add(const Snapshot::Entry& entry) {
    const Estimate& estimate = entry.estimate;
    name = entry.name;
    launches += entry.launches;
    bounded = bounded && estimate.low;
    if (!estimate.seconds) return;
    covered_launches += estimate.partial ? entry.samples : entry.launches;
    seconds += *estimate.seconds;
    low += estimate.low.value_or(0);
    high += estimate.high.value_or(0);
    latency_bound = latency_bound || entry.latency_bound;
  }
  bool partial() const { return covered_launches > 0 && covered_launches < launches; }
};

std::vector<Total> totals_by_kernel(const Snapshot& snapshot) {
  std::vector<Total> totals;
  std::unordered_map<const Name*, std::size_t> places;
  for (const Snapshot::Entry& entry : snapshot.entries()) {
    const auto [place, added] = places.emplace(entry.name, totals.size());
    if (added) totals.emplace_back();
    totals[place->second].add(entry);
  }
  std::stable_sort(totals.begin(), totals.end(),
                   [](const Total& a, const Total& b) { return a.seconds > b.seconds; });
  return totals;
}

std::string percent(double part, double whole, int decimals) {
  return support::format_fixed(whole > 0 ? 100 * part / whole : 0, decimals) + "%";
}

std::string table_line(const std::array<std::string, 5>& cells, const std::string& name) {
  constexpr std::array<std::size_t, 5> widths{10, 7, 20, 11, 11};
  std::string line;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    line.append(std::max(widths[i], cells[i].size() + 1) - cells[i].size(), ' ').append(cells[i]);
  }
  return line + "  " + name;
}

std::string kernel_line(const Total& total, double all_seconds, std::size_t focus) {
  const std::string name =
      support::shorten(total.name->readable(), 60, focus) + (total.latency_bound ? " *" : "");
  const std::string launches = std::to_string(total.launches);
  if (total.covered_launches == 0) return table_line({"-", "-", "-", launches, "-"}, name);
  return table_line(
      {(total.partial() ? ">" : "") + format_duration(total.seconds),
       percent(total.seconds, all_seconds, 1),
       total.bounded ? format_duration(total.low) + " - " + format_duration(total.high) : "-",
       launches, format_duration(total.seconds / static_cast<double>(total.covered_launches))},
      name);
}

void add_table(std::vector<std::string>& lines, const Snapshot& snapshot, double wall_seconds) {
  const std::vector<Total> totals = totals_by_kernel(snapshot);
  if (totals.empty()) return;
  double all_seconds = 0;
  for (const Total& total : totals) all_seconds += total.seconds;

  lines.push_back(
      table_line({"time", "share", "95% interval", "launches", "per launch"}, "kernel"));
  const std::size_t shown = std::min(totals.size(), kernels_shown);
  std::vector<std::string_view> names(shown);
  for (std::size_t i = 0; i < shown; ++i) names[i] = totals[i].name->readable();
  const std::vector<std::size_t> points = support::points_of_difference(names);
  bool partial = false;
  bool latency_bound = false;
  for (std::size_t i = 0; i < shown; ++i) {
    lines.push_back(kernel_line(totals[i], all_seconds, points[i]));
    partial = partial || totals[i].partial();
    latency_bound = latency_bound || totals[i].latency_bound;
  }
  if (shown < totals.size()) {
    lines.push_back("and " + count_of(totals.size() - shown, "more kernel", "more kernels"));
  }
  if (partial) lines.emplace_back("> leaves out launches that no sample stands for.");
  if (latency_bound) {
    lines.emplace_back("* latency-bound: the launch and the fence are much of each sample.");
  }
  if (all_seconds > wall_seconds) {
    lines.push_back(
        "Kernel times sum to " + format_duration(all_seconds) +
        ", more than the run took: each includes the latency of timing it, which "
        "untimed launches do not pay, and kernels may overlap. Shares are of that sum.");
  }
}

void add_tool_notes(std::vector<std::string>& lines, const profile::Profile& header,
                    const Plan& plan, const ToolShare& tool) {
  std::string seen = std::string("The tool saw ") + (tool.filtered_again ? "at most " : "") +
                     std::to_string(tool.launches) + " of " +
                     count_of(header.launches, "launch", "launches");
  if (tool.launches == header.launches) {
    lines.push_back(seen + ".");
  } else if (plan.picks_by_kernel()) {
    lines.push_back(seen + ", at another rate for each kernel: its kernel times are not the " +
                    "truth, and not even a valid ranking.");
  } else {
    lines.push_back(seen + ": its kernel times and counts are about 1/" +
                    support::format_number(plan.period) + " of the truth.");
  }
  if (tool.is_space_time_stack && tool.launches < header.launches) {
    lines.emplace_back(
        "space-time-stack hides rows under 0.1% of the run, unless its threshold is lowered: "
        "KOKKOS_TOOLS_ARGS=\"x 0.001\".");
  }
  if (tool.region_seconds > plan.budget * header.wall_seconds) {
    lines.push_back("Forwarding regions to the tool cost about " +
                    percent(tool.region_seconds, header.wall_seconds, 1) +
                    " of the run, on top of the samples. KOKKOS_TOOLS_SAMPLER_REGIONS=sampled " +
                    "avoids that.");
  }
}

}  // namespace

std::string summarize(const profile::Profile& header, const Snapshot& snapshot, const Plan& plan,
                      const std::optional<ToolShare>& tool, const std::string& written) {
  std::vector<std::string> lines{
      "sampler: " + count_of(header.launches, "launch", "launches") + " in " +
      format_duration(header.wall_seconds) + ", " + std::to_string(header.samples) + " timed (" +
      plan.describe() + "), which cost at most " +
      percent(header.cost_seconds, header.wall_seconds, 2) + " of the run."};
  add_table(lines, snapshot, header.wall_seconds);
  if (plan.mode == Mode::nth && header.samples > 0 && header.samples < header.launches) {
    lines.emplace_back(
        "In mode nth, times and intervals assume that no loop is in step with the rate.");
  }
  if (!header.fenced) lines.emplace_back("Times are unfenced: on a device they are launch times.");
  if (header.filtered)
    lines.emplace_back("Only launches that passed an earlier overlay are counted.");
  if (tool) add_tool_notes(lines, header, plan, *tool);
  if (!written.empty()) lines.push_back("Profile: " + support::printable(written));
  return support::join(lines, "\n");
}

}  // namespace kokkos_overlays::sampler
