#pragma once

#include <cstdint>

namespace kokkos_overlays::sampler {

/// Gives the seconds since start-up.
class Clock {
 public:
  using Source = std::int64_t (*)();
  static std::int64_t monotonic_nanoseconds();

  explicit Clock(Source source = monotonic_nanoseconds) : source_(source), start_(source()) {}
  double now() const { return static_cast<double>(source_() - start_) * 1e-9; }

 private:
  Source source_;
  std::int64_t start_;
};

}  // namespace kokkos_overlays::sampler
