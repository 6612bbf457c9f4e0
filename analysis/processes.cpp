#include "analysis/processes.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/ranks.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::analysis {

std::vector<profile::RankProcess> processes_of(const profile::Profile& profile) {
  if (profile.merged_ranks || !profile.process) return profile.processes;
  return {
      {*profile.process, profile.rank, profile.host, profile.wall_seconds, profile.mpi_seconds}};
}

std::string program_of(const profile::Header& header) {
  if (header.command.empty()) return "";
  auto word = header.command.begin();
  if (support::starts_with(support::file_name_of(*word), "python")) {
    const auto script = std::find_if(word + 1, header.command.end(), [](const std::string& text) {
      return support::ends_with(text, ".py");
    });
    if (script != header.command.end()) word = script;
  }
  return std::string(support::file_name_of(*word));
}

std::vector<Host> hosts_of(const profile::Profile& profile) {
  std::vector<Host> hosts;
  std::map<std::string, std::size_t> index;
  for (profile::RankProcess& rank : processes_of(profile)) {
    const auto [found, is_new] = index.try_emplace(rank.host, hosts.size());
    if (is_new) hosts.emplace_back().name = rank.host;
    Host& host = hosts[found->second];
    host.threads += threads_of(rank);
    host.cpus |= cpus_of(rank);
    host.ranks.push_back(std::move(rank));
  }
  return hosts;
}

std::optional<std::string> describe_resources(const profile::Profile& profile) {
  const std::vector<Host> hosts = hosts_of(profile);
  std::set<std::uint64_t> threads;
  std::size_t ranks = 0;
  std::size_t cores = 0;
  for (const Host& host : hosts) {
    cores += host.cpus.count();
    for (const profile::RankProcess& rank : host.ranks) {
      ranks += rank.host_threads && rank.cpus ? 1 : 0;
      threads.insert(threads_of(rank));
    }
  }
  if (ranks != ranks_of(profile).size()) return std::nullopt;
  return support::count_of(ranks, "rank", "ranks") + " × " +
         (threads.size() > 1 ? std::to_string(*threads.begin()) + " to " : "") +
         support::count_of(*threads.rbegin(), "thread", "threads") + " on " +
         support::count_of(cores, "core", "cores") +
         (hosts.size() > 1 ? " of " + std::to_string(hosts.size()) + " nodes" : "");
}

std::optional<double> core_share(const profile::Profile& profile) {
  if (!profile.process || !profile.process->cpu_seconds) return std::nullopt;
  double available = 0;
  for (const profile::RankProcess& rank : processes_of(profile))
    available += rank.wall_seconds * static_cast<double>(threads_of(rank));
  return available > 0 ? std::optional(*profile.process->cpu_seconds / available) : std::nullopt;
}

double longest_serious_loss(const profile::Profile& profile) {
  double lost = 0;
  for (const Host& host : hosts_of(profile)) {
    for (const profile::RankProcess& rank : host.ranks) lost = std::max(lost, host.loss_of(rank));
  }
  return lost;
}

}  // namespace kokkos_overlays::analysis
