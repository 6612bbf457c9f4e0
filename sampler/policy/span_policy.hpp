// Decides which calls of a span are timed on the host, in every mode.
//
// That takes two clock readings and no fence. A span that lasts long enough for them to be
// negligible is timed on every call, and so is a short one whose stalls make samples unreliable.
// Any other is timed on a random call of each block, and more often if its times vary much.
#pragma once

#include <cstdint>
#include <optional>

#include "sampler/policy/plan.hpp"

namespace kokkos_overlays::sampler {

/// How often the watch thread pokes. It is out of step with the ticks of the kernel's scheduler.
inline constexpr double poke_period = 0.0199;
/// A call of a short span that lasts this long is a *stall*. Samples would seldom meet one.
inline constexpr double stall_seconds = 100e-6;

/// The policy's state for one span of one thread.
struct SpanSchedule {
  std::uint64_t next_timed = 1;    ///< The next call to time.
  std::uint16_t block_length = 0;  ///< It is 0 while every call is timed.
  std::uint16_t calls_after = 0;   ///< The calls of the block that follow `next_timed`.
  std::uint32_t timed_calls = 0;   ///< It stops counting at its highest value.
  float mean = 0;                  ///< Of the timed calls.
  float recent = 0;                ///< A moving average, which follows a span that becomes slower.
};

/// What is known of a span's calls so far.
struct SpanTimes {
  double seconds = 0;
  double stalled = 0;   ///< The part of `seconds` in stalls.
  double variance = 0;  ///< Of a sample.
  double run_seconds = 0;
  bool watched = false;  ///< Pokes are arriving, and find stalls in untimed calls.
};

class SpanPolicy {
 public:
  /// What a timed call is taken to cost. It is a constant, so that all ranks time the same calls.
  static constexpr double timing_cost = 60e-9;

  explicit SpanPolicy(const Plan& plan);

  /// Whether REGIONS=long sends the span to a tool. So it does until the first call has ended.
  bool is_long(const SpanSchedule& span) const;
  /// Whether a call is long enough to be timed for its own sake.
  bool is_worth_timing(double seconds) const { return seconds >= always_timed_from_; }

  /// Call number `call` is due. Draws the next one, and returns the weight of this one, or 0 if it
  /// stands only for itself.
  double take(SpanSchedule& span, std::uint64_t call, std::uint32_t span_seed,
              const SpanTimes& times) const;
  /// Ends the block early, because a call has turned out to be long.
  static void time_next_call(SpanSchedule& span, std::uint64_t call);
  static void observe(SpanSchedule& span, double seconds);

 private:
  /// One call in how many should be timed. It is empty if all must be.
  std::optional<double> period_of(const SpanSchedule& span, std::uint64_t calls,
                                  const SpanTimes& times) const;

  double scale_;  ///< The budget, in units of the default.
  double always_timed_from_;
  std::uint64_t seed_;
};

}  // namespace kokkos_overlays::sampler
