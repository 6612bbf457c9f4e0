// The coverage check.
#pragma once

#include "kokkos_overlays/checks.hpp"
#include "sampler/policy/plan.hpp"
#include "sampler/tables/snapshot.hpp"

namespace kokkos_overlays::sampler {

/// Names the kernels that ran but have no usable pick, and what would give them one. `stalled` says
/// that an open host kernel has kept device launches from being picked.
void check_coverage(const Snapshot& snapshot, Mode mode, bool stalled, CheckLevel level);

}  // namespace kokkos_overlays::sampler
