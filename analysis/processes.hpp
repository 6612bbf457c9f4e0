// The processes of a run, and what they had and got.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "profile/profile.hpp"
#include "support/cpu_set.hpp"

namespace kokkos_overlays::analysis {

/// One for each rank whose profile describes its process, whether `profile` is merged or not.
std::vector<profile::RankProcess> processes_of(const profile::Profile& profile);

/// The file name of the executable, or for Python that of its script.
std::string program_of(const profile::Header& header);

/// The ranks that ran on one machine.
struct Host {
  std::string name;
  std::vector<profile::RankProcess> ranks;
  std::uint64_t threads = 0;
  support::CpuSet cpus;

  /// For how long a host thread of the rank could not run. It is 0 if that is little.
  double loss_of(const profile::RankProcess& rank) const {
    return serious_loss(rank, rank.wall_seconds, static_cast<double>(threads));
  }
};
std::vector<Host> hosts_of(const profile::Profile& profile);

/// `2 ranks × 2 threads on 4 cores`. It is empty unless all ranks tell their threads and cores.
std::optional<std::string> describe_resources(const profile::Profile& profile);
/// The processor time of a host thread, as a share of the wall time.
std::optional<double> core_share(const profile::Profile& profile);
/// The longest that a host thread of any rank could not run, or 0.
double longest_serious_loss(const profile::Profile& profile);

}  // namespace kokkos_overlays::analysis
