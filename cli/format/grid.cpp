#include "cli/format/grid.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "support/short_names.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

constexpr std::size_t gap = 2;

/// The terminal cells that printable text fills: two for a Chinese character, none for an accent.
std::size_t cells(std::string_view text) {
  std::size_t total = 0;
  while (!text.empty()) {
    utf8proc_int32_t letter = 0;
    const utf8proc_ssize_t bytes =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                         static_cast<utf8proc_ssize_t>(text.size()), &letter);
    total += bytes > 0 ? static_cast<std::size_t>(utf8proc_charwidth(letter)) : 1;
    text.remove_prefix(bytes > 0 ? static_cast<std::size_t>(bytes) : 1);
  }
  return total;
}

/// `shorten(limit)` counts characters, of which some fill two cells.
template <class Shorten>
std::string fit_with(std::size_t width, Shorten shorten) {
  std::string shown = shorten(width);
  for (std::size_t limit = width; cells(shown) > width;) shown = shorten(--limit);
  return shown;
}

std::size_t sum(const std::vector<std::size_t>& widths) {
  return std::accumulate(widths.begin(), widths.end(), std::size_t{0});
}

}  // namespace

Grid::Grid(std::string name_title, std::vector<Column> columns) : columns_(std::move(columns)) {
  Line titles{std::move(name_title), {}};
  for (const Column& column : columns_) titles.cells.push_back(column.title);
  add(std::move(titles));
}

void Grid::add(Line line) { lines_.push_back(std::move(line)); }

std::vector<std::size_t> Grid::column_widths(std::size_t room) const {
  std::vector<std::size_t> widths(columns_.size());
  for (const Line& line : lines_) {
    for (std::size_t i = 0; i < line.cells.size(); ++i) {
      widths[i] = std::max(widths[i], gap + line.cells[i].size());
    }
  }
  int last_order = 0;
  for (const Column& column : columns_) last_order = std::max(last_order, column.drop_order);
  for (int order = 1; order <= last_order && sum(widths) > room; ++order) {
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (columns_[i].drop_order == order) widths[i] = 0;
    }
  }
  return widths;
}

std::string Grid::render(std::size_t width) const {
  std::size_t longest = 0;
  for (const Line& line : lines_) {
    longest = std::max(longest, line.indent + cells(fit(line.name, width)));
  }
  const std::size_t readable = std::max<std::size_t>(18, width / 3);
  constexpr std::size_t least = 4;
  const std::vector<std::size_t> widths = column_widths(width - std::min(longest, readable));
  const std::size_t room = std::min(longest, std::max(width, sum(widths) + least) - sum(widths));

  std::vector<std::string> names;
  names.reserve(lines_.size());
  for (const Line& line : lines_) names.push_back(line.name);
  support::NameShortener shortener(names);
  std::size_t name_width = 0;
  for (std::size_t row = 0; row < lines_.size(); ++row) {
    const Line& line = lines_[row];
    const std::size_t indent = room == longest ? line.indent : std::min(line.indent, room / 2);
    names[row] = std::string(indent, ' ') + fit_with(room - indent, [&](std::size_t limit) {
                   return shortener.shorten(line.name, limit);
                 });
    name_width = std::max(name_width, cells(names[row]));
  }

  std::string text;
  for (std::size_t row = 0; row < lines_.size(); ++row) {
    const Line& line = lines_[row];
    text.append(names[row]).append(name_width - cells(names[row]), ' ');
    for (std::size_t i = 0; i < line.cells.size(); ++i) {
      if (widths[i] > 0) text.append(widths[i] - line.cells[i].size(), ' ').append(line.cells[i]);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string fit(std::string_view text, std::size_t width) {
  return fit_with(width, [&](std::size_t limit) { return support::shorten(text, limit); });
}

std::string wrap(std::string_view text, std::size_t width) {
  std::string lines;
  std::size_t used = 0;
  for (const std::string_view whole_word : support::split(text, ' ')) {
    const std::string word = fit(whole_word, width);
    if (used > 0) {
      const bool fits = used + 1 + cells(word) <= width;
      lines += fits ? ' ' : '\n';
      used = fits ? used + 1 : 0;
    }
    lines += word;
    used += cells(word);
  }
  return lines + '\n';
}

}  // namespace kokkos_overlays::cli
