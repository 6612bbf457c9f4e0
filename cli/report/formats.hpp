// The forms that a report can take. docs/report.md describes each.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "cli/format/csv.hpp"
#include "cli/report/figures.hpp"

namespace kokkos_overlays::cli {

enum class Grouping { kernel, region, time, function };

struct TableLayout {
  std::optional<Grouping> by;  ///< Without it and `top`, the report is brief.
  std::size_t width = 0;
  bool is_terminal = false;
  std::optional<std::size_t> top;  ///< The most rows of each table. 0 shows all.
};

std::string as_table(const Run& run, const TableLayout& layout);
std::string as_html(const Run& run);
std::string as_folded(const Run& run);
std::string as_hatchet(const Run& run);

/// `table` is one of `report_tables`. `by` says whether the kernels are summed over their regions.
/// The sheet has the same columns for every profile. The text has only those that this one can
/// fill.
csv::Sheet table_as_sheet(const Run& run, const std::string& table, Grouping by = Grouping::region);
std::string table_as_csv(const Run& run, const std::string& table, Grouping by = Grouping::region);

}  // namespace kokkos_overlays::cli
