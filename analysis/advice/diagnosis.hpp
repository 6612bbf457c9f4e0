// The first lines of every report: what bounds the run, its largest item, and what else is wrong.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/run.hpp"

namespace kokkos_overlays::analysis {

struct Advice;

struct Diagnosis {
  /// It is empty if the profile covers only kernels, and those are the smaller part of the run.
  std::optional<std::string> bound_by;
  std::vector<std::string> subjects;  ///< The whole name of the largest item, if it has one.
  std::string text;                   ///< It is printable.
};

/// `list` is sorted as in an `AdviceList`.
Diagnosis diagnose(const Run& run, const std::vector<Advice>& list);

}  // namespace kokkos_overlays::analysis
