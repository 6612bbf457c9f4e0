// What the sampler's settings add up to.
#pragma once

#include <cstdint>

namespace kokkos_overlays::sampler {

enum class Mode : std::uint8_t { nth, random, per_kernel, budget };
constexpr const char* keywords(Mode) { return "nth, random, per-kernel, budget"; }

enum class Regions : std::uint8_t { all, fenced, sampled, long_only };
constexpr const char* keywords(Regions) { return "all, fenced, sampled, long"; }

enum class TimerKind : std::uint8_t { fence, cupti };
constexpr const char* keywords(TimerKind) { return "fence, cupti"; }

struct Plan {
  Mode mode = Mode::nth;
  std::uint64_t rate = 1;
  /// The same as `rate`, except that a chance from kokkos-tools need not be one in a whole number.
  double period = 1;
  double budget = 0.01;
  bool fence = true;
  /// Nobody has asked for fences, and the job must not be put at risk for them.
  bool fences_cautiously = false;
  Regions regions = Regions::all;
  std::uint64_t seed = 0;
  TimerKind timer = TimerKind::fence;

  bool picks_by_kernel() const { return mode == Mode::per_kernel || mode == Mode::budget; }
};

}  // namespace kokkos_overlays::sampler
