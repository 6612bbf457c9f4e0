// What the head of a report says about a run. All text is printable.
#pragma once

#include <string>
#include <vector>

#include "cli/report/figures.hpp"

namespace kokkos_overlays::cli {

/// The command that was run, or nothing.
std::string title_of(const Run& run);

/// Ranks, cores, wall time, samples, mode and cost, a few words each.
std::vector<std::string> facts_of(const Run& run);

/// The line before each of several runs.
std::string heading_of(const Run& run, std::size_t number, std::size_t count);

}  // namespace kokkos_overlays::cli
