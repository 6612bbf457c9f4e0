// Chooses the timer for each pick, and falls back from CUPTI to fences.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <string>

#include "kokkos_overlays/messages.hpp"
#include "profile/profile.hpp"
#include "sampler/policy/plan.hpp"
#include "sampler/tables/snapshot.hpp"
#include "sampler/timers/trace_timer.hpp"

namespace kokkos_overlays::sampler {

class DeviceTimers {
 public:
  DeviceTimers(const Plan& plan, const Clock& clock) : plan_(plan), clock_(clock) {}

  /// The tracing timer, if it is the one for this launch. The first CUDA launch starts it, so a
  /// program without one never loads CUPTI, and the tools behind have by then said what they need.
  /// It is empty during a stream capture before that, which loading CUPTI could break.
  std::optional<TraceTimer*> tracer_for(std::uint32_t device);
  /// Call it before each pick, since a program may load a library at any time.
  void look_for_peer_library();
  bool may_fence() const {
    return plan_.fence && !has_peer_library_.load(std::memory_order_acquire);
  }
  /// The timer for a launch that is not traced.
  Timer& timer_for(std::uint32_t device);
  /// The tracing timer, if it was ever started.
  TraceTimer* tracer() const { return started_.load(std::memory_order_acquire); }
  double take_hidden_cost() const { return tracer() != nullptr ? tracer()->take_hidden_cost() : 0; }

  /// Sets the keys on how kernels were timed, and adds what starting CUPTI took to the cost.
  void describe(profile::Header& header) const;
  /// Sets the keys on how busy the device was.
  void describe_device(const Snapshot& snapshot, profile::Header& header) const;

 private:
  void start();
  void fall_back(const std::string& cause);

  const Plan& plan_;
  const Clock& clock_;
  HostTimer host_timer_;
  FenceTimer fence_timer_{clock_};

  std::mutex start_mutex_;
  std::atomic<bool> tried_{false};
  std::optional<TraceTimer> trace_timer_;
  std::atomic<TraceTimer*> started_{nullptr};
  experimental::Relaxed<double> start_seconds_;
  std::atomic<bool> other_device_{false};  ///< A device launch was picked that is not traced.
  experimental::Relaxed<std::uint64_t> searched_loads_;
  std::atomic<bool> has_peer_library_{false};
  std::string peer_library_;  ///< It is written once, before the flag.
  Once found_peer_library_;
  Once warning_;
  Once detached_;
};

}  // namespace kokkos_overlays::sampler
