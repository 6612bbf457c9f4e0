#include "sampler/thread.hpp"

#include <atomic>
#include <utility>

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
  // Its first span must leave the fast path, for the thread to be counted.
  if (std::exchange(tables.is_counted, false)) tables.open.alert_for(1);
}

}  // namespace kokkos_overlays::sampler
