#include "sampler/output/summary.hpp"

#include <tuple>
#include <vector>

#include "kokkos_overlays/setting.hpp"
#include "profile/bound.hpp"
#include "profile/memory_check.hpp"
#include "profile/timelines.hpp"
#include "sampler/output/ranking.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::sampler {
namespace {

using Lines = std::vector<std::string>;
using profile::Tally;
using support::count_of;
using support::format_duration;
using support::percent_of;

/// Any row but a kernel's that is below this share of the run is left to the report.
constexpr double least_share = 0.01;

/// The parts of the summary that come from the tables.
struct Contents {
  Ranking regions{SpanKind::region, 6};
  Ranking kernels{SpanKind::kernel, 10};
  Ranking fences{SpanKind::fence, 3};
  Ranking copies{SpanKind::copy, 3};
  Ranking mpi{SpanKind::mpi, 5};
  Ranking sections{SpanKind::section, 3};
  profile::DeviceTimeline device;
  profile::MemoryCheck memory;
  Lines peaks;
  bool folded = false;

  profile::BoundFinder bounds;
  profile::Path longest_host_code;
  double most_host_code;

  Contents(const profile::Header& header, const Snapshot& snapshot)
      : bounds(header),
        most_host_code(header.host_seconds.value_or(0) - header.outer_mpi_seconds.value_or(0)) {
    snapshot.for_each<profile::Region>([&](const profile::Region& row) {
      const auto share = [&](double part) { return percent_of(part, row.seconds.value_or(0), 0); };
      const double in_mpi = row.mpi_seconds.value_or(0);
      const double host_code = row.host_seconds.value_or(0) - in_mpi;
      if (host_code > most_host_code)
        std::tie(longest_host_code, most_host_code) = std::tie(row.path, host_code);
      regions.add(support::join(row.path, "/"), Tally(row),
                  " (" + share(host_code) + " host code" +
                      (in_mpi > 0 ? ", " + share(in_mpi) + " MPI)" : ")"));
      folded = folded || row.folded;
    });
    snapshot.for_each<profile::Row>([&](const profile::Row& row) {
      kernels.add(row.name, Tally(row), row.holds_kernels ? " (holds kernels)" : "");
      bounds.add(row);
      device.add(row);
      memory.add(row);
      folded = folded || row.folded;
    });
    snapshot.for_each<profile::Fence>([&](const profile::Fence& row) {
      fences.add(row.name, Tally(row));
      device.add(row);
    });
    snapshot.for_each<profile::Copy>([&](const profile::Copy& row) {
      copies.add(
          (row.label.empty() ? "(unnamed)" : row.label) + " (" + row.from + " to " + row.to + ")",
          Tally(row));
    });
    snapshot.for_each<profile::MpiCall>(
        [&](const profile::MpiCall& row) { mpi.add(row.name, Tally(row)); });
    snapshot.for_each<profile::Section>(
        [&](const profile::Section& row) { sections.add(row.name, Tally(row)); });
    snapshot.for_each<profile::Allocation>(
        [&](const profile::Allocation& row) { memory.add(row); });
    snapshot.for_each<profile::Memory>([&](const profile::Memory& row) {
      peaks.push_back(support::shorten(row.space) + " " + support::format_bytes(row.peak_bytes));
    });
  }
};

void add_timelines(Lines& lines, const profile::Header& header, const Contents& contents) {
  Lines parts;
  for (const auto& part :
       longest_parts_of(header, header.breakdown.value(), !contents.device.empty())) {
    parts.push_back(std::string(part.label) + " " + percent_of(part.seconds, header.wall_seconds));
  }
  lines.push_back("Wall time " + format_duration(header.wall_seconds) + ": " +
                  support::join(parts, ", ") + ".");
  if (const std::optional<double> seconds = contents.device.kernels().seconds()) {
    lines.push_back("On the device, meanwhile: kernels " + format_duration(*seconds) + ", " +
                    percent_of(*seconds, header.wall_seconds) + " of the wall time.");
  }
  if (const auto busy = profile::device_busy(header)) {
    lines.push_back(std::string("By CUPTI, the device was busy for ") +
                    (busy->is_upper_bound ? "at most " : "") +
                    percent_of(busy->seconds, header.wall_seconds) + " of the wall time.");
  }
}

/// One rank cannot tell whether the others or a stranger took its cores.
void add_diagnosis(Lines& lines, const profile::Header& header, Contents& contents) {
  using By = profile::Bound::By;
  const double wall = header.wall_seconds;
  const profile::Process process = header.process.value_or(profile::Process());
  const std::uint64_t threads = profile::threads_of(process);
  const double lost = profile::serious_loss(process, wall, static_cast<double>(threads));
  const profile::Bound bound =
      contents.bounds.find(header.breakdown.value(), contents.device, lost);
  lines.push_back(bound.sentence);
  if (bound.by == By::host_code) {
    lines.back() += profile::describe_largest(
        profile::describe_host_code(contents.longest_host_code), contents.most_host_code, wall);
  }
  if (bound.by == By::kernels) lines.back() += contents.kernels.describe_first(wall);
  if (bound.by == By::mpi) lines.back() += contents.mpi.describe_first(wall);
  if (bound.by == By::copies) lines.back() += contents.copies.describe_first(wall);
  if (const std::string start = profile::describe_slow_start(header);
      !start.empty() && bound.by != By::startup)
    lines.push_back(start);
  if (lost == 0) return;
  lines.push_back(
      "warning: shared cores distort these times: " + count_of(threads, "thread", "threads") +
      (process.cpus ? " on " + profile::describe_cpus(*process.cpus) : "") +
      " waited for a core for " + percent_of(lost, wall, 0) + " of the run.");
}

void add_tables(Lines& lines, const profile::Header& header, Contents& contents) {
  const double wall = header.wall_seconds;
  contents.regions.print(lines, wall, least_share * wall);
  contents.kernels.print(lines, wall);
  for (Ranking* table : {&contents.mpi, &contents.fences, &contents.copies, &contents.sections}) {
    table->print(lines, wall, least_share * wall);
  }
  if (!contents.peaks.empty()) {
    lines.push_back("Peak memory: " + support::join(contents.peaks, ", ") + ".");
  }
}

void add_notes(Lines& lines, const profile::Header& header, const Contents& contents, Mode mode) {
  if (contents.kernels.shows_partial()) {
    lines.emplace_back("> leaves out launches that no sample stands for.");
  }
  if (contents.kernels.shows_latency_bound()) {
    lines.emplace_back("* latency-bound: the launch and the fence are much of each sample.");
  }
  if (contents.device.kernels().seconds() > header.wall_seconds) {
    lines.push_back(
        std::string("Device times sum to more than the run took: ") +
        (profile::has_fence_latency(header)
             ? "each includes the latency of timing it, which untimed launches do not pay, and "
             : "they are estimates, and ") +
        "kernels may overlap.");
  }
  for (std::string& note : contents.device.notes(header, header.breakdown.value()))
    lines.push_back(std::move(note));
  if (const auto note = contents.memory.note(header)) lines.push_back(*note);
  if (header.mpi_missed)
    lines.push_back(
        support::describe_missed_mpi(header.mpi_seconds.has_value(), *header.mpi_missed));
  if (header.threads > 1) {
    lines.push_back(
        "The tables sum over " + std::to_string(header.threads) +
        " threads. The parts of the wall time are those of the one that initialized Kokkos.");
  }
  if (contents.folded)
    lines.emplace_back("# in a name stands for any number: such names are folded into one row.");
  const Tally& device = contents.device.kernels();
  if (mode == Mode::nth && device.samples() > 0 && device.samples() < device.launches()) {
    lines.emplace_back(
        "In mode nth, device times and intervals assume that no loop is in step with the rate.");
  }
  if (!header.fenced) lines.emplace_back("Times are unfenced: on a device they are launch times.");
  if (header.filtered) {
    lines.emplace_back(
        "Only launches that passed an earlier overlay are counted. The rest is host code here.");
  }
}

void add_tool_notes(Lines& lines, const profile::Header& header, const Plan& plan,
                    const ToolShare& tool) {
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
  if (tool.hides_small_rows && tool.launches < header.launches) {
    lines.emplace_back(
        "space-time-stack hides rows under 0.1% of the run, unless its threshold is lowered: "
        "KOKKOS_TOOLS_ARGS=\"x 0.001\".");
  }
  if (tool.region_seconds > plan.budget * header.wall_seconds) {
    const bool has_all = plan.regions == Regions::all || plan.regions == Regions::fenced;
    lines.push_back("Forwarding regions to the tool cost about " +
                    percent_of(tool.region_seconds, header.wall_seconds) +
                    " of the run, on top of the samples. " +
                    (has_all ? "KOKKOS_TOOLS_SAMPLER_REGIONS=long avoids most of that, and " : "") +
                    "KOKKOS_TOOLS_SAMPLER_REGIONS=sampled avoids " +
                    (has_all ? "all of it." : "that."));
  }
}

}  // namespace

std::string describe(const Plan& plan) {
  const std::string amount =
      plan.mode == Mode::budget   ? support::format_number(100 * plan.budget) + "%"
      : plan.mode == Mode::random ? "rate " + support::format_number(plan.period)
                                  : "rate " + std::to_string(plan.rate);
  return "mode " + SettingSyntax<Mode>::show(plan.mode) + ", " + amount;
}

std::string summarize(const profile::Header& header, const Snapshot& snapshot, const Plan& plan,
                      const std::optional<ToolShare>& tool, const std::string& written) {
  Contents contents(header, snapshot);
  Lines lines;
  add_diagnosis(lines, header, contents);
  add_timelines(lines, header, contents);
  lines.push_back("sampler: " + count_of(header.launches, "launch", "launches") + " in " +
                  format_duration(header.wall_seconds) + ", " + std::to_string(header.samples) +
                  " timed (" + describe(plan) + "), which cost about " +
                  percent_of(header.cost_seconds, header.wall_seconds, 2) + " of the run.");
  add_tables(lines, header, contents);
  add_notes(lines, header, contents, plan.mode);
  if (tool) add_tool_notes(lines, header, plan, *tool);
  if (!written.empty()) lines.push_back("Profile: " + support::printable(written));
  return support::join(lines, "\n");
}

}  // namespace kokkos_overlays::sampler
