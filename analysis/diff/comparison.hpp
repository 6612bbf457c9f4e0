// What changed between two sides, and how sure that is. docs/diff.md explains the method.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/diff/side.hpp"
#include "profile/tally.hpp"

namespace kokkos_overlays::analysis {

enum class Verdict { slower, faster, within_error, cannot_tell, is_new, missing };

/// Means over one side's runs.
struct Average {
  double launches = 0;
  std::optional<double> seconds;  ///< Empty where a run did not time it well enough to compare.

  std::optional<double> seconds_per_launch() const;
};

struct Change {
  std::string name;
  Average before;
  Average after;
  bool gated = false;              ///< Large enough for --fail-above to apply.
  std::optional<double> change;    ///< Of the time: 0.3 is 30% slower.
  std::optional<Interval> bounds;  ///< Of `change`.
  Verdict verdict = Verdict::cannot_tell;
};

struct Comparison {
  std::size_t runs_before = 0;
  std::size_t runs_after = 0;
  bool noise_known = false;  ///< There are enough runs to take the error from their spread.
  Change total;
  std::vector<Change> kernels;  ///< The longest first.
  std::vector<std::string> notes;
};

Comparison compare(const Sides& sides);

}  // namespace kokkos_overlays::analysis
