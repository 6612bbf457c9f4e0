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

/// The ranks of one host that have the same affinity.
struct Team {
  support::CpuSet cpus;
  std::size_t cores = 0;
  std::uint64_t threads = 0;
  std::vector<const RankProcess*> ranks;
};

/// One cause. It describes the rank that lost most.
struct Crowded {
  const Host* host = nullptr;
  const RankProcess* worst = nullptr;
  double loss = 0;
  Team rivals;                       ///< All that can run on its cores.
  std::vector<std::uint64_t> ranks;  ///< All that lost time to this cause.
};

std::map<std::string, Team> teams_of(const Host& host) {
  std::map<std::string, Team> teams;
  for (const RankProcess& rank : host.ranks) {
    Team& team = teams[rank.cpus.value_or("")];
    if (team.ranks.empty()) team.cpus = support::parse_cpus(rank.cpus.value_or(""));
    team.cores = team.cpus.count();
    team.threads += threads_of(rank);
    team.ranks.push_back(&rank);
  }
  return teams;
}

/// The teams that overlap `own`, if they put more threads on its cores than it has cores.
std::optional<Team> rivals_of(const Team& own, const std::map<std::string, Team>& teams) {
  Team rivals;
  double load = 0;
  for (const auto& [cpus, team] : teams) {
    const std::size_t shared = (team.cpus & own.cpus).count();
    if (shared == 0) continue;
    load += static_cast<double>(team.threads) * static_cast<double>(shared) /
            static_cast<double>(team.cores);
    rivals.cpus |= team.cpus;
    rivals.threads += team.threads;
    rivals.ranks.insert(rivals.ranks.end(), team.ranks.begin(), team.ranks.end());
  }
  rivals.cores = rivals.cpus.count();
  return load >= static_cast<double>(own.cores) + 0.5 ? std::optional(rivals) : std::nullopt;
}

Crowding cause_of(const RankProcess& rank, const Host& host, const std::optional<Team>& rivals) {
  if (rivals) return rivals->ranks.size() > 1 ? Crowding::other_ranks : Crowding::own_threads;
  const double throttled = rank.throttled_seconds.value_or(0) / static_cast<double>(host.threads);
  return rank.cpu_limit && throttled >= host.loss_of(rank) / 2 ? Crowding::control_group
                                                               : Crowding::other_processes;
}

std::string name_rivals(const Crowded& crowded) {
  std::vector<std::uint64_t> ranks;
  ranks.reserve(crowded.rivals.ranks.size());
  for (const RankProcess* rank : crowded.rivals.ranks) ranks.push_back(rank->rank);
  return name_ranks(ranks, *crowded.host) + (ranks.size() > 1 ? " have " : " has ") +
         count_of(crowded.rivals.threads, "thread", "threads") + " on " +
         profile::describe_cpus(support::format_cpus(crowded.rivals.cpus)) + ".";
}

void explain(Crowding cause, const Crowded& crowded, Advice& advice) {
  const RankProcess& rank = *crowded.worst;
  const std::string who = name_ranks({rank.rank}, *crowded.host);
  const std::string enough_cores = "Give each rank " + count_of(threads_of(rank), "core", "cores") +
                                   " of its own" + how_to_give_cores(rank, threads_of(rank)) + ".";
  if (cause == Crowding::own_threads) {
    advice.subjects = {"threads share cores"};
    advice.evidence = name_rivals(crowded);
    advice.action = enough_cores +
                    " Check that OMP_PLACES names as many places. Or use fewer threads, as with " +
                    "OMP_NUM_THREADS=" + std::to_string(crowded.rivals.cores) + ".";
  } else if (cause == Crowding::other_ranks) {
    advice.subjects = {"ranks share cores"};
    advice.evidence = name_rivals(crowded);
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
    const std::map<std::string, Team> teams = teams_of(host);
    for (const auto& [cpus, team] : teams) {
      const auto has_lost = [&](const RankProcess* rank) { return host.loss_of(*rank) > 0; };
      if (std::none_of(team.ranks.begin(), team.ranks.end(), has_lost)) continue;
      const std::optional<Team> rivals = rivals_of(team, teams);
      for (const RankProcess* rank : team.ranks) {
        if (!has_lost(rank)) continue;
        Crowded& crowded = causes[cause_of(*rank, host, rivals)];
        crowded.ranks.push_back(rank->rank);
        if (host.loss_of(*rank) <= crowded.loss) continue;
        crowded = {&host, rank, host.loss_of(*rank), rivals.value_or(Team()),
                   std::move(crowded.ranks)};
      }
    }
  }
  std::vector<Advice> found;
  for (const auto& [cause, crowded] : causes) {
    // The other ranks wait for the one that lost most.
    Advice& advice = found.emplace_back(placement_advice(crowded.loss, context));
    explain(cause, crowded, advice);
    advice.evidence += " A thread was ready but had no core for " +
                       support::format_duration(crowded.loss) + ", " +
                       support::percent_of(crowded.loss, crowded.worst->wall_seconds, 0) +
                       " of the run." + name_all_ranks(crowded.ranks, crowded.rivals.ranks.size());
    if (cause == Crowding::own_threads || cause == Crowding::other_ranks)
      advice.evidence +=
          " Threads and ranks that spin while they wait for each other can lose far more.";
  }
  return found;
}

}  // namespace kokkos_overlays::analysis::advice
