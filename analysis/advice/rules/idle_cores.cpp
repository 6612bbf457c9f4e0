// placement: a threaded back end that has one thread, and many cores.
#include <algorithm>

#include "analysis/advice/placement.hpp"
#include "analysis/advice/rules.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::analysis::advice {
namespace {

/// With fewer, a run on one thread is usually meant so.
constexpr std::uint64_t many_cores = 4;
/// A program for GPUs often has a threaded back end that it hardly uses.
constexpr double least_share_threaded = 0.1;

/// A core's hardware threads count once. The node's ranks may all have the same affinity.
std::uint64_t cores_for(const profile::RankProcess& rank, const Host& host) {
  const std::uint64_t cpus = std::min(cpus_of(rank).count(), host.cpus.count() / host.ranks.size());
  return cpus / std::max<std::uint64_t>(1, rank.threads_per_core.value_or(1));
}

}  // namespace

std::vector<Advice> find_idle_cores(Context& context) {
  double threaded = 0;
  std::string backend;
  for (const profile::Row& row : context.tables.kernels) {
    if (row.backend != "OpenMP" && row.backend != "Threads") continue;
    threaded += row.self_seconds.value_or(0);
    backend = row.backend;
  }
  if (!context.has_all_processes() || threaded <= least_share_threaded * context.run.wall_seconds)
    return {};

  std::vector<Advice> found;
  std::vector<std::uint64_t> ranks;
  for (const Host& host : context.hosts) {
    for (const profile::RankProcess& rank : host.ranks) {
      const std::uint64_t cores = rank.host_threads == 1U ? cores_for(rank, host) : 0;
      if (cores < many_cores) continue;
      ranks.push_back(rank.rank);
      if (!found.empty()) continue;
      const double each = threaded / static_cast<double>(context.run.ranks);
      Advice& advice = found.emplace_back(
          placement_advice(each * (1 - 1 / static_cast<double>(cores)), context));
      advice.subjects = {"idle cores"};
      advice.is_upper_bound = true;
      advice.evidence = name_ranks({rank.rank}, host) + " runs " + backend +
                        " kernels on 1 thread, although it has " + std::to_string(cores) +
                        " cores to itself within " + profile::describe_cpus(*rank.cpus) + ".";
      advice.finding = "Cores stand idle. " + advice.evidence;
      advice.action =
          std::string("Set ") + (backend == "OpenMP" ? "OMP" : "KOKKOS") +
          "_NUM_THREADS=" + std::to_string(cores) +
          (rank.launcher ? ", and bind the ranks" + how_to_give_cores(rank, cores) : "") + ".";
    }
  }
  if (!found.empty()) found.front().evidence += name_all_ranks(ranks, 1);
  return found;
}

}  // namespace kokkos_overlays::analysis::advice
