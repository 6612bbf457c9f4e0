// A fake clock for the built plugins. A program that links this defines clock_gettime, so every
// library that it loads reads the time that the test sets.
#pragma once

#include <cstdint>

namespace ko_test {

/// From now on the monotonic clock moves only when told, and by 25 ns at each reading.
void start_virtual_time();
/// A WaitUntil for the simulated device.
void jump_to(double time);
/// How often this thread has read the monotonic clock, real or virtual.
std::uint64_t clock_readings();

}  // namespace ko_test
