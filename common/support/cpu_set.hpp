// Sets of processors, and Linux's way to write one: `0-3,8`.
#pragma once

#include <bitset>
#include <string>
#include <string_view>

namespace kokkos_overlays::support {

/// Linux can be built for so many.
using CpuSet = std::bitset<8192>;

/// The set is empty if the text is no such list.
CpuSet parse_cpus(std::string_view text);
std::string format_cpus(const CpuSet& cpus);

}  // namespace kokkos_overlays::support
