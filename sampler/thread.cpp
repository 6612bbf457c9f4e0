#include "sampler/thread.hpp"

#include <atomic>

namespace kokkos_overlays::sampler {

void Thread::adopt() {
  static std::atomic<std::uint64_t> threads{0};
  ThreadPicks fresh;
  fresh.number = threads++;
  fresh.cost = picks.cost;
  picks = fresh;
  launches_put_off = 0;
  forwarded_regions = 0;
  tables.tree.abandon_all();
}

}  // namespace kokkos_overlays::sampler
