#include "sampler/policy/span_policy.hpp"

#include <algorithm>

#include "sampler/policy/schedule.hpp"

namespace kokkos_overlays::sampler {
namespace {

// These hold at the default budget, and scale with it.
/// It lies below the documented 20 us, so that noise does not hide a region of that length.
constexpr double shortest_long_span = 15e-6;
constexpr double shortest_always_timed = 8e-6;
/// The share of its own time that is spent on timing a short span. Several spans are open at once,
/// so it is far below the budget. It starts higher, so that a short run gets enough samples.
constexpr double early_share = 0.002;
constexpr double later_share = 0.0005;
constexpr std::uint32_t early_samples = 1000;
/// The share may rise to this, for as long as the span's error would otherwise be too large.
constexpr double highest_share = 0.1;

/// The standard error that a span's time should have at most.
constexpr double wanted_error = 0.025;
/// A span that takes less of the run than this is allowed the error of one that takes so much.
constexpr double least_share_of_run = 0.02;
/// Without pokes, every call is timed while stalls take more than this share of a span.
constexpr double tolerated_stalls = 0.02;

constexpr double longest_block = 1U << 14U;

double typical_seconds(const SpanSchedule& span) { return std::max(span.mean, span.recent); }

}  // namespace

SpanPolicy::SpanPolicy(const Plan& plan)
    : scale_(plan.budget / Plan().budget),
      always_timed_from_(shortest_always_timed / scale_),
      seed_(scramble(plan.seed, 1)) {}

bool SpanPolicy::is_long(const SpanSchedule& span) const {
  return span.timed_calls == 0 || typical_seconds(span) >= shortest_long_span / scale_;
}

std::optional<double> SpanPolicy::period_of(const SpanSchedule& span, std::uint64_t calls,
                                            const SpanTimes& times) const {
  if (span.timed_calls == 0 || is_worth_timing(typical_seconds(span))) return std::nullopt;
  const double seconds = std::max(times.seconds, least_share_of_run * times.run_seconds);
  const double allowed_variance = wanted_error * seconds * wanted_error * seconds;
  const double all_timed = timing_cost * static_cast<double>(calls);
  const double affordable = scale_ * highest_share * std::max(times.seconds, 1e-15);
  // Each poke stands for one period, so pokes estimate the stalls of a long run well enough.
  const bool stalls_matter = times.stalled > tolerated_stalls * seconds &&
                             (!times.watched || times.stalled * poke_period > allowed_variance);
  if (stalls_matter && all_timed <= affordable) return std::nullopt;

  const double share = scale_ * (span.timed_calls < early_samples ? early_share : later_share);
  const double cheap = timing_cost / std::max(share * typical_seconds(span), 1e-15);
  const double precise = allowed_variance / (static_cast<double>(calls) * times.variance + 1e-30);
  return std::min({cheap, std::max(precise, all_timed / affordable), longest_block});
}

double SpanPolicy::take(SpanSchedule& span, std::uint64_t call, std::uint32_t span_seed,
                        const SpanTimes& times) const {
  const double weight = span.block_length;
  const std::uint64_t after = std::max(call, span.next_timed + span.calls_after);
  Block next{after + 1, 0, after + 1};
  if (const std::optional<double> period = period_of(span, call, times)) {
    next = block_after(after, aligned_length(after, *period), scramble(seed_, span_seed));
  }
  span.next_timed = next.pick;
  span.block_length = static_cast<std::uint16_t>(next.length);
  span.calls_after = static_cast<std::uint16_t>(next.end - next.pick);
  return weight;
}

void SpanPolicy::time_next_call(SpanSchedule& span, std::uint64_t call) {
  span.next_timed = call + 1;
  span.block_length = 0;
  span.calls_after = 0;
}

void SpanPolicy::observe(SpanSchedule& span, double seconds) {
  // The mean stays responsive, and a float could not take smaller steps anyway.
  constexpr std::uint32_t longest_memory = 1U << 16U;
  if (span.timed_calls < UINT32_MAX) ++span.timed_calls;
  const auto time = static_cast<float>(seconds);
  span.mean += (time - span.mean) / static_cast<float>(std::min(span.timed_calls, longest_memory));
  span.recent += (time - span.recent) / static_cast<float>(std::min(span.timed_calls, 4U));
}

}  // namespace kokkos_overlays::sampler
