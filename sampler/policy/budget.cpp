#include "sampler/policy/budget.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace kokkos_overlays::sampler {
namespace {

/// The balance is spent over the next eighth of the run so far, which makes the plan correct
/// itself.
constexpr double plans_per_run = 8;
/// Savings from an hour without kernels must not make the next minute several times slower, so no
/// plan spends more than this multiple of the budget.
constexpr double fastest_spending = 5;
/// A run in debt still plans ahead, at this share. `affords` decides when the time has come.
constexpr double slowest_spending = 0.25;

}  // namespace

void Budget::add(Nanoseconds& sum, double seconds) {
  sum.fetch_add(std::llround(seconds * 1e9), std::memory_order_relaxed);
}

double Budget::get(const Nanoseconds& sum) {
  return static_cast<double>(sum.load(std::memory_order_relaxed)) * 1e-9;
}

double Budget::balance(double now) const {
  // The margin is for what a sample costs unseen, such as the cache lines that it evicts.
  const double earned = 0.85 * fraction_ * now;
  constexpr double cost_of_counting_launch = 10e-9;
  const double counting =
      cost_of_counting_launch * static_cast<double>(launches_.load(std::memory_order_relaxed));
  // What is set aside is limited, so that samples are never starved by one costly first launch, or
  // by spans so short that counting them takes the whole budget.
  const double set_aside = std::min(get(borrowed_) + counting, earned / 2);
  return earned - set_aside - std::min(get(overhead_), earned / 4) - get(spent_);
}

double Budget::period(double sample_cost, double kernel_seconds, double now) const {
  const double share = std::min(plans_per_run * balance(now) / std::max(get(kernel_time_), 1e-9),
                                fastest_spending * fraction_);
  const double per_launch = kernel_seconds * share;
  return per_launch > 0 ? sample_cost / per_launch : std::numeric_limits<double>::infinity();
}

double Budget::spending_rate(double now) const {
  return std::clamp(plans_per_run * balance(now) / std::max(now, 1e-9),
                    slowest_spending * fraction_, fastest_spending * fraction_);
}

}  // namespace kokkos_overlays::sampler
