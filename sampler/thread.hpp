// The sampler's state for one thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "sampler/policy/policy.hpp"
#include "sampler/tables/tables.hpp"
#include "sampler/timers/cost_meter.hpp"
#include "sampler/timers/timer.hpp"

namespace kokkos_overlays::sampler {

/// A pick between its begin and its end.
struct OpenPick {
  std::uint64_t id = 0;
  PickedKernel* kernel = nullptr;
  std::uint64_t launch = 0;  ///< Its number among the kernel's launches.
  Pick pick;
  Timer* timer = nullptr;
  Timing timing;
  double worked = 0;
  std::size_t regions_shown = 0;   ///< How many regions the tool has open during the pick.
  std::size_t regions_pushed = 0;  ///< How many of those were pushed for it.
};

struct Thread {
  ThreadPicks picks;
  /// With REGIONS=long, a bit for each level of the open regions that the tool has been sent.
  std::uint64_t forwarded_regions = 0;
  ThreadTables tables;

  std::uint64_t launches_put_off = 0;
  experimental::Relaxed<std::uint64_t> forwarded_launches;
  std::vector<OpenPick> open_picks;  ///< The tree's mutex guards it.
  /// It stands in for the kernels that no policy picks.
  KernelPicks never_picked{{never, 1, never}};

  CostMeter
      cost;  ///< What the events that leave the fast path take, apart from picks and the tool.
  CostMeter tool_region_cost;

  /// A new thread takes over the tables of one that has ended.
  void adopt();
};

}  // namespace kokkos_overlays::sampler
