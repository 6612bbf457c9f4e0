// What a reader must know about a run before trusting its numbers. All text is printable.
#pragma once

#include <string>
#include <vector>

#include "cli/report/figures.hpp"

namespace kokkos_overlays::cli {

/// A sentence or two for each way in which the numbers fall short of the whole truth.
std::vector<std::string> warnings_of(const Run& run);
/// The same without the warning on placement, which the diagnosis has too.
std::vector<std::string> limits_of(const Run& run);

/// What the marks in the run's figures mean.
std::vector<std::string> legend_of(const Run& run, bool is_brief = false);

}  // namespace kokkos_overlays::cli
