#include "sampler/device_timers.hpp"

#include <algorithm>
#include <stdexcept>

#include "kokkos_overlays/experimental/chain.hpp"
#include "kokkos_overlays/experimental/fences.hpp"
#include "kokkos_overlays/experimental/locks.hpp"
#include "profile/timelines.hpp"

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
  if (plan_.fence &&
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

Timer& DeviceTimers::timer_for(std::uint32_t device) {
  if (experimental::is_synchronous_id(device)) return host_timer_;
  if (!other_device_.load(std::memory_order_relaxed)) other_device_ = true;
  if (plan_.fence && experimental::has_fence_action()) return fence_timer_;
  return host_timer_;
}

void DeviceTimers::describe(profile::Header& header) const {
  const bool traced = tracer() != nullptr;
  header.timer = !traced         ? profile::fence_timer
                 : other_device_ ? profile::mixed_timers
                                 : profile::cupti_timer;
  // The key says whether device kernels have their own times, and not those of their launches.
  header.fenced =
      header.timer == profile::cupti_timer || (plan_.fence && experimental::has_fence_action());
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
