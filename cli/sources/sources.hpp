// Turns a profile's addresses into files and lines.
#pragma once

#include "profile/profile.hpp"

namespace kokkos_overlays::cli {

/// Sets each `source` that the modules' files give, and `sources_missed`. It keeps those that the
/// profile has. Samples without a name get one if a separate debug file has it.
void find_sources(profile::Profile& profile);

}  // namespace kokkos_overlays::cli
