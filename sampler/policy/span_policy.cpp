#include "sampler/policy/span_policy.hpp"

#include <algorithm>

#include "sampler/policy/schedule.hpp"

namespace kokkos_overlays::sampler {
namespace {

// These hold at the default budget, and scale with it.
/// It lies below the documented 20 us, so that noise does not make a span of that length sampled.
constexpr double shortest_long_span = 15e-6;
/// The share of its own time that is spent on timing a short span. Several spans are open at once,
/// so it is far below the budget. It starts higher, so that a short run gets enough samples.
constexpr double early_share = 0.002;
constexpr double later_share = 0.0005;
constexpr std::uint32_t early_samples = 1000;

constexpr double longest_block = 1U << 14U;

double typical_seconds(const SpanSchedule& span) { return std::max(span.mean, span.recent); }

}  // namespace

SpanPolicy::SpanPolicy(const Plan& plan)
    : scale_(plan.budget / Plan().budget),
      long_seconds_(shortest_long_span / scale_),
      seed_(scramble(plan.seed, 1)) {}

bool SpanPolicy::is_long(const SpanSchedule& span) const {
  return span.timed_calls == 0 || is_long(typical_seconds(span));
}

double SpanPolicy::take(SpanSchedule& span, std::uint64_t call, std::uint32_t span_seed) const {
  const double weight = span.block_length;
  const std::uint64_t after = std::max(call, span.next_timed + span.calls_after);
  Block next{after + 1, 1, after + 1};
  if (!is_long(span)) {
    const double share = scale_ * (span.timed_calls < early_samples ? early_share : later_share);
    const double period = timing_cost / std::max(share * typical_seconds(span), 1e-15);
    next = block_after(after, aligned_length(after, std::min(period, longest_block)),
                       scramble(seed_, span_seed));
  }
  span.next_timed = next.pick;
  span.block_length = static_cast<std::uint16_t>(next.length);
  span.calls_after = static_cast<std::uint16_t>(next.end - next.pick);
  return weight;
}

void SpanPolicy::time_next_call(SpanSchedule& span, std::uint64_t call) {
  span.next_timed = call + 1;
  span.block_length = 1;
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
