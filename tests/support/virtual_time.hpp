// A fake clock for the built plugins. A program that links this defines clock_gettime, so every
// library that it loads reads the time that the test sets. It also defines openat, for
// the scheduler's statistics.
#pragma once

#include <cstdint>

namespace ko_test {

/// From now on the monotonic clock moves only when told, and by 25 ns at each reading.
void start_virtual_time();
/// A WaitUntil for the simulated device.
void jump_to(double time);
/// Lets time pass that the first thread spends in the run queue.
void wait_for_core(double seconds);
/// From now on openat finds no file in /proc.
void hide_proc();
/// The calling thread loses its core for `seconds`, right after `count` more of its readings.
void stall_after_readings(int count, double seconds);
/// Waits until the sampler's watch thread has made a whole round. That thread's readings are free.
void await_watch_thread();
/// Lets time pass, with a round of the watch thread 10 ms into it.
void pass_watched_time(double seconds);
/// How often this thread has read the monotonic clock, real or virtual.
std::uint64_t clock_readings();

}  // namespace ko_test
