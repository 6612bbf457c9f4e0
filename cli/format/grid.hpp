// Text laid out for a terminal of a given width.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace kokkos_overlays::cli {

/// A table of names and, to their right, figures. Where it is too wide, names are shortened
/// and then columns are left out, in their `drop_order`.
class Grid {
 public:
  struct Column {
    std::string title;
    int drop_order = 0;  ///< 1 goes first; 0 always stays.
  };
  struct Line {
    std::string name;  ///< Any bytes.
    std::vector<std::string> cells;
    std::size_t indent = 0;
  };

  Grid(std::string name_title, std::vector<Column> columns);
  void add(Line line);
  std::string render(std::size_t width) const;

 private:
  /// Each column's width with its gap, or 0 where it is left out.
  std::vector<std::size_t> column_widths(std::size_t room) const;

  std::vector<Column> columns_;
  std::vector<Line> lines_;
};

/// Printable, and at most `width` terminal cells wide.
std::string fit(std::string_view text, std::size_t width);

/// Printable `text` as lines of at most `width` cells, each with its line end.
std::string wrap(std::string_view text, std::size_t width);

}  // namespace kokkos_overlays::cli
