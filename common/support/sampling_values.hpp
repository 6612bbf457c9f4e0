// A rate and a budget, as both the sampler's settings and the command's options accept them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>

#include "support/text.hpp"

namespace kokkos_overlays::support {

/// More than any run launches, and far from overflowing a counter.
inline constexpr std::uint64_t highest_rate = 1'000'000'000'000'000'000;

inline std::optional<std::uint64_t> parse_rate(std::string_view text) {
  const std::uint64_t rate = parse_whole(text).value_or(0);
  return rate >= 1 ? std::optional(std::min(rate, highest_rate)) : std::nullopt;
}

/// The whole rate nearest to a chance above 0.
inline std::uint64_t rate_for_chance(double chance) {
  return static_cast<std::uint64_t>(
      std::round(std::min(1 / chance, static_cast<double>(highest_rate))));
}

/// 100 for someone who gave `0.01` or `1%` as a rate.
inline std::optional<std::uint64_t> rate_meant_by(std::string_view text) {
  const double chance = parse_percent(text).value_or(parse_number(text).value_or(0));
  return chance > 0 && chance < 1 ? std::optional(rate_for_chance(chance)) : std::nullopt;
}

/// A fraction of the run.
inline std::optional<double> parse_budget(std::string_view text) {
  const double fraction = parse_percent(text).value_or(0);
  return fraction > 0 && fraction <= 1 ? std::optional(fraction) : std::nullopt;
}

}  // namespace kokkos_overlays::support
