#include "cli/format/markdown.hpp"

#include "support/short_names.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli::markdown {
namespace {

/// A run of backticks that the text does not hold.
std::string fence_for(const std::string& text, std::string fence) {
  while (support::contains(text, fence)) fence += '`';
  return fence;
}

/// A bar ends a cell even within code, unless an odd number of backslashes comes before it.
std::string code(const std::string& text) {
  std::string escaped;
  for (const char letter : support::trim(text).empty() ? "(unnamed)" : text) {
    if (letter == '|') escaped += support::ends_with(escaped, "\\") ? " \\" : "\\";
    escaped += letter;
  }
  const std::string fence = fence_for(escaped, "`");
  const char* gap = fence.size() > 1 ? " " : "";
  return fence + gap + escaped + gap + fence;
}

}  // namespace

std::string table(const Listing& listing) {
  std::string text = "| " + listing.title + " |";
  std::string rule = "|---|";
  for (const Grid::Column& column : listing.columns) {
    text += " " + column.title + " |";
    rule += "---:|";
  }
  text += "\n" + rule + "\n";
  std::vector<std::string> names;
  names.reserve(listing.lines.size());
  for (const Grid::Line& line : listing.lines) names.push_back(line.name);
  support::NameShortener shortener(names);
  for (const Grid::Line& line : listing.lines) {
    text += "| ";
    for (std::size_t i = 0; i < line.indent; i += 2) text += "&emsp;";
    text += code(shortener.shorten(line.name, support::name_limit)) + " |";
    for (const std::string& cell : line.cells) text += " " + cell + " |";
    text += '\n';
  }
  return text;
}

std::string block(const std::string& lines) {
  const std::string fence = fence_for(lines, "```");
  return fence + "text\n" + lines + fence + "\n";
}

}  // namespace kokkos_overlays::cli::markdown
