// What a profile says about its ranks, whether it is merged or of one rank.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "profile/profile.hpp"

namespace kokkos_overlays::analysis {

/// The ranks that are in the profile, rising.
std::vector<std::uint64_t> ranks_of(const profile::Header& header);
/// The wall time summed over the ranks, which is what the times in the tables are parts of.
double summed_wall_seconds(const profile::Header& header);
/// The breakdown summed over the ranks. It is empty if the profile covers only kernels.
std::optional<profile::Breakdown> summed_breakdown(const profile::Header& header);

/// Rising ranks as `0-3, 7`. A long list is cut short.
std::string describe_ranks(const std::vector<std::uint64_t>& ranks);
/// The ranks that are known to be missing, in the same form, or nothing.
std::string describe_missing_ranks(const profile::Header& header);

}  // namespace kokkos_overlays::analysis
