#include "cli/report/facts.hpp"

#include <algorithm>

#include "analysis/processes.hpp"
#include "support/tags.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

using support::format_duration;
using support::percent;

std::string describe_mode(const profile::Header& header) {
  std::string text = "mode " + support::shorten(header.mode);
  if (header.rate) text += ", 1 in " + std::to_string(*header.rate);
  if (header.budget) text += " " + support::format_number(100 * *header.budget) + "%";
  return text;
}

/// `2 ranks × 2 threads on 1 core; 25% of a core each`, as far as the profile tells.
std::string describe_size(const Run& run) {
  const std::optional<std::string> resources = analysis::describe_resources(run.merged);
  if (!resources) return support::count_of(run.ranks, "rank", "ranks");
  const std::optional<double> share = analysis::core_share(run.merged);
  if (!share) return *resources;
  const bool several = run.ranks > 1 || run.merged.process->host_threads > 1U;
  return *resources + "; " + percent(*share, 0) + " of a core" + (several ? " each" : "");
}

/// Each figure is left out where it is too small to explain anything.
void add_process_facts(const profile::Process& process, double wall_seconds,
                       std::vector<std::string>& facts) {
  constexpr std::uint64_t least_resident = 100'000'000;
  constexpr std::uint64_t least_transferred = 10'000'000;
  constexpr double least_system_seconds = 0.05;
  if (profile::has_slow_start(process, wall_seconds))
    facts.push_back("start-up " + format_duration(*process.startup_seconds) + " before that");
  const double cpu = process.cpu_seconds.value_or(0);
  if (process.system_seconds >= std::max(least_system_seconds, 0.1 * cpu)) {
    facts.push_back("system time " + support::percent_of(*process.system_seconds, cpu, 0) +
                    " of the CPU time");
  }
  if (process.peak_resident_bytes >= least_resident)
    facts.push_back("up to " + support::format_bytes(*process.peak_resident_bytes) + " resident");
  if (process.read_bytes >= least_transferred)
    facts.push_back(support::format_bytes(*process.read_bytes) + " read");
  if (process.written_bytes >= least_transferred)
    facts.push_back(support::format_bytes(*process.written_bytes) + " written");
}

}  // namespace

std::string title_of(const Run& run) {
  return support::printable(support::join(run.merged.command, " "));
}

std::string heading_of(const Run& run, std::size_t number, std::size_t count) {
  std::string text = "Run @" + std::to_string(number) + " of " + std::to_string(count);
  if (run.merged.started) text += ", started " + support::shorten(*run.merged.started);
  if (run.merged.pid) text += ", process " + std::to_string(*run.merged.pid);
  return text;
}

std::vector<std::string> facts_of(const Run& run) {
  const profile::Header& header = run.merged;
  std::vector<std::string> facts{describe_size(run),
                                 "wall time " + format_duration(header.wall_seconds)};
  if (header.process) add_process_facts(*header.process, header.wall_seconds, facts);
  facts.push_back(support::count_of(run.kernel_total.tally.samples(), "sample", "samples") +
                  " of " +
                  support::count_of(run.kernel_total.tally.launches(), "launch", "launches"));
  if (!header.mode.empty()) facts.push_back(describe_mode(header));
  if (header.cost_seconds > 0 && header.wall_seconds > 0) {
    facts.push_back("sampling cost about " +
                    percent(std::max(0.001, header.cost_seconds / header.wall_seconds)));
  }
  if (const auto version = kokkos_version(header))
    facts.push_back("Kokkos " + support::shorten(*version));
  if (header.mpi_library) facts.push_back(support::shorten(*header.mpi_library));
  if (header.tags && !header.tags->empty())
    facts.push_back("tags " + support::shorten(support::format_tags(*header.tags)));
  return facts;
}

}  // namespace kokkos_overlays::cli
