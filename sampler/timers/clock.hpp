// The sampler's clock.
//
// It begins with the monotonic clock. Where that is made from the processor's cycle counter, it
// measures the counter's rate over the first milliseconds, and then reads the counter itself, which
// takes less than half the time.
#pragma once

#include <atomic>
#include <cstdint>

#include "kokkos_overlays/experimental/relaxed.hpp"

namespace kokkos_overlays::sampler {

/// Gives the seconds since start-up.
class Clock {
 public:
  using Source = std::int64_t (*)();

  Clock();
  /// A clock that never changes to the counter.
  explicit Clock(Source source);

  [[gnu::always_inline]] double now() const {
    const double cycle = cycle_seconds_.load(std::memory_order_relaxed);
    return cycle > 0 ? static_cast<double>(cycles() - start_cycles_) * cycle : read_source();
  }
  /// The least time between two readings, which is what the clock adds to any time that it takes.
  double reading_cost() const { return reading_cost_; }

 private:
  static std::int64_t cycles() {
#if defined(__x86_64__)
    return static_cast<std::int64_t>(__builtin_ia32_rdtsc());
#else
    return 0;
#endif
  }
  /// Reads both, as nearly at one moment as it can.
  void read_both(std::int64_t& nanoseconds, std::int64_t& count) const;
  double read_source() const;
  void measure_reading_cost() const;

  Source source_;
  std::int64_t start_;
  std::int64_t start_cycles_ = 0;  ///< It is 0 if the counter cannot be used.
  mutable std::atomic<double> cycle_seconds_{0};
  mutable experimental::Relaxed<double> reading_cost_;
};

}  // namespace kokkos_overlays::sampler
