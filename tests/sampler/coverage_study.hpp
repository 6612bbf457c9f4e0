// How often the estimator's interval holds the truth, for the tests and the benchmark.
#pragma once

#include <vector>

#include "sampler/policy/schedule.hpp"
#include "sampler/tables/estimate.hpp"
#include "tests/sampler/workloads.hpp"

namespace ko_test {

struct Distribution {
  const char* name;
  double (*draw)(Stage& source, double progress);
};

inline const std::vector<Distribution> distributions{
    {"steady (10% noise)", [](Stage& source, double) { return source.noise(0.1); }},
    {"drifting 3x", [](Stage& source, double done) { return (1 + 2 * done) * source.noise(0.1); }},
    {"skewed (log-normal, sigma 1)", [](Stage& source, double) { return source.noise(1); }},
    {"1 launch in 20 is 10x slower",
     [](Stage& source, double) { return (source.chance(0.05) ? 10 : 1) * source.noise(0.1); }},
    {"1 launch in 1000 is 100x slower",
     [](Stage& source, double) { return (source.chance(0.001) ? 100 : 1) * source.noise(0.1); }}};

struct Coverage {
  double covered = 0;  ///< The share of trials.
  double bias = 0;     ///< The mean relative error.
};

/// Mode per-kernel at rate 101, on one kernel.
inline Coverage study_coverage(const Distribution& distribution, std::uint64_t launches,
                               int trials) {
  namespace sampler = kokkos_overlays::sampler;
  Coverage result;
  Stage source(launches);
  for (int trial = 0; trial < trials; ++trial) {
    sampler::Samples samples;
    sampler::Block block;
    double truth = 0;
    for (std::uint64_t launch = 1; launch <= launches; ++launch) {
      const double seconds =
          distribution.draw(source, static_cast<double>(launch) / static_cast<double>(launches));
      truth += seconds;
      if (launch != block.pick) continue;
      samples.add(seconds, static_cast<double>(block.length));
      block = sampler::block_after(block.end, sampler::thinning_length(block.end, 101),
                                   sampler::scramble(1, static_cast<std::uint64_t>(trial)));
    }
    const sampler::Estimate estimate = samples.estimate(launches);
    if (estimate.low <= truth && truth <= estimate.high) result.covered += 1.0 / trials;
    result.bias += (*estimate.seconds / truth - 1) / trials;
  }
  return result;
}

}  // namespace ko_test
