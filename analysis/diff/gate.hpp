// Whether a comparison passes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/diff/comparison.hpp"

namespace kokkos_overlays::analysis {

struct Gate {
  std::optional<double> fail_above;  ///< A fraction.
  std::string missing = "warn";      ///< `off`, `warn` or `error`.

  /// `change` is the wall time, the total or a kernel.
  bool fails(const Change& change) const;
};

struct Decision {
  std::vector<std::string> failures;  ///< A sentence each; none is a pass.
  std::vector<std::string> warnings;  ///< What a pass does not vouch for.
};

Decision decide(const Comparison& comparison, const Gate& gate);

}  // namespace kokkos_overlays::analysis
