#include "probes/cpu/histogram.hpp"

#include <algorithm>
#include <vector>

namespace kokkos_overlays::probes::cpu {

void Histogram::thin() {
  std::vector<std::uint64_t> sizes;
  sizes.reserve(counts_.size());
  for (const auto& entry : counts_) sizes.push_back(entry.second);
  const auto quartile = sizes.begin() + static_cast<std::ptrdiff_t>(sizes.size() * 3 / 4);
  std::nth_element(sizes.begin(), quartile, sizes.end());

  auto single = counts_.end();
  for (auto next = counts_.begin(); next != counts_.end();) {
    auto entry = next++;
    if (entry->second > *quartile) continue;
    if (single == counts_.end() || single->first.first != entry->first.first) {
      single = entry;
      continue;
    }
    const std::uint64_t sum = single->second + entry->second;
    if (random_() % sum < single->second) std::swap(single, entry);
    entry->second = sum;
    counts_.erase(std::exchange(single, counts_.end()));
  }
  room_ = std::max(room_, counts_.size() * 5 / 4);
}

}  // namespace kokkos_overlays::probes::cpu
