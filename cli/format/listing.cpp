#include "cli/format/listing.hpp"

#include <algorithm>
#include <utility>

namespace kokkos_overlays::cli {

std::size_t shown_of(std::size_t rows, const RowLimit& limit) {
  return limit.most == 0 ? rows : std::min(rows, limit.most);
}

std::string more_text(std::size_t hidden, const RowLimit& limit) {
  return "(" + std::to_string(hidden) + " more" + (limit.hint.empty() ? "" : ": ") + limit.hint +
         ")";
}

std::string render(Listing listing, std::size_t width) {
  if (listing.lines.empty()) return "";
  Grid grid(listing.title, listing.columns);
  for (Grid::Line& line : listing.lines) grid.add(std::move(line));
  return "\n" + grid.render(width);
}

std::string paragraph(const std::vector<std::string>& notes, std::size_t width) {
  std::string text = notes.empty() ? "" : "\n";
  for (const std::string& note : notes) text += wrap(note, width);
  return text;
}

}  // namespace kokkos_overlays::cli
