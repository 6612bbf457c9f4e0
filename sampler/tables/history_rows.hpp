// Turns the sampler's history into the rows of a profile.
#pragma once

#include <functional>

#include "profile/profile.hpp"
#include "sampler/tables/row_index.hpp"

namespace kokkos_overlays::sampler {

/// Each row lists the longest kernels and regions of its window, and also those of the whole run,
/// so that a reader can follow those from window to window.
void visit_rows(const History::Contents& history, const RowIndex& index, bool measures_mpi,
                const std::function<void(const profile::Window&)>& visitor);

}  // namespace kokkos_overlays::sampler
