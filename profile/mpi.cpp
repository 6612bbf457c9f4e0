#include "profile/mpi.hpp"

#include <algorithm>

namespace kokkos_overlays::profile {

void merge_sizes(std::vector<SizeClass>& kept, const std::vector<SizeClass>& other) {
  for (const SizeClass& size : other) {
    const auto place = std::find_if(kept.begin(), kept.end(), [&](const SizeClass& known) {
      return known.most_bytes >= size.most_bytes;
    });
    if (place != kept.end() && place->most_bytes == size.most_bytes) {
      merge_columns(*place, size);
    } else {
      kept.insert(place, size);
    }
  }
}

}  // namespace kokkos_overlays::profile
