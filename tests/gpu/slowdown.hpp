// How much longer a job takes under each way of profiling it.
#pragma once

#include "tests/gpu/platform.hpp"

namespace ko_test::gpu {

/// Each takes a second or two without a tool.
inline const Job short_kernels{"short", 1, 400};
inline const Job short_kernels_on_streams{"short", 4, 400};
inline const Job long_kernels{"long", 1, 500};
inline const Job long_kernels_on_streams{"long", 4, 2000};
inline const Job overlapped_kernels{"overlap", 1, 6000};
/// Longer, because its start-up is measured too, and varies.
inline const Job small_cg{"cg", 100'000, 150'000};

struct Slowdowns {
  double seconds;  ///< With no tool.
  double noise;    ///< The range of those runs, as a fraction of `seconds`.
  // As fractions: 0.01 is a run that takes 1% longer.
  double fully_fenced;
  double at_rate_101;
  double at_budget;
};

/// Compares the medians of several runs, which take turns so that drift hits all alike.
Slowdowns measure_slowdowns(const Platform& platform, const Job& job);

}  // namespace ko_test::gpu
