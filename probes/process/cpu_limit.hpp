// The limit that a control group, such as a container's, sets on the processor time.
#pragma once

#include <optional>
#include <string>

#include "probes/process/system_files.hpp"

namespace kokkos_overlays::probes {

struct CpuLimit {
  double cores = 0;
  std::string folder;  ///< That of the group.

  /// For how long the group has been stopped, summed over its processors.
  std::optional<double> throttled_seconds(const SystemFiles& files) const;
};

/// The lowest limit of the process's group and of those above it, in either version of cgroups.
std::optional<CpuLimit> find_cpu_limit(const SystemFiles& files);

}  // namespace kokkos_overlays::probes
