// How sure a ratio of two means is, when each comes from a few noisy runs.
#pragma once

#include <vector>

#include "profile/tally.hpp"

namespace kokkos_overlays::analysis {

using profile::Interval;

double mean_of(const std::vector<double>& values);

/// The t that Student's distribution exceeds with a probability of `tail`.
double student_quantile(double tail, double degrees_of_freedom);

/// Student's interval for mean(after) / mean(before), on a logarithmic scale, as noise in timings
/// is relative. The sides' variances are pooled, which is exact for unchanged code. Each bound is
/// wrong with a chance of `tail`. Needs two values a side and positive means.
Interval ratio_interval(const std::vector<double>& before, const std::vector<double>& after,
                        double tail);

}  // namespace kokkos_overlays::analysis
