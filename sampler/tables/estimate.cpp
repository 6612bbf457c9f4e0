#include "sampler/tables/estimate.hpp"

#include <algorithm>
#include <cmath>

namespace kokkos_overlays::sampler {
namespace {

/// With fewer, neither the spread nor the skew of the times is known well enough to print bounds.
constexpr std::uint64_t fewest_for_bounds = 5;
/// The samples must stand for this share of the missed launches. If they do not, a part of the run
/// had no picks, and its times may have drifted anywhere.
constexpr double least_weights_for_bounds = 0.5;

/// The 97.5% point of Student's t, by its expansion in 1/freedom: within 0.4% from 4 on.
double t_quantile(double freedom) {
  return 1.959964 + (2.372271 + (2.822499 + 2.555850 / freedom) / freedom) / freedom;
}

}  // namespace

void Samples::add_alone(std::uint64_t count, double sum, double fastest, double slowest) {
  count_ += count;
  sum_ += sum;
  fastest_ = std::min(fastest_, fastest);
  slowest_ = std::max(slowest_, slowest);
}

void Samples::add(double seconds, double weight) {
  add({seconds, weight, false, std::nullopt, 1, seconds, seconds});
}

void Samples::add(const Measurement& measurement) {
  const auto launches = static_cast<double>(measurement.launches);
  Samples one;
  one.count_ = measurement.launches;
  one.sum_ = *measurement.seconds;
  one.fastest_ = measurement.fastest;
  one.slowest_ = measurement.slowest;
  one.steady_count_ = 1;
  one.mean_ = one.sum_ / launches;
  one.untimed_ = (measurement.weight - 1) * launches;
  one.untimed_squares_ = one.untimed_ * one.untimed_;
  one.untimed_seconds_ = one.untimed_ * one.mean_;
  merge(one);
}

void Samples::merge(const Samples& other) {
  count_ += other.count_;
  sum_ += other.sum_;
  fastest_ = std::min(fastest_, other.fastest_);
  slowest_ = std::max(slowest_, other.slowest_);
  untimed_ += other.untimed_;
  untimed_squares_ += other.untimed_squares_;
  untimed_seconds_ += other.untimed_seconds_;
  if (other.steady_count_ == 0) return;

  // Central moments of two groups combine without the cancellation that raw sums would suffer.
  const auto a = static_cast<double>(steady_count_);
  const auto b = static_cast<double>(other.steady_count_);
  const double gap = other.mean_ - mean_;
  const double step = gap / (a + b);
  cubes_ += other.cubes_ + gap * step * step * a * b * (a - b) +
            3 * step * (a * other.squares_ - b * squares_);
  squares_ += other.squares_ + gap * step * a * b;
  mean_ += step * b;
  steady_count_ += other.steady_count_;
}

Samples Samples::since(const Samples& earlier) const {
  Samples later;
  later.count_ = count_ - earlier.count_;
  later.sum_ = std::max(0.0, sum_ - earlier.sum_);
  later.fastest_ = fastest_;
  later.slowest_ = slowest_;
  later.steady_count_ = steady_count_ - earlier.steady_count_;
  if (later.steady_count_ == 0) return later;

  // These are the formulas of `merge`, solved for the second group.
  later.untimed_ = std::max(0.0, untimed_ - earlier.untimed_);
  later.untimed_squares_ = std::max(0.0, untimed_squares_ - earlier.untimed_squares_);
  later.untimed_seconds_ = std::max(0.0, untimed_seconds_ - earlier.untimed_seconds_);
  const auto a = static_cast<double>(earlier.steady_count_);
  const auto b = static_cast<double>(later.steady_count_);
  const double step = (mean_ - earlier.mean_) / b;
  const double gap = step * (a + b);
  later.mean_ = std::max(0.0, earlier.mean_ + gap);
  later.squares_ = std::max(0.0, squares_ - earlier.squares_ - gap * step * a * b);
  later.cubes_ = cubes_ - earlier.cubes_ - gap * step * step * a * b * (a - b) -
                 3 * step * (a * later.squares_ - b * earlier.squares_);
  return later;
}

Estimate Samples::estimate(std::uint64_t launches, std::uint64_t cluster_size) const {
  if (count_ == 0) return {};
  if (launches <= count_) return {sum_, sum_, sum_};
  if (steady_count_ == 0) return {sum_, std::nullopt, std::nullopt, true};

  const auto missed = static_cast<double>(launches - count_);
  const auto steady = static_cast<double>(steady_count_);
  const double deviation = std::sqrt(steady_variance());
  // The weights may fall short of the missed launches, as when the budget has run out. If the
  // samples agree, all stand for that rest. If not, the early ones may be a warm-up, and the
  // weights are scaled up instead, unless every pick so far was certain.
  const bool shared = untimed_ == 0 || deviation < 0.1 * mean_;
  const double rest = shared ? std::max(0.0, missed - untimed_) : 0;
  const double weights = untimed_ + rest;
  const double typical = (untimed_seconds_ + rest * mean_) / weights;
  const double effective =
      weights * weights / (untimed_squares_ + (2 * untimed_ + rest) * rest / steady);
  const double total = sum_ + missed * typical;
  if (steady_count_ < fewest_for_bounds || untimed_ < least_weights_for_bounds * missed)
    return {total, std::nullopt, std::nullopt};

  // The mean is uncertain, and so is how the missed launches scatter around it. The deviation is
  // that of clusters, so the missed launches count as clusters too.
  const double error =
      missed * deviation * std::sqrt(1 / effective + static_cast<double>(cluster_size) / missed);
  const double t = t_quantile(steady - 1);
  // Times have a long upper tail, and a sample that misses it has both a low mean and a low spread.
  // The first Edgeworth term of the t statistic measures that; it only ever widens one side, and
  // at most twofold, since one wild sample among thousands takes it far outside its range.
  const double skew = squares_ > 0 ? cubes_ / steady / std::pow(squares_ / steady, 1.5) : 0;
  const double shift = std::clamp(skew * (2 * t * t + 1) / (6 * std::sqrt(effective)), -t, t);
  return {total, std::max(sum_, total - error * (t + std::max(0.0, -shift))),
          total + error * (t + std::max(0.0, shift))};
}

}  // namespace kokkos_overlays::sampler
