// The forms that a report can take. docs/report.md describes each.
#pragma once

#include <cstddef>
#include <string>

#include "analysis/run.hpp"

namespace kokkos_overlays::cli {

using analysis::Node;
using analysis::Run;

enum class Grouping { kernel, region };

struct TableLayout {
  Grouping by = Grouping::kernel;
  std::size_t width = 0;
  std::size_t most_kernels = 0;  ///< 0 shows all.
};

std::string as_table(const Run& run, const TableLayout& layout);
std::string as_csv(const Run& run, Grouping by);
std::string as_html(const Run& run);
std::string as_folded(const Run& run);
std::string as_hatchet(const Run& run);

}  // namespace kokkos_overlays::cli
