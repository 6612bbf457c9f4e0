#include "cli/format/page.hpp"

#include <algorithm>

#include "page_sources.hpp"
#include "support/short_names.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

void collect_names(const Json& data, std::vector<std::string>& names) {
  if (data.contains("name")) names.push_back(data["name"]);
  for (const Json& part : data) {
    if (part.is_structured()) collect_names(part, names);
  }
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

Json short_names_data(const Json& data, std::initializer_list<const char*> keys) {
  constexpr std::size_t longest_name = 48;
  std::vector<std::string> names;
  for (const char* key : keys) collect_names(data[key], names);
  std::sort(names.begin(), names.end());
  names.erase(std::unique(names.begin(), names.end()), names.end());
  support::NameShortener shortener(names);
  Json pairs = Json::array();
  for (const std::string& name : names) {
    const std::string shown = shortener.shorten(name, longest_name);
    if (shown != name) pairs.push_back(Json::array({name, shown}));
  }
  return pairs;
}

std::string make_page(std::string_view title, std::string_view body, std::string_view script,
                      const Json& data) {
  std::string text(page::page_html);
  fill(text, "<!-- title -->", title);
  fill(text, "<!-- body -->", body);
  fill(text, "/* style */", page::page_css);
  fill(text, "/* script */", std::string(page::page_js).append("\n").append(script));
  // Last, because a name may look like a marker.
  // Within a script element only `<` can start markup, and in JSON it occurs only within strings.
  fill(text, "/* data */", support::replace_all(dump(data), "<", "\\u003c"));
  return text;
}

}  // namespace kokkos_overlays::cli
