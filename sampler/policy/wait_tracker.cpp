#include "sampler/policy/wait_tracker.hpp"

#include <algorithm>

namespace kokkos_overlays::sampler {

double WaitTracker::least_busy(double fastest_sample) {
  constexpr double slowest_known_latency = 13e-6;  // Launch and synchronize, on Summit.
  return std::max(0.0, fastest_sample - slowest_known_latency);
}

double WaitTracker::waited(double seconds, double now) {
  // Drivers queue about a thousand launches, so a lead does not outlast several times as many.
  constexpr std::uint32_t longest_lead = 4096;
  const double certain = std::min(seconds, always_lost);
  doubtful_ += seconds - certain;
  busy_until_ = now;
  launches_left_ = longest_lead;
  return certain;
}

double WaitTracker::idle_until(double now) {
  const double lost = std::clamp(now - busy_until_, 0.0, doubtful_);
  doubtful_ -= lost;
  busy_until_ = std::max(busy_until_, now);
  return lost;
}

double WaitTracker::launched(double now, double busy_at_least) {
  const double lost = idle_until(now);
  busy_until_ += busy_at_least;
  if (--launches_left_ == 0) doubtful_ = 0;
  return lost;
}

double WaitTracker::synchronized(double now) {
  const double lost = idle_until(now);
  doubtful_ = 0;
  return lost;
}

}  // namespace kokkos_overlays::sampler
