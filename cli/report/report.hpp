// `kokkos-overlay report`: merges the ranks of one run and shows them.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace kokkos_overlays::cli {

struct ReportOptions {
  std::vector<std::string> runs;
  std::string format;  ///< Empty: from the extension of `output`, or else a table.
  std::string output;
  std::string by;     ///< `kernel`, `region`, or empty for the format's own choice.
  std::string table;  ///< One of `report_tables`, or empty for the format's own choice.
  std::optional<std::size_t> top;
};

std::vector<std::string> report_formats();
std::vector<std::string> report_tables();

void report(const ReportOptions& options);

}  // namespace kokkos_overlays::cli
