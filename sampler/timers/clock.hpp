#pragma once

#include <cstdint>

namespace kokkos_overlays::sampler {

/// Gives the seconds since start-up.
class Clock {
 public:
  using Source = std::int64_t (*)();
  static std::int64_t monotonic_nanoseconds();

  explicit Clock(Source source = monotonic_nanoseconds);
  double now() const { return static_cast<double>(source_() - start_) * 1e-9; }
  /// The least time between two readings, which is what the clock adds to any time that it takes.
  double reading_cost() const { return reading_cost_; }

 private:
  Source source_;
  std::int64_t start_;
  double reading_cost_ = 1;
};

}  // namespace kokkos_overlays::sampler
