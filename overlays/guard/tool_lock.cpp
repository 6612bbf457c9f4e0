#include "overlays/guard/tool_lock.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include "kokkos_overlays/experimental/fences.hpp"

namespace kokkos_overlays::guard {

/// The wait is the sum of the sleeps and not a difference of clock readings, so that a suspended
/// job does not use it up.
bool ToolMutex::wait() {
  using namespace std::chrono_literals;
  constexpr int yields_before_sleeping = 100;
  std::uint32_t holder = 0;
  std::chrono::microseconds waited{0};
  for (int yields = 0;;) {
    const std::uint32_t state = state_.load(std::memory_order_relaxed);
    if (state % 2 == 0) {
      if (try_lock()) return true;
    } else if (state == given_up_on_) {
      return false;
    } else if (state != holder) {
      holder = state;
      waited = 0us;
    } else if (yields < yields_before_sleeping) {
      ++yields;
      std::this_thread::yield();
    } else {
      const auto pause = std::clamp<std::chrono::microseconds>(waited / 8, 20us, 10ms);
      std::this_thread::sleep_for(pause);
      waited += pause;
      // With no sign of a deadlock, the call may be in the fence for a long device kernel.
      if (waited >= 60s || (waited >= 2s && (hurried_ || experimental::host_kernel_open()))) {
        given_up_on_ = holder;
      }
    }
  }
}

}  // namespace kokkos_overlays::guard
