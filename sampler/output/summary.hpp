// What the sampler prints at the end.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "profile/profile.hpp"
#include "sampler/policy/plan.hpp"
#include "sampler/tables/snapshot.hpp"

namespace kokkos_overlays::sampler {

/// What passed to the tool behind the sampler.
struct ToolShare {
  std::uint64_t launches = 0;
  bool filtered_again = false;
  bool hides_small_rows = false;  ///< It is space-time-stack, with its default threshold.
  double region_seconds = 0;      ///< An estimate of what its regions cost.
};

/// "mode nth, rate 101".
std::string describe(const Plan& plan);

/// `written` is the profile's path, or empty.
std::string summarize(const profile::Header& header, const Snapshot& snapshot, const Plan& plan,
                      const std::optional<ToolShare>& tool, const std::string& written);

}  // namespace kokkos_overlays::sampler
