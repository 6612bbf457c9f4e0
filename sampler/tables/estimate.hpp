// From a row's samples to its total time. docs/methods.md explains the method.
//
// A sample picked with a chance of 1/w stands for itself and for w - 1 launches that were not
// timed. So the total is the sum of the samples, plus the untimed launches times the mean of the
// samples weighted by w - 1. A launch that was certain to be timed stands for itself alone.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>

#include "sampler/timers/measurement.hpp"

namespace kokkos_overlays::sampler {

struct Estimate {
  std::optional<double> seconds;
  std::optional<double> low;
  std::optional<double> high;
  bool partial = false;  ///< All samples stand alone, and `seconds` is just their sum.
};

/// The samples of one row, in constant space.
class Samples {
 public:
  /// `weight` is the inverse of the chance that the launch had of being picked.
  void add(double seconds, double weight);
  /// Launches that were picked together count as one observation of their mean, since they tend to
  /// be alike. The measurement must have a time.
  void add(const Measurement& measurement);
  /// A sample that says nothing about the untimed launches, such as a first launch.
  void add_alone(double seconds) { add_alone(1, seconds, seconds, seconds); }
  void add_alone(std::uint64_t count, double sum, double fastest, double slowest);
  void merge(const Samples& other);
  /// The samples that were added after `earlier`, which is a copy of these. It keeps the extremes.
  Samples since(const Samples& earlier) const;

  std::uint64_t count() const { return count_; }
  double sum() const { return sum_; }
  double fastest() const { return fastest_; }
  double slowest() const { return slowest_; }
  /// These are about the observations: the samples or clusters that do not stand alone.
  std::uint64_t steady_count() const { return steady_count_; }
  double steady_mean() const { return mean_; }
  double steady_variance() const {
    return steady_count_ > 1 ? squares_ / static_cast<double>(steady_count_ - 1) : 0;
  }
  /// The time of those observations and of the launches that they stand for.
  double steady_total() const {
    return mean_ * static_cast<double>(steady_count_) + untimed_seconds_;
  }

  Estimate estimate(std::uint64_t launches) const { return estimate(launches, 1); }
  /// The same for the picks of a kernel, which may come in clusters. Only first launches stand
  /// alone there, so the counts give the size of a cluster.
  Estimate estimate_from_picks(std::uint64_t launches) const {
    return estimate(launches, steady_count_ > 0 ? count_ / steady_count_ : 1);
  }

 private:
  Estimate estimate(std::uint64_t launches, std::uint64_t cluster_size) const;

  std::uint64_t count_ = 0;
  double sum_ = 0;
  double fastest_ = std::numeric_limits<double>::infinity();
  double slowest_ = 0;

  // The steady samples' mean, and their sums of squared and cubed deviations.
  std::uint64_t steady_count_ = 0;
  double mean_ = 0;
  double squares_ = 0;
  double cubes_ = 0;

  // With v = weight - 1: the sums of v, of v squared, and of v times the sample.
  double untimed_ = 0;
  double untimed_squares_ = 0;
  double untimed_seconds_ = 0;
};

}  // namespace kokkos_overlays::sampler
