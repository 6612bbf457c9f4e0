// A run in which the NVTX recorder is attached, as a profiler would be.
#pragma once

#include <string>

#include "support/text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/chain_run.hpp"

namespace ko_test {

inline ChainRun run_observed(const std::string& list, Environment short_settings,
                             const Program& program, const ChainOptions& options = {}) {
  short_settings["NVTX_INJECTION64_PATH"] = library_list("nvtx_recorder");
  ChainRun run = run_chain(list, short_settings, program, options);
  INFO(run.err);
  REQUIRE(run.status == 0);
  return run;
}

/// The ranges, the driver's calls and the fences, in order.
inline Lines calls(const ChainRun& run) {
  Lines lines;
  for (const std::string& line : run.log) {
    using kokkos_overlays::support::starts_with;
    if (starts_with(line, "register ") || starts_with(line, "a ")) continue;
    lines.push_back(starts_with(line, "fence ") ? "fence" : line);
  }
  return lines;
}

/// A region `solve` with the kernels `axpy` and `dot`.
inline void solve(const FakeKokkos& kokkos) {
  kokkos.push("solve");
  kokkos.launch("axpy");
  kokkos.launch("dot", cuda, Kind::parallel_reduce);
  kokkos.pop();
}

}  // namespace ko_test
