// Decides which calls of a span are timed on the host, in every mode.
//
// That takes two clock readings and no fence. A span that lasts long enough for them to be
// negligible is timed on every call, and a shorter one on a random call of each block.
#pragma once

#include <cstdint>

#include "sampler/policy/plan.hpp"

namespace kokkos_overlays::sampler {

/// The policy's state for one span of one thread.
struct SpanSchedule {
  std::uint64_t next_timed = 1;  ///< The next call to time.
  std::uint16_t block_length = 1;
  std::uint16_t calls_after = 0;  ///< The calls of the block that follow `next_timed`.
  std::uint32_t timed_calls = 0;  ///< It stops counting at its highest value.
  float mean = 0;                 ///< Of the timed calls.
  float recent = 0;               ///< A moving average, which follows a span that becomes slower.
};

class SpanPolicy {
 public:
  /// What a timed call is taken to cost: two clock readings, a lock and some mispredicted branches.
  static constexpr double timing_cost = 100e-9;

  explicit SpanPolicy(const Plan& plan);

  /// Whether the span is timed on every call. So it is until its first call has ended.
  bool is_long(const SpanSchedule& span) const;
  /// Whether one call is long enough to have been timed for its own sake.
  bool is_long(double seconds) const { return seconds >= long_seconds_; }

  /// Call number `call` is due. Draws the next one, and returns the weight of this one.
  double take(SpanSchedule& span, std::uint64_t call, std::uint32_t span_seed) const;
  /// Ends the block early, because an untimed call has turned out to be long.
  static void time_next_call(SpanSchedule& span, std::uint64_t call);
  static void observe(SpanSchedule& span, double seconds);

 private:
  double scale_;  ///< The budget, in units of the default.
  double long_seconds_;
  std::uint64_t seed_;
};

}  // namespace kokkos_overlays::sampler
