#include "sampler/timers/clock.hpp"

#include <algorithm>
#include <ctime>

namespace kokkos_overlays::sampler {

Clock::Clock(Source source) : source_(source), start_(source()) {
  for (int i = 0; i < 16; ++i) {
    const double before = now();
    reading_cost_ = std::min(reading_cost_, now() - before);
  }
}

std::int64_t Clock::monotonic_nanoseconds() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return std::int64_t{time.tv_sec} * 1'000'000'000 + time.tv_nsec;
}

}  // namespace kokkos_overlays::sampler
