#include "cli/format/plots.hpp"

#include <algorithm>
#include <cmath>

#include "cli/format/page.hpp"
#include "page_sources.hpp"

namespace kokkos_overlays::cli {
namespace {

Json axis_data(const Plot::Axis& axis) {
  const auto tick_data = [](const Plot::Tick& tick) {
    return Json{{"at", tick.at}, {"text", tick.text}};
  };
  return {{"title", axis.title},
          {"logarithmic", axis.is_logarithmic},
          {"ticks", list_of(axis.ticks, tick_data)}};
}

Json curve_data(const Plot::Series& series) {
  const auto point_data = [](const Plot::Point& at) {
    return Json{{"x", at.x}, {"y", at.y}, {"low", at.low}, {"high", at.high}, {"text", at.text}};
  };
  return {{"name", series.name},
          {"ideal", series.is_ideal},
          {"points", list_of(series.points, point_data)}};
}

Json plot_data(const Plot& plot) {
  return {{"title", plot.title},
          {"x", axis_data(plot.x)},
          {"y", axis_data(plot.y)},
          {"series", list_of(plot.series, curve_data)}};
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
            {"listings", list_of(listings, listing_data)},
            {"plots", list_of(plots, plot_data)}};
  data["shortNames"] = short_names_data(data, {"listings"});
  return make_page("Kokkos runs", page::plots_html, page::plots_js, data);
}

}  // namespace kokkos_overlays::cli
