// Uses processor time within the calling function, however busy the machine is.
#pragma once

#include <ctime>

namespace ko_test {

inline double processor_seconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

/// Different steps keep the compiler from merging two callers.
template <int step>
[[gnu::always_inline]] inline void count_to(int end) {
  for (volatile int i = 0; i < step * end;) i = i + step;  // @count
}

template <int step>
[[gnu::always_inline]] inline void burn(double seconds) {
  const double end = processor_seconds() + seconds;
  while (processor_seconds() < end) count_to<step>(100'000);
}

}  // namespace ko_test
