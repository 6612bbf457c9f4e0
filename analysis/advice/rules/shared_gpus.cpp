// placement: ranks on one GPU, while they can see another that no rank uses.
#include <algorithm>
#include <map>
#include <set>

#include "analysis/advice/placement.hpp"
#include "analysis/advice/rules.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::analysis::advice {
namespace {

struct SharedGpu {
  std::string gpu;
  std::vector<std::uint64_t> ranks;
  std::vector<std::string> unused;
};

std::vector<SharedGpu> shared_gpus_of(const Host& host) {
  std::map<std::string, std::vector<const profile::RankProcess*>> users;
  for (const profile::RankProcess& rank : host.ranks) {
    if (!rank.devices) continue;
    // Its names may stand for any GPU of the node.
    if (!rank.visible_devices) return {};
    for (const std::string& gpu : *rank.devices) users[gpu].push_back(&rank);
  }
  std::vector<SharedGpu> shared;
  for (const auto& [gpu, ranks] : users) {
    SharedGpu one{gpu, {}, {}};
    std::set<std::string> unused;
    for (const profile::RankProcess* rank : ranks) {
      one.ranks.push_back(rank->rank);
      for (const std::string& other : *rank->visible_devices) {
        if (users.count(other) == 0) unused.insert(other);
      }
    }
    one.unused.assign(unused.begin(), unused.end());
    if (ranks.size() > 1 && !unused.empty()) shared.push_back(std::move(one));
  }
  return shared;
}

}  // namespace

std::vector<Advice> find_shared_gpus(Context& context) {
  if (!context.has_all_processes()) return {};
  std::vector<Advice> found;
  std::vector<std::uint64_t> ranks;
  std::size_t named = 0;
  for (const Host& host : context.hosts) {
    for (const SharedGpu& shared : shared_gpus_of(host)) {
      ranks.insert(ranks.end(), shared.ranks.begin(), shared.ranks.end());
      if (!found.empty()) continue;
      named = shared.ranks.size();
      // A kernel's time includes its wait for the kernels of the other ranks.
      const double on_device =
          std::min(context.run.device.kernels().seconds().value_or(0), context.run.wall_seconds) /
          static_cast<double>(context.run.ranks);
      const auto gpus =
          static_cast<double>(std::min(shared.ranks.size(), 1 + shared.unused.size()));
      Advice& advice = found.emplace_back(placement_advice(on_device * (1 - 1 / gpus), context));
      advice.subjects = {"ranks share a GPU"};
      advice.finding = "Ranks share a GPU, while another stands idle.";
      advice.is_upper_bound = true;
      advice.listed_because = "a GPU stands idle";
      advice.evidence = name_ranks(shared.ranks, host) + " all use GPU " +
                        support::shorten(shared.gpu) + ". They can also see GPU " +
                        support::shorten(support::join(shared.unused, ", ")) +
                        ", which no rank uses.";
      advice.action =
          "Remove any --kokkos-device-id, KOKKOS_DEVICE_ID or device id in the program, and pass "
          "--kokkos-map-device-id-by=mpi_rank, so that Kokkos gives each rank of a node the next "
          "GPU.";
      const support::Launcher* launcher = launcher_of(host.ranks.front());
      if (launcher != nullptr && !launcher->for_gpu.empty())
        advice.action += " Or let the launcher do it: " + std::string(launcher->for_gpu) + ".";
    }
  }
  if (!found.empty()) found.front().evidence += name_all_ranks(ranks, named);
  return found;
}

}  // namespace kokkos_overlays::analysis::advice
