#include "analysis/waste.hpp"

#include <algorithm>
#include <numeric>

#include "analysis/processes.hpp"
#include "analysis/ranks.hpp"

namespace kokkos_overlays::analysis {

void Waste::add(const profile::Profile& part) {
  const std::vector<profile::RankProcess> ranks = processes_of(part);
  const double all = summed_wall_seconds(part);
  if (ranks.empty()) core_seconds += all;
  // A merged profile has its breakdown only for all ranks together.
  const profile::Breakdown parts = summed_breakdown(part).value_or(profile::Breakdown());
  const double host_share = all > 0 ? parts.host / all : 0;
  for (const profile::RankProcess& rank : ranks) {
    const auto threads = static_cast<double>(threads_of(rank));
    const double wall = rank.wall_seconds;
    const double startup = rank.startup_seconds.value_or(0);
    const double queued = serious_loss(rank, wall, threads);
    // The time without a core is spread over all other parts, and is taken out of them.
    const double running = wall > 0 ? 1 - queued / wall : 0;
    const double mpi = running * std::min(wall, rank.mpi_seconds.value_or(0));
    const double host_code =
        std::clamp(running * wall * host_share - mpi, 0.0, running * wall - mpi);
    // At least this long, no thread of the process ran or was ready to.
    const double asleep =
        std::clamp(wall - queued - rank.cpu_seconds.value_or(wall), 0.0, host_code);
    const std::array wasted{threads * queued, threads * startup, threads * mpi,
                            (threads - 1) * host_code + asleep};
    const double core_time = threads * (startup + wall);
    add({core_time, wasted, core_time});
  }
}

void Waste::add(const Waste& other) {
  core_seconds += other.core_seconds;
  for (std::size_t i = 0; i < by_cause.size(); ++i) by_cause[i] += other.by_cause[i];
  judged_seconds += other.judged_seconds;
}

std::optional<double> Waste::wasted() const {
  return judged_seconds > 0 ? std::optional(std::accumulate(by_cause.begin(), by_cause.end(), 0.0))
                            : std::nullopt;
}

std::optional<std::string> Waste::cause() const {
  constexpr double least_share = 0.01;
  const auto* largest = std::max_element(by_cause.begin(), by_cause.end());
  if (*largest <= least_share * judged_seconds) return std::nullopt;
  return std::string(causes[static_cast<std::size_t>(largest - by_cause.begin())]);
}

}  // namespace kokkos_overlays::analysis
