// placement: threads that waited for a core. The loss is measured, and the affinities only name its
// cause, so threads that could meet but did not get no advice.
#include <algorithm>
#include <map>

#include "analysis/advice/placement.hpp"
#include "analysis/advice/rules.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::analysis::advice {
namespace {

using profile::RankProcess;
using support::count_of;

enum class Crowding : std::uint8_t { own_threads, other_ranks, control_group, other_processes };

/// One cause. It describes the rank that lost most.
struct Crowded {
  const Host* host = nullptr;
  const RankProcess* worst = nullptr;
  double loss = 0;
  std::vector<std::uint64_t> ranks;  ///< All that lost time to this cause.
};

/// The threads on each core, if each rank spreads its own evenly over its affinity.
std::vector<double> load_on(const Host& host) {
  std::vector<double> load(host.cpus.size());
  while (!load.empty() && !host.cpus[load.size() - 1]) load.pop_back();
  for (const RankProcess& rank : host.ranks) {
    const support::CpuSet cpus = cpus_of(rank);
    const auto cores = static_cast<double>(cpus.count());
    for (std::size_t cpu = 0; cpu < load.size(); ++cpu) {
      if (cpus[cpu]) load[cpu] += static_cast<double>(threads_of(rank)) / cores;
    }
  }
  return load;
}

Crowding cause_of(const RankProcess& rank, const Host& host, const std::vector<double>& load) {
  const support::CpuSet cpus = cpus_of(rank);
  double threads = 0;
  for (std::size_t cpu = 0; cpu < load.size(); ++cpu) threads += cpus[cpu] ? load[cpu] : 0;
  if (threads >= static_cast<double>(cpus.count()) + 0.5) {
    const bool is_alone = threads < static_cast<double>(threads_of(rank)) + 1e-6;
    return is_alone ? Crowding::own_threads : Crowding::other_ranks;
  }
  const double throttled =
      throttled_loss(rank, rank.wall_seconds, static_cast<double>(host.threads));
  return rank.cpu_limit && throttled >= host.loss_of(rank) / 2 ? Crowding::control_group
                                                               : Crowding::other_processes;
}

/// The ranks that can run on the cores of the one that lost most.
struct Rivals {
  std::vector<std::uint64_t> ranks;
  std::uint64_t threads = 0;
  support::CpuSet cpus;

  explicit Rivals(const Crowded& crowded) {
    const support::CpuSet own = cpus_of(*crowded.worst);
    for (const RankProcess& rank : crowded.host->ranks) {
      if ((cpus_of(rank) & own).none()) continue;
      ranks.push_back(rank.rank);
      threads += threads_of(rank);
      cpus |= cpus_of(rank);
    }
  }

  std::string describe(const Host& host) const {
    return name_ranks(ranks, host) + (ranks.size() > 1 ? " have " : " has ") +
           count_of(threads, "thread", "threads") + " on " +
           profile::describe_cpus(support::format_cpus(cpus)) + ".";
  }
};

void explain(Crowding cause, const Crowded& crowded, const Rivals& rivals, Advice& advice) {
  const RankProcess& rank = *crowded.worst;
  const std::string who = name_ranks({rank.rank}, *crowded.host);
  const std::string enough_cores = "Give each rank " + count_of(threads_of(rank), "core", "cores") +
                                   " of its own" + how_to_give_cores(rank, threads_of(rank)) + ".";
  if (cause == Crowding::own_threads) {
    advice.subjects = {"threads share cores"};
    advice.evidence = rivals.describe(*crowded.host);
    advice.action = enough_cores +
                    " Check that OMP_PLACES names as many places. Or use fewer threads, as with " +
                    "OMP_NUM_THREADS=" + std::to_string(rivals.cpus.count()) + ".";
  } else if (cause == Crowding::other_ranks) {
    advice.subjects = {"ranks share cores"};
    advice.evidence = rivals.describe(*crowded.host);
    advice.action = enough_cores +
                    " If the node has too few cores for that, start fewer ranks or threads on it. "
                    "OMP_PROC_BIND puts ranks that the launcher has not bound on the same cores.";
  } else if (cause == Crowding::control_group) {
    advice.subjects = {"a control group's limit"};
    advice.evidence = who + " is in a control group that may use " +
                      support::format_number(*rank.cpu_limit) + " cores, and the node runs " +
                      count_of(crowded.host->threads, "thread", "threads") + ".";
    advice.action =
        "Raise the CPU limit of the container or the job, or start no more threads than it allows.";
  } else {
    advice.subjects = {"other processes"};
    advice.evidence = who + " has " + count_of(threads_of(rank), "thread", "threads") +
                      (rank.cpus ? " on " + profile::describe_cpus(*rank.cpus) : "") +
                      ", which something else uses too.";
    advice.action =
        "Look on that node for other processes, such as another job or the rest of an earlier "
        "one, and for threads of the program's own libraries. Ask for a node of your own, or "
        "move to free cores.";
  }
}

}  // namespace

std::vector<Advice> find_shared_cores(Context& context) {
  std::map<Crowding, Crowded> causes;
  for (const Host& host : context.hosts) {
    std::vector<double> load;
    for (const RankProcess& rank : host.ranks) {
      const double loss = host.loss_of(rank);
      if (loss == 0) continue;
      if (load.empty()) load = load_on(host);
      Crowded& crowded = causes[cause_of(rank, host, load)];
      crowded.ranks.push_back(rank.rank);
      if (loss > crowded.loss) crowded = {&host, &rank, loss, std::move(crowded.ranks)};
    }
  }
  std::vector<Advice> found;
  for (const auto& [cause, crowded] : causes) {
    // The other ranks wait for the one that lost most.
    Advice& advice = found.emplace_back(placement_advice(crowded.loss, context));
    const Rivals rivals(crowded);
    const bool is_own_fault = cause == Crowding::own_threads || cause == Crowding::other_ranks;
    explain(cause, crowded, rivals, advice);
    advice.finding =
        (cause == Crowding::control_group ? "Threads are stopped. " : "Cores are shared. ") +
        advice.evidence;
    advice.evidence +=
        " A thread was ready but had no core for " + support::format_duration(crowded.loss) + ", " +
        support::percent_of(crowded.loss, crowded.worst->wall_seconds, 0) + " of the run." +
        name_all_ranks(crowded.ranks, is_own_fault ? rivals.ranks.size() : 1);
    if (is_own_fault) {
      advice.evidence +=
          " Threads and ranks that spin while they wait for each other can lose far more.";
    } else if (!context.has_all_processes()) {
      advice.evidence += " The ranks that are missing from this profile may have taken the cores.";
    }
  }
  return found;
}

}  // namespace kokkos_overlays::analysis::advice
