// Spans on the host whose times are hard to estimate, for the tests and the benchmark.
#pragma once

#include <cstdio>
#include <vector>

#include "profile/reader.hpp"
#include "tests/sampler/workloads.hpp"

namespace ko_test {

struct HostSpan {
  const char* name;
  bool is_region;
  int calls;
  double (*seconds)(Stage& source, int call);
};

inline const std::vector<HostSpan> host_spans{
    {"steady", false, 200'000, [](Stage& source, int) { return 1e-6 * source.noise(0.1); }},
    {"skewed", false, 200'000, [](Stage& source, int) { return 1e-6 * source.noise(1.5); }},
    {"bursty", false, 200'000,
     [](Stage&, int call) { return call % 20'000 >= 19'800 ? 50e-6 : 1e-6; }},
    {"1 in 1000 takes 100 us", false, 200'000,
     [](Stage& source, int) { return source.chance(0.001) ? 100e-6 : 1e-6; }},
    {"1 in 2000 takes 5 ms", false, 200'000,
     [](Stage&, int call) { return call % 2000 == 1999 ? 5e-3 : 1e-6; }},
    {"region, 1 in 20000 takes 30 ms", true, 300'000,
     [](Stage&, int call) { return call % 20'000 == 19'999 ? 30e-3 : 2e-6; }}};

struct HostSpanRun {
  double truth = 0;  ///< By the program's own clock.
  kokkos_overlays::profile::TimeEstimate row;

  double error() const { return row.seconds.value() / truth - 1; }
  bool is_covered() const { return row.seconds_low <= truth && truth <= row.seconds_high; }
};

inline HostSpanRun run_host_span(const HostSpan& span, int seed, Environment short_settings,
                                 WaitUntil wait_until, const ChainOptions& options = {}) {
  short_settings.emplace("SAMPLER_SEED", std::to_string(seed));
  const auto program = [&](const FakeKokkos& kokkos) {
    Stage source(static_cast<std::uint64_t>(seed));
    // The two readings around a call leave out as much of it as one reading takes.
    constexpr int readings = 1000;
    const double first = now();
    for (int i = 1; i < readings; ++i) now();
    double truth = (now() - first) / readings * span.calls;
    for (int call = 0; call < span.calls; ++call) {
      const double seconds = span.seconds(source, call);
      std::uint64_t id = 0;
      span.is_region ? kokkos.callbacks().push("r") : kokkos.callbacks().begin[0]("k", serial, &id);
      const double start = now();
      wait_until(start + seconds);
      truth += now() - start;
      span.is_region ? kokkos.callbacks().pop() : kokkos.callbacks().end[0](id);
    }
    std::printf("%.9f", truth);
  };
  const SampledRun run = run_sampled("sampler", short_settings, program, options);
  const kokkos_overlays::profile::Profile written = kokkos_overlays::profile::parse(run.text);
  if (span.is_region) return {std::stod(run.out), written.regions.at(0)};
  return {std::stod(run.out), written.kernels.at(0)};
}

}  // namespace ko_test
