// Looks for the process that wrote a profile.
#pragma once

#include "analysis/status.hpp"

namespace kokkos_overlays::cli {

/// Returns `elsewhere` if the process is of another machine, or if this one does not tell.
/// If the process is here and its clock is off, `written_at` is corrected to this one's.
analysis::Process find_process(profile::Header& rank);

}  // namespace kokkos_overlays::cli
