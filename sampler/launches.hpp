// Takes a launch that has left the fast path through the pipeline: the policy decides whether it is
// picked, a timer measures it, and the measurement goes to its row. A pick is also forwarded.
#pragma once

#include <memory>
#include <optional>

#include "kokkos_overlays/overlay.hpp"
#include "sampler/device_timers.hpp"
#include "sampler/host_timeline.hpp"
#include "sampler/tool_regions.hpp"

namespace kokkos_overlays::sampler {

class Launches {
 public:
  /// Construct it during Setup.
  Launches(const Plan& plan, const Clock& clock, Budget& budget, const HostTimeline& timeline,
           const ToolRegions& regions, DeviceTimers& timers);

  /// The launch has been counted, and is the current span.
  void begin(const BeginKernel& event, callback_chainer& next, Thread& thread);
  void end(const EndKernel& event, callback_chainer& next, Thread& thread);

  /// A fence of the program's own.
  void note_fence(Thread& thread, std::uint32_t device);
  /// The program waits for the device, or ends.
  void note_synchronization(Thread& thread);
  /// Collects the last records at Finalize.
  void end_tracing(callback_chainer& next, Thread& thread);

  /// Whether an open host kernel has long kept device launches from being picked.
  bool stalled() const { return stall_warning_.done(); }

 private:
  // These return false if the launch is not picked.
  bool try_policy(const BeginKernel& event, callback_chainer& next, Thread& thread, bool may_pick);
  bool try_pick(const BeginKernel& event, callback_chainer& next, Thread& thread, Launch& launch,
                Timer* tracer);
  void put_off(Thread& thread);
  void finish_pick(const EndKernel& event, callback_chainer& next, Thread& thread, OpenPick& pick,
                   double returned);
  void forward_end(const EndKernel& event, callback_chainer& next, const OpenPick& pick) const;

  template <class Event>
  void forward(callback_chainer& next, const Event& event) const {
    timers_.may_fence() ? next(event) : next.unfenced(event);
  }

  const Clock& clock_;
  const HostTimeline& timeline_;
  const ToolRegions& regions_;
  DeviceTimers& timers_;
  std::unique_ptr<Policy> policy_;
  /// The host's timeline times host kernels, so mode `budget` picks them only for a tool.
  bool picks_host_kernels_;
  Once stall_warning_;
};

}  // namespace kokkos_overlays::sampler
