#include "sampler/tables/trend.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "profile/process.hpp"

namespace kokkos_overlays::sampler {

void Trend::make_room(double now) {
  for (; now >= cell_seconds_ * static_cast<double>(peaks_.size()); cell_seconds_ *= 2) {
    for (std::size_t i = 1; i < peaks_.size(); ++i)
      peaks_[i / 2] = std::max(peaks_[i / 2], std::exchange(peaks_[i], 0));
  }
}

void Trend::note(double now, std::uint64_t bytes) {
  make_room(now);
  peaks_[static_cast<std::size_t>(std::max(0.0, now) / cell_seconds_)] = bytes;
}

std::optional<double> Trend::growth(double now) const {
  Trend whole = *this;
  whole.make_room(now);
  std::vector<profile::Level> levels;
  std::uint64_t peak = 0;
  for (const std::uint64_t in_cell : whole.peaks_) {
    const double end = whole.cell_seconds_ * static_cast<double>(levels.size() + 1);
    if (end > now) break;
    peak = std::max(peak, in_cell);
    levels.push_back({end, static_cast<double>(peak)});
  }
  return profile::steady_growth(levels);
}

}  // namespace kokkos_overlays::sampler
