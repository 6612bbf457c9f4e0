#include "cli/diff/statistics.hpp"

#include <cmath>
#include <numeric>

namespace kokkos_overlays::cli {
namespace {

/// P(T > t), which is half the regularized incomplete beta function I_x(v/2, 1/2) at
/// x = v / (v + t^2), here summed as its hypergeometric series.
double student_tail(double t, double degrees_of_freedom) {
  const double a = degrees_of_freedom / 2;
  const double b = 0.5;
  const double x = degrees_of_freedom / (degrees_of_freedom + t * t);
  double sum = 0;
  double term = 1;
  for (int n = 0; term > sum * 1e-12; ++n) {
    sum += term;
    term *= x * (a + b + n) / (a + 1 + n);
  }
  const double log_beta = std::lgamma(a) + std::lgamma(b) - std::lgamma(a + b);
  return sum * std::exp(a * std::log(x) + b * std::log1p(-x) - log_beta) / a / 2;
}

/// To first order these are the squares of the logarithms' deviations, but a 0 does no harm.
double relative_squares(const std::vector<double>& values) {
  const double mean = mean_of(values);
  double squares = 0;
  for (const double value : values) squares += std::pow(value / mean - 1, 2);
  return squares;
}

}  // namespace

double mean_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double student_quantile(double tail, double degrees_of_freedom) {
  Interval range{1, 1e9};
  while (range.high > range.low * (1 + 1e-7)) {
    const double middle = std::sqrt(range.low * range.high);
    (student_tail(middle, degrees_of_freedom) > tail ? range.low : range.high) = middle;
  }
  return range.high;
}

Interval ratio_interval(const std::vector<double>& before, const std::vector<double>& after,
                        double tail) {
  const double ratio = mean_of(after) / mean_of(before);
  const auto runs_before = static_cast<double>(before.size());
  const auto runs_after = static_cast<double>(after.size());
  const double degrees = runs_before + runs_after - 2;
  const double variance = (relative_squares(before) + relative_squares(after)) / degrees *
                          (1 / runs_before + 1 / runs_after);
  const double factor = std::exp(student_quantile(tail, degrees) * std::sqrt(variance));
  return {ratio / factor, ratio * factor};
}

}  // namespace kokkos_overlays::cli
