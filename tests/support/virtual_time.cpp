#include "tests/support/virtual_time.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <ctime>

namespace {

constexpr std::int64_t second = 1'000'000'000;
constexpr std::int64_t reading_cost = 25;

std::int64_t virtual_nanoseconds = -1;
thread_local std::uint64_t readings = 0;

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" [[gnu::visibility("default")]] int clock_gettime(clockid_t clock,
                                                            timespec* time) noexcept {
  if (clock == CLOCK_MONOTONIC) ++readings;
  if (clock != CLOCK_MONOTONIC || virtual_nanoseconds < 0) {
    return static_cast<int>(syscall(SYS_clock_gettime, clock, time));
  }
  *time = {virtual_nanoseconds / second, virtual_nanoseconds % second};
  virtual_nanoseconds += reading_cost;
  return 0;
}

namespace ko_test {

void start_virtual_time() { virtual_nanoseconds = second; }

void jump_to(double time) {
  virtual_nanoseconds = std::max<std::int64_t>(virtual_nanoseconds, std::llround(time * second));
}

std::uint64_t clock_readings() { return readings; }

}  // namespace ko_test
