// Seeded, made-up runs of a noisy program, for the tests and the benchmark of diff's error rates.
#pragma once

#include <cmath>
#include <random>
#include <string>
#include <vector>

#include "profile/profile.hpp"

namespace ko_test {

/// Each is a fraction.
struct Slowdown {
  double one_kernel = 0;
  double host_code = 0;
};

/// Runs of 40 kernels, all above 1% of the total, and of host code that takes three times as long
/// as they do. Each kernel, and the host code, has a noise of 4% of its own.
class NoisyProgram {
 public:
  explicit NoisyProgram(unsigned seed) : random_(seed), host_random_(~seed) {}

  std::vector<kokkos_overlays::profile::Profile> runs(std::size_t count, const Slowdown& slowdown) {
    std::vector<kokkos_overlays::profile::Profile> profiles(count);
    for (auto& run : profiles) {
      auto& parts = run.breakdown.emplace();
      for (int kernel = 0; kernel < 40; ++kernel) {
        const double usual = (1 + kernel / 40.0) * (kernel == 7 ? 1 + slowdown.one_kernel : 1);
        const double seconds = usual * noise(random_);
        run.kernels.push_back(sampled_kernel("k" + std::to_string(kernel), seconds));
        run.launches += run.kernels.back().launches;
        run.samples += run.kernels.back().samples;
        parts.kernels += seconds;
      }
      run.host_seconds = parts.host = 180 * (1 + slowdown.host_code) * noise(host_random_);
      run.wall_seconds = parts.kernels + parts.host;
    }
    return profiles;
  }

 private:
  /// Its sampling bounds are 1% either way.
  static kokkos_overlays::profile::Row sampled_kernel(const std::string& name, double seconds) {
    kokkos_overlays::profile::Row row;
    row.name = name;
    row.kind = "for";
    row.backend = "OpenMP";
    row.launches = 1000;
    row.samples = 100;
    row.seconds = row.self_seconds = seconds;
    row.seconds_low = 0.99 * seconds;
    row.seconds_high = 1.01 * seconds;
    return row;
  }

  /// Box and Muller's method, because std::normal_distribution differs between libraries.
  static double noise(std::mt19937& random) {
    const auto uniform = [&] { return (static_cast<double>(random()) + 0.5) / 0x1p32; };
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return 1 + 0.04 * radius * std::cos(2 * M_PI * uniform());
  }

  std::mt19937 random_;
  std::mt19937 host_random_;
};

}  // namespace ko_test
