// Sums the profiles of one run's ranks into one profile.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "analysis/folding.hpp"
#include "profile/profile.hpp"

namespace kokkos_overlays::analysis {

using Loader = std::function<profile::Profile(std::size_t index)>;

/// Merges the profiles that `load` returns, which messages call by `names`. A part may itself be a
/// merged profile. In the result, no two rows have the same keys, and the longest come first.
///
/// Only one part is in memory at a time. All are loaded a second time if a part has folded names
/// that the earlier parts have not. Throws std::runtime_error, with the part's name and the cause,
/// if a part cannot be loaded or cannot be of the same run as the others.
profile::Profile merge(const std::vector<std::string>& names, const Loader& load);

/// The profile with each of the given families of names summed under its pattern.
profile::Profile fold(profile::Profile profile, const FoldedNames& folded);

}  // namespace kokkos_overlays::analysis
