#include "cli/io/plots.hpp"

#include <algorithm>
#include <cmath>

#include "cli/io/page.hpp"
#include "page_sources.hpp"
#include "support/short_names.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

Json axis_data(const Plot::Axis& axis) {
  Json ticks = Json::array();
  for (const auto& [at, text] : axis.ticks) ticks.push_back({{"at", at}, {"text", text}});
  return {{"title", axis.title}, {"logarithmic", axis.is_logarithmic}, {"ticks", std::move(ticks)}};
}

Json plot_data(const Plot& plot) {
  Json series = Json::array();
  for (const Plot::Series& one : plot.series) {
    Json points = Json::array();
    for (const auto& [x, y, low, high, text] : one.points)
      points.push_back({{"x", x}, {"y", y}, {"low", low}, {"high", high}, {"text", text}});
    series.push_back({{"name", one.name}, {"ideal", one.is_ideal}, {"points", std::move(points)}});
  }
  return {{"title", plot.title},
          {"x", axis_data(plot.x)},
          {"y", axis_data(plot.y)},
          {"series", std::move(series)}};
}

}  // namespace

std::vector<double> round_steps(double most) {
  constexpr double most_steps = 6;
  most = std::max(most, 1e-9);
  const double power = std::pow(10, std::floor(std::log10(most / most_steps)));
  double step = 10 * power;
  for (const double factor : {5, 2, 1})
    step = most <= most_steps * factor * power ? factor * power : step;
  std::vector<double> steps{0};
  while (steps.back() < most) steps.push_back(step * static_cast<double>(steps.size()));
  return steps;
}

std::string Study::text(std::size_t width) const {
  std::string all = wrap(title, width);
  for (const Listing& listing : listings) all += render(listing, width);
  all += paragraph(notes, width);
  return conclusion.empty() ? all : all + paragraph({conclusion}, width);
}

std::string Study::page() const {
  Json data{{"title", title},
            {"conclusion", conclusion},
            {"notes", notes},
            {"listings", Json::array()},
            {"plots", Json::array()}};
  for (const Listing& listing : listings) {
    Json& table = data["listings"].emplace_back(listing_data(listing));
    std::vector<std::string> names;
    for (const Json& line : table["lines"]) names.push_back(line["name"]);
    support::NameShortener shortener(names);
    for (const std::string& name : names)
      table["shortNames"][name] = shortener.shorten(name, support::name_limit);
  }
  for (const Plot& plot : plots) data["plots"].push_back(plot_data(plot));
  return make_page(page::plots_html, page::plots_js, data);
}

}  // namespace kokkos_overlays::cli
