#include "tests/support/simulated_device.hpp"

#include <algorithm>
#include <ctime>

namespace ko_test {

double now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

void spin_until(double time) {
  while (now() < time) {
  }
}

void SimulatedDevice::launch(double kernel_seconds) {
  double& slot = finishes_[launches_++ % queue_depth];
  const double queued = std::max(now(), slot) + launch_latency;
  wait_until_(queued);
  slot = busy_until_ = std::max(busy_until_, queued) + kernel_seconds;
}

void SimulatedDevice::fence() const {
  wait_until_(std::max(now() + idle_fence_latency,
                       busy_until_ + (launch_and_fence_latency - launch_latency)));
}

}  // namespace ko_test
