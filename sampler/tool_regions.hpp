// What the tool behind the sampler sees of regions and copies: the setting REGIONS.
#pragma once

#include <cstdint>

#include "kokkos_overlays/overlay.hpp"
#include "sampler/host_timeline.hpp"

namespace kokkos_overlays::sampler {

class ToolRegions {
 public:
  /// Construct it during Setup.
  ToolRegions(const Plan& plan, const Clock& clock, const HostTimeline& timeline);

  /// Whether the tool gets every region, so that none can take the fast path.
  bool forwards_all() const { return forwards_all_; }
  /// Whether the tool has been sent the innermost open region, with REGIONS=long.
  static bool has_innermost(const Thread& thread) {
    const std::uint64_t level = thread.tables.tree.region_depth() - 1;
    return level < SpanTree::deepest_path && (thread.forwarded_regions >> level & 1U) != 0;
  }

  /// With REGIONS=fenced, fences before a region's or a copy's begin or end.
  void fence_before(experimental::Callback callback, callback_chainer& next, Thread& thread) {
    if ((fenced_ & experimental::set_of(callback)) != 0) fence(next, thread);
  }

  /// The region is already on the thread's stack. `is_long` is what the host's timeline says of it.
  void push(const PushRegion& event, callback_chainer& next, Thread& thread, bool is_long) {
    if (forwards_all_) {
      forward(event, next, thread);
    } else if (is_long && forwards_long_) {
      push_long(next, thread);
    }
  }
  /// The region has left the stack. `was_sent` is what `has_innermost` said before that.
  void pop(callback_chainer& next, Thread& thread, bool was_sent) {
    if (was_sent)
      thread.forwarded_regions &= ~(std::uint64_t{1} << thread.tables.tree.region_depth());
    if (forwards_all_ || was_sent) forward(PopRegion{}, next, thread);
  }

  /// Whether picks get their regions from the next two functions.
  bool surrounds_picks() const { return surrounds_picks_; }
  /// Sends the open regions that the tool does not have.
  static void push_for_pick(callback_chainer& next, Thread& thread, OpenPick& pick);
  static void pop_after_pick(callback_chainer& next, const OpenPick& pick);

 private:
  template <class Event>
  void forward(const Event& event, callback_chainer& next, Thread& thread) {
    const CostMeter::Piece piece(thread.tool_region_cost, clock_);
    next.unfenced(event);
  }

  void fence(callback_chainer& next, Thread& thread);
  void push_long(callback_chainer& next, Thread& thread);

  bool forwards_all_;
  bool forwards_long_;
  bool surrounds_picks_;
  experimental::CallbackSet fenced_;
  const Clock& clock_;
  const HostTimeline& timeline_;
};

}  // namespace kokkos_overlays::sampler
