#include "sampler/timers/clock.hpp"

#include <ctime>

namespace kokkos_overlays::sampler {

std::int64_t Clock::monotonic_nanoseconds() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return std::int64_t{time.tv_sec} * 1'000'000'000 + time.tv_nsec;
}

}  // namespace kokkos_overlays::sampler
