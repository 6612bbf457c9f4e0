#include "cli/io/csv.hpp"

#include <fmt/format.h>

#include "support/text.hpp"

namespace kokkos_overlays::cli::csv {

/// A spreadsheet runs a cell that starts like a formula, quoted or not, unless `'` comes first.
std::string cell(const std::string& raw) {
  const std::string text = support::printable(raw);
  const bool like_formula = support::trim(text).find_first_of("=+-@") == 0;
  std::string quoted = like_formula ? "\"'" : "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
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
