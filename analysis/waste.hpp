// How much of a run's core time was wasted, and on what.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "profile/profile.hpp"

namespace kokkos_overlays::analysis {

/// In core seconds. docs/many-runs.md has the definition. No second is in two of the causes.
struct Waste {
  static constexpr std::array<std::string_view, 4> causes{"placement", "startup", "mpi",
                                                          "host-code"};

  double core_seconds = 0;
  std::array<double, causes.size()> by_cause{};
  double judged_seconds = 0;  ///< The core time of the profiles that describe their process.

  /// Adds the ranks of a profile. It needs only the header, and the `processes` of a merged one.
  void add(const profile::Profile& part);
  void add(const Waste& other);

  std::optional<double> wasted() const;
  /// The largest, unless all are negligible.
  std::optional<std::string> cause() const;
};

}  // namespace kokkos_overlays::analysis
