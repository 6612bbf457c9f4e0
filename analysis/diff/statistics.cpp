#include "analysis/diff/statistics.hpp"

#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>

namespace kokkos_overlays::analysis {
namespace {

/// To first order, these are the squared deviations of the logarithms. Unlike those, they allow 0.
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
  return quantile(complement(boost::math::students_t(degrees_of_freedom), tail));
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

}  // namespace kokkos_overlays::analysis
