#include "profile/bound.hpp"

#include <algorithm>
#include <array>

#include "profile/span_kinds.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::profile {
namespace {

using By = Bound::By;

/// From this share of the wall time on, a wait for a core or a start-up matters most, or must be
/// named.
constexpr double large_share = 0.25;
/// Beside a device or another thread that is this busy, host code costs little, and may be a wait
/// that no tool sees.
constexpr double busy_share = 0.75;
/// Twice what an empty kernel takes on one thread, and on several.
constexpr double brief_on_one_thread = 0.5e-6;
constexpr double brief_on_threads = 5e-6;

double startup_of(const Header& header) {
  if (!header.process || !has_slow_start(*header.process, header.wall_seconds)) return 0;
  const double seconds = *header.process->startup_seconds;
  return seconds >= large_share * header.wall_seconds ? seconds : 0;
}

}  // namespace

std::string_view Bound::name() const {
  constexpr std::array names{"placement", "startup", "mpi",    "host-code",
                             "launches",  "copies",  "kernels"};
  return names[static_cast<std::size_t>(by)];
}

void BoundFinder::add(const Row& kernel) {
  launches_ += kernel.launches;
  if (is_device(kernel.backend)) return;
  const bool has_threads =
      kernel.backend != "Serial" && header_.process && threads_of(*header_.process) > 1;
  const double seconds = self_seconds_of(kernel);
  host_kernels_ += seconds;
  if (seconds <
      static_cast<double>(kernel.launches) * (has_threads ? brief_on_threads : brief_on_one_thread))
    brief_host_kernels_ += seconds;
}

Bound BoundFinder::find(const Breakdown& breakdown, const DeviceTimeline& device,
                        double without_core) const {
  if (without_core > large_share * header_.wall_seconds) {
    return {By::placement, "Placement bounds the run: a thread had no core for " +
                               support::percent_of(without_core, header_.wall_seconds, 0) +
                               " of it, so the other times are distorted."};
  }
  // The rows sum over all threads, and the breakdown is that of the first.
  const double on_host = std::min(host_kernels_, breakdown.kernels);
  const double brief = std::min(brief_host_kernels_, on_host);
  // The host's waits are for the device's work, apart from the round trips of idle fences.
  const double launch_wait = header_.launch_wait_seconds.value_or(0);
  const double waits = breakdown.fences + launch_wait;
  const double work = header_.fenced ? device.work_seconds(header_) : 0;
  const double idle_waits =
      std::clamp(waits - work, 0.0, device.fence_calls() * longest_round_trip);
  const double wall = total_of(breakdown);
  const double mpi = std::min(breakdown.host, header_.mpi_seconds.value_or(0));

  struct Candidate {
    By by;
    const char* subject;
    double seconds;
  };
  const std::array<Candidate, 5> candidates{{
      {By::kernels, work > on_host ? "Kernels on the device take " : "Kernels take ",
       std::min(wall, host_kernels_ - brief_host_kernels_ + std::max(work, waits - idle_waits))},
      {By::mpi, "MPI takes ", mpi},
      {By::host_code, "Host code takes ", breakdown.host - mpi},
      {By::launches, "Launching short kernels and fencing take ",
       breakdown.kernels - on_host - launch_wait + brief + idle_waits},
      // A blocking copy first waits for the kernels.
      {By::copies, "Copies take ", breakdown.copies - std::max(0.0, work - waits)},
  }};
  const Candidate& largest =
      std::max(work, host_kernels_ - brief_host_kernels_) > busy_share * wall
          ? candidates.front()
          : *std::max_element(candidates.begin(), candidates.end(),
                              [](const auto& a, const auto& b) { return a.seconds < b.seconds; });
  const double share = wall > 0 ? largest.seconds / wall : 0;
  if (startup_of(header_) > share * header_.wall_seconds)
    return {By::startup, describe_slow_start(header_)};
  return {largest.by, largest.subject + support::percent(share, 0) + " of the run" +
                          (largest.by == By::launches
                               ? ", with " + support::count_of(launches_, "launch.", "launches.")
                               : ".")};
}

std::string describe_slow_start(const Header& header) {
  const double seconds = startup_of(header);
  if (seconds == 0) return "";
  return "Start-up takes " + support::format_duration(seconds) +
         " before Kokkos is initialized, and the run after it " +
         support::format_duration(header.wall_seconds) + ".";
}

std::string describe_largest(const std::string& item, double seconds, double wall_seconds) {
  return " The largest part is " + item + ", with " +
         support::percent_of(std::min(seconds, wall_seconds), wall_seconds, 0) + " of the run.";
}

std::string describe_host_code(const Path& region) {
  return region.empty() ? "the code outside any region"
                        : "the code of the region " + support::quote_name(region.back());
}

}  // namespace kokkos_overlays::profile
