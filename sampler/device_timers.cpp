#include "sampler/device_timers.hpp"

#include <algorithm>
#include <stdexcept>

#include "kokkos_overlays/experimental/chain.hpp"
#include "kokkos_overlays/experimental/fences.hpp"
#include "kokkos_overlays/experimental/locks.hpp"
#include "profile/timelines.hpp"
#include "support/loaded_library.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::sampler {

std::optional<TraceTimer*> DeviceTimers::tracer_for(std::uint32_t device) {
  if (plan_.timer != TimerKind::cupti || experimental::is_synchronous_id(device)) return nullptr;
  if (const auto backend = experimental::backend_of(device);
      backend != experimental::cuda_backend) {
    if (!warning_.done()) {
      fall_back("CUPTI does not trace " + std::string(experimental::backend_name(backend)));
    }
    return nullptr;
  }
  if (!tried_.load(std::memory_order_acquire)) {
    if (experimental::stream_capture_under_way()) return std::nullopt;
    start();
  }
  TraceTimer* timer = tracer();
  if (timer == nullptr || timer->failure() == nullptr) return timer;
  if (detached_.first()) {
    fall_back(*timer->failure());
    timer->conclude();
  }
  return nullptr;
}

void DeviceTimers::start() {
  const experimental::Lock lock(start_mutex_);
  if (tried_) return;
  const double before = clock_.now();
  look_for_peer_library();
  if (may_fence() &&
      (experimental::traits_behind() & experimental::Traits::fences_every_launch) != 0) {
    fall_back("a tool behind the sampler requires fences");
  } else {
    try {
      TraceTimer& timer = trace_timer_.emplace(clock_, open_cupti);
      if (timer.failure() != nullptr) {
        timer.conclude();
        throw std::runtime_error(*timer.failure());
      }
      started_.store(&timer, std::memory_order_release);
    } catch (const std::runtime_error& error) {
      fall_back(error.what());
    }
  }
  start_seconds_ = clock_.now() - before;
  tried_.store(true, std::memory_order_release);
}

void DeviceTimers::fall_back(const std::string& cause) {
  if (!warning_.first()) return;
  warn("KOKKOS_TOOLS_SAMPLER_TIMER=cupti cannot be used: " + cause +
       ". The run goes on with TIMER=fence.");
}

/// Their kernels wait on the device for other ranks. A global fence then waits for the other rank,
/// which may need the very kernel that the fence holds back.
void DeviceTimers::look_for_peer_library() {
  if (!plan_.fences_cautiously || !may_fence()) return;
  const std::uint64_t loads = support::count_of_loads();
  if (loads == searched_loads_) return;
  const std::string path = support::loaded_library(
      {"libnccl", "librccl", "libccl.", "libnvshmem", "nvshmem_", "librocshmem", "libishmem"});
  if (path.empty()) searched_loads_ = loads;
  if (path.empty() || !found_peer_library_.first()) return;
  peer_library_ = support::file_name_of(path);
  has_peer_library_.store(true, std::memory_order_release);
}

Timer& DeviceTimers::timer_for(std::uint32_t device) {
  if (experimental::is_synchronous_id(device)) return host_timer_;
  if (!other_device_.load(std::memory_order_relaxed)) other_device_ = true;
  if (may_fence() && experimental::has_fence_action()) return fence_timer_;
  return host_timer_;
}

void DeviceTimers::describe(profile::Header& header) const {
  const bool traced = tracer() != nullptr;
  header.timer = !traced         ? profile::fence_timer
                 : other_device_ ? profile::mixed_timers
                                 : profile::cupti_timer;
  // The key says whether device kernels have their own times, and not those of their launches.
  const bool held_back = plan_.fence && !may_fence() && other_device_;
  header.fenced = header.timer == profile::cupti_timer ||
                  (plan_.fence && !held_back && experimental::has_fence_action());
  if (held_back) header.unfenced_for = peer_library_;
  header.cost_seconds += start_seconds_;
}

void DeviceTimers::describe_device(const Snapshot& snapshot, profile::Header& header) const {
  if (header.timer != profile::cupti_timer) return;
  profile::DeviceTimeline device;
  snapshot.for_each<profile::Row>([&](const profile::Row& row) { device.add(row); });
  const std::optional<double> seconds = device.kernels().seconds();
  if (!seconds) return;
  const Concurrency concurrency = tracer()->concurrency();
  header.device_busy_seconds = std::min(*seconds * concurrency.busy_share, header.wall_seconds);
  header.device_streams = concurrency.streams;
}

}  // namespace kokkos_overlays::sampler
