#include "cli/io/page.hpp"

#include "page_sources.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

/// Within a script element only `<` can start markup, and in JSON it occurs only within strings.
std::string script_safe(const std::string& json) {
  std::string safe;
  for (const char letter : json) safe += letter == '<' ? "\\u003c" : std::string(1, letter);
  return safe;
}

void fill(std::string& page, std::string_view marker, std::string_view content) {
  page.replace(page.find(marker), marker.size(), content);
}

}  // namespace

Json listing_data(const Listing& listing) {
  Json titles = Json::array({listing.title});
  for (const Grid::Column& column : listing.columns) titles.push_back(column.title);
  Json lines = Json::array();
  for (const Grid::Line& line : listing.lines) {
    lines.push_back(
        {{"name", support::printable(line.name)}, {"indent", line.indent}, {"cells", line.cells}});
  }
  return {{"titles", std::move(titles)}, {"lines", std::move(lines)}};
}

std::string make_page(std::string_view html, std::string_view script, const Json& data) {
  std::string text(html);
  fill(text, "/* style */", page::page_css);
  fill(text, "/* script */", std::string(page::page_js).append("\n").append(script));
  // Last, because a name may look like a marker.
  fill(text, "/* data */", script_safe(dump(data)));
  return text;
}

}  // namespace kokkos_overlays::cli
