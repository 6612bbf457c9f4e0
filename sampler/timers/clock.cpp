#include "sampler/timers/clock.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <ctime>
#include <fstream>
#include <string>

#include "support/text.hpp"

namespace kokkos_overlays::sampler {
namespace {

/// The rate is then known to a few parts in a million.
constexpr double calibration_seconds = 0.01;

std::int64_t monotonic_nanoseconds() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return std::int64_t{time.tv_sec} * 1'000'000'000 + time.tv_nsec;
}

/// Linux uses the counter only if it is steady and the same on all cores. A program that replaces
/// clock_gettime has a time of its own, which we follow.
bool clock_is_cycle_counter() {
  Dl_info owner{};
  std::string source;
  return dladdr(reinterpret_cast<void*>(&clock_gettime), &owner) != 0 &&
         support::contains(owner.dli_fname, "/libc.so") &&
         std::ifstream("/sys/devices/system/clocksource/clocksource0/current_clocksource") >>
             source &&
         source == "tsc";
}

}  // namespace

Clock::Clock(Source source) : source_(source), start_(source()) { measure_reading_cost(); }

Clock::Clock() : Clock(monotonic_nanoseconds) {
  if (clock_is_cycle_counter()) read_both(start_, start_cycles_);
}

void Clock::read_both(std::int64_t& nanoseconds, std::int64_t& count) const {
  std::int64_t narrowest = INT64_MAX;
  for (int attempt = 0; attempt < 8; ++attempt) {
    const std::int64_t before = cycles();
    const std::int64_t time = source_();
    const std::int64_t width = cycles() - before;
    if (width >= narrowest) continue;
    narrowest = width;
    nanoseconds = time;
    count = before + width / 2;
  }
}

double Clock::read_source() const {
  std::int64_t nanoseconds = source_();
  const auto seconds = [&] { return static_cast<double>(nanoseconds - start_) * 1e-9; };
  if (start_cycles_ == 0 || seconds() < calibration_seconds) return seconds();
  std::int64_t count = 0;
  read_both(nanoseconds, count);
  double unknown = 0;
  cycle_seconds_.compare_exchange_strong(unknown,
                                         seconds() / static_cast<double>(count - start_cycles_));
  measure_reading_cost();
  return now();
}

void Clock::measure_reading_cost() const {
  double least = 1;
  for (int i = 0; i < 16; ++i) {
    const double before = now();
    least = std::min(least, now() - before);
  }
  reading_cost_ = least;
}

}  // namespace kokkos_overlays::sampler
