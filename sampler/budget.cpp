#include "sampler/budget.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace kokkos_overlays::sampler {

void Budget::add(Nanoseconds& sum, double seconds) {
  sum.fetch_add(std::llround(seconds * 1e9), std::memory_order_relaxed);
}

double Budget::get(const Nanoseconds& sum) {
  return static_cast<double>(sum.load(std::memory_order_relaxed)) * 1e-9;
}

double Budget::balance(double now) const {
  // The margin is for what a sample costs unseen, such as the cache lines that it evicts.
  const double earned = 0.85 * fraction_ * now;
  constexpr double cost_of_counting = 10e-9;
  const double counting =
      cost_of_counting * static_cast<double>(launches_.load(std::memory_order_relaxed));
  // At most half goes to these two: neither one costly first launch, nor kernels so short that
  // counting them takes the whole budget, may starve the samples.
  return earned - std::min(get(borrowed_) + counting, earned / 2) - get(spent_);
}

double Budget::period(double sample_cost, double kernel_seconds, double now) const {
  // Savings from an hour without kernels must not make the next minute several times slower.
  const double share =
      std::min(8 * balance(now) / std::max(get(kernel_time_), 1e-9), 5 * fraction_);
  const double per_launch = kernel_seconds * share;
  return per_launch > 0 ? sample_cost / per_launch : std::numeric_limits<double>::infinity();
}

double WaitWatch::least_busy(double fastest_sample) {
  constexpr double slowest_known_latency = 13e-6;  // Launch and synchronize, on Summit.
  return std::max(0.0, fastest_sample - slowest_known_latency);
}

double WaitWatch::waited(double seconds, double now) {
  // Drivers queue about a thousand launches, so a lead does not outlast several times as many.
  constexpr std::uint32_t longest_lead = 4096;
  const double certain = std::min(seconds, always_lost);
  doubtful_ += seconds - certain;
  busy_until_ = now;
  launches_left_ = longest_lead;
  return certain;
}

double WaitWatch::idle_until(double now) {
  const double lost = std::clamp(now - busy_until_, 0.0, doubtful_);
  doubtful_ -= lost;
  busy_until_ = std::max(busy_until_, now);
  return lost;
}

double WaitWatch::launched(double now, double busy_at_least) {
  const double lost = idle_until(now);
  busy_until_ += busy_at_least;
  if (--launches_left_ == 0) doubtful_ = 0;
  return lost;
}

double WaitWatch::synchronized(double now) {
  const double lost = idle_until(now);
  doubtful_ = 0;
  return lost;
}

}  // namespace kokkos_overlays::sampler
