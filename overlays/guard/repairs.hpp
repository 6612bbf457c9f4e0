// The guard's record of its repairs.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string>

#include "kokkos_overlays/checks.hpp"

namespace kokkos_overlays::guard {

enum class Repair : std::uint8_t {
  lone_pop,
  lone_end,
  left_open,
  abandoned,
  overlap,
  late_pop,
  too_deep,
  lone_free,
  missing_free,
  wrong_size,
  lone_section,
  tool_busy,
  no_finalize,
  kinds
};

/// It needs no lock, because the verdict must come out even when the tool is stuck.
class Repairs {
 public:
  explicit Repairs(CheckLevel level) : level_(level) {}

  /// Counts a repair. `describe()` is called, and its text reported, for the first of each kind.
  template <class Describe>
  void note(Repair kind, Describe&& describe, std::uint64_t count = 1) {
    const bool first = counts_[static_cast<std::size_t>(kind)].fetch_add(count) == 0;
    if (first) report_finding(level_, "guard: " + describe());
  }

  /// Reports the counts, if there are new ones, and fails the run at level `error`.
  void conclude();

 private:
  CheckLevel level_;
  std::array<std::atomic<std::uint64_t>, static_cast<std::size_t>(Repair::kinds)> counts_{};
  std::atomic<std::uint64_t> total_reported_{0};
};

}  // namespace kokkos_overlays::guard
