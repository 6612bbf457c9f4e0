// A table as finished text, before it is laid out for a terminal or a page.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "cli/format/grid.hpp"

namespace kokkos_overlays::cli {

/// A table with nothing to show has no lines.
struct Listing {
  std::string title;
  std::vector<Grid::Column> columns;
  std::vector<Grid::Line> lines;
};

/// How many rows a listing shows.
struct RowLimit {
  std::size_t most = 0;  ///< 0 shows all.
  std::string hint;      ///< It tells how to see the other rows.
};

std::size_t shown_of(std::size_t rows, const RowLimit& limit);
/// The name of the line that stands for the rows beyond the limit.
std::string more_text(std::size_t hidden, const RowLimit& limit);

/// The table after a blank line, or nothing if it has no lines.
std::string render(Listing listing, std::size_t width);
/// The same for sentences, each of which begins a line.
std::string paragraph(const std::vector<std::string>& notes, std::size_t width);

}  // namespace kokkos_overlays::cli
