#include "probes/mpi/call.hpp"

#include <numeric>

namespace kokkos_overlays::probes::mpi {
namespace {

template <class Count>
std::int64_t sum_of_counts(Word array, int size) {
  const auto* counts = reinterpret_cast<const Count*>(array);
  return std::accumulate(counts, counts + size, std::int64_t{0});
}

}  // namespace

std::int64_t Call::elements_for_all_ranks(std::int8_t place) const {
  const Word communicator = arguments[function.communicator];
  int is_inter = 1;
  int ranks = 0;
  target.queries->comm_test_inter(communicator, &is_inter);
  if (is_inter != 0 || target.queries->comm_size(communicator, &ranks) != 0) return -1;
  if (function.signature[function.count] == 'a') return count_at(place) * ranks;
  return target.has_large_counts ? sum_of_counts<std::int64_t>(arguments[place], ranks)
                                 : sum_of_counts<int>(arguments[place], ranks);
}

}  // namespace kokkos_overlays::probes::mpi
