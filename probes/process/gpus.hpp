// Which GPUs of the node the process can see. No driver is asked, since that would start it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "probes/process/system_files.hpp"

namespace kokkos_overlays::probes {

/// Their names on the node, in the order of the back end's numbers. It is empty if they are
/// unknown.
std::vector<std::string> visible_gpus(std::string_view backend, const SystemFiles& files);

/// Whether the scheduler gives each rank its own GPUs, and may number them from 0 for each.
bool gpus_are_renumbered();

}  // namespace kokkos_overlays::probes
