// The guard's record of what it had to mend.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "chainer/process.hpp"

namespace kokkos_overlays::guard {

enum class Repair : std::uint8_t {
  lone_pop,
  lone_end,
  left_open,
  overlap,
  late_pop,
  too_deep,
  lone_free,
  missing_free,
  lone_section,
  no_finalize,
  kinds
};

class Repairs {
 public:
  explicit Repairs(detail::CheckLevel level) : level_(level) {}

  /// Counts a repair. `describe()` is called, and its text reported, for the first of each kind.
  template <class Describe>
  void note(Repair kind, Describe&& describe, std::uint64_t count = 1) {
    std::uint64_t& total = counts_[static_cast<std::size_t>(kind)];
    const bool first = total == 0;
    total += count;
    if (first) detail::report(level_, "guard: " + describe());
  }

  /// Reports the counts, if there are new ones, and fails the run at level `error`.
  void conclude();

 private:
  using Counts = std::array<std::uint64_t, static_cast<std::size_t>(Repair::kinds)>;
  detail::CheckLevel level_;
  Counts counts_{};
  Counts reported_{};
};

}  // namespace kokkos_overlays::guard
