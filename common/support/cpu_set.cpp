#include "support/cpu_set.hpp"

#include "support/text.hpp"

namespace kokkos_overlays::support {

CpuSet parse_cpus(std::string_view text) {
  CpuSet cpus;
  for (const std::string_view range : split(trim(text), ',')) {
    const std::vector<std::string_view> ends = split(range, '-');
    const std::optional<std::uint64_t> first = parse_whole(ends.front());
    const std::optional<std::uint64_t> last = parse_whole(ends.back());
    if (ends.size() > 2 || !first || !last || *first > *last || *last >= cpus.size()) return {};
    cpus |= ~CpuSet() >> (cpus.size() - 1 - (*last - *first)) << *first;
  }
  return cpus;
}

std::string format_cpus(const CpuSet& cpus) {
  std::vector<std::string> ranges;
  for (std::size_t cpu = 0; cpu < cpus.size(); ++cpu) {
    if (!cpus[cpu]) continue;
    const std::size_t first = cpu;
    while (cpu + 1 < cpus.size() && cpus[cpu + 1]) ++cpu;
    ranges.push_back(std::to_string(first) + (cpu > first ? "-" + std::to_string(cpu) : ""));
  }
  return join(ranges, ",");
}

}  // namespace kokkos_overlays::support
