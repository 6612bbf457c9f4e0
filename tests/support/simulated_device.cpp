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

void SimulatedDevice::launch(double seconds, std::size_t stream, Work work) {
  if (tap_ != nullptr) tap_->enter(work);
  if (stream >= streams_.size()) streams_.resize(stream + 1);
  Stream& chosen = streams_[stream];
  double& slot = chosen.finishes[chosen.launches++ % queue_depth];
  const double queued = std::max(now(), slot) + launch_latency;
  wait_until_(queued);
  const double start = std::max(chosen.busy_until, queued);
  slot = chosen.busy_until = start + seconds;
  if (tap_ != nullptr) tap_->leave(work, stream, start, chosen.busy_until);
}

void SimulatedDevice::fence_stream(std::size_t stream) const {
  wait_for(stream < streams_.size() ? streams_[stream].busy_until : 0);
}

void SimulatedDevice::wait_for_launch(std::size_t back) const {
  if (streams_.empty() || streams_[0].launches < back) return;
  const double finish = streams_[0].finishes[(streams_[0].launches - back) % queue_depth];
  if (finish > now()) wait_for(finish);
}

double SimulatedDevice::busy_until() const {
  double latest = 0;
  for (const Stream& stream : streams_) latest = std::max(latest, stream.busy_until);
  return latest;
}

void SimulatedDevice::wait_for(double finish) const {
  wait_until_(
      std::max(now() + idle_fence_latency, finish + (launch_and_fence_latency - launch_latency)));
}

}  // namespace ko_test
