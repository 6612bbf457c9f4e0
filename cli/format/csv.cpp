#include "cli/format/csv.hpp"

#include <fmt/format.h>

#include "support/text.hpp"

namespace kokkos_overlays::cli::csv {

/// A spreadsheet runs a cell that starts like a formula, quoted or not, unless `'` comes first.
std::string cell(const std::string& raw) {
  const std::string text = support::printable(raw);
  const bool like_formula = support::trim(text).find_first_of("=+-@") == 0;
  return (like_formula ? "\"'" : "\"") + support::replace_all(text, "\"", "\"\"") + '"';
}

std::string cell(const profile::Path& path) { return cell(support::join(path, "/")); }
std::string cell(const profile::Source& source) {
  return cell(source.file + ":" + std::to_string(source.line));
}
std::string cell(double value) { return fmt::format("{:.12g}", value); }

std::string titles_of(const Line& line) {
  std::vector<std::string> titles;
  for (const auto& column : line) titles.emplace_back(column.first);
  return support::join(titles, ",") + "\n";
}

std::string cells_of(const Line& line) {
  std::vector<std::string> cells;
  for (const auto& column : line) cells.push_back(column.second);
  return support::join(cells, ",") + "\n";
}

std::string Sheet::text() const {
  std::string all = titles_of(titles);
  for (const Line& line : lines) all += cells_of(line);
  return all;
}

}  // namespace kokkos_overlays::cli::csv
