// What the whole process has used since it began.
#pragma once

#include <cstdint>
#include <optional>

#include "probes/process/system_files.hpp"

namespace kokkos_overlays::probes {

struct Usage {
  double cpu_seconds = 0;  ///< It includes `system_seconds`.
  double system_seconds = 0;
  std::uint64_t page_faults = 0;
  std::optional<std::uint64_t> resident_bytes;
  std::optional<std::uint64_t> peak_resident_bytes;
  /// Through `read`, `write` and their kin, whether or not the bytes reached a disk.
  std::optional<std::uint64_t> read_bytes;
  std::optional<std::uint64_t> written_bytes;
};

Usage read_usage(const SystemFiles& files);

/// When the process was created, in ticks since the machine's start.
std::optional<std::uint64_t> start_ticks(const SystemFiles& files);
/// The seconds since then, to a hundredth.
std::optional<double> process_age(const SystemFiles& files);

}  // namespace kokkos_overlays::probes
