#include "cli/survey/trends.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include "analysis/diff/statistics.hpp"
#include "profile/identity.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

using Surveyed = std::vector<const SurveyedRun*>;

// These keep the page small, and its labels apart.
constexpr std::size_t most_programs = 20;
constexpr std::size_t most_tags = 5;
constexpr std::size_t most_sizes = 6;
constexpr std::size_t most_ticks = 8;

/// The groups with most runs. Each keeps its order.
std::vector<Surveyed> largest_groups(const Surveyed& runs, std::size_t most,
                                     const std::function<std::string(const SurveyedRun&)>& key_of) {
  std::map<std::string, Surveyed> by_key;
  for (const SurveyedRun* run : runs) by_key[key_of(*run)].push_back(run);
  std::vector<Surveyed> groups;
  groups.reserve(by_key.size());
  for (auto& entry : by_key) groups.push_back(std::move(entry.second));
  std::stable_sort(groups.begin(), groups.end(),
                   [](const auto& a, const auto& b) { return a.size() > b.size(); });
  groups.resize(std::min(most, groups.size()));
  return groups;
}

struct Position {
  double x;
  std::string text;
};

/// Runs of one size are a series, and those at one position are one point with their spread.
Plot trend_plot(const Surveyed& runs, const std::string& against,
                const std::function<Position(const SurveyedRun&)>& position_of) {
  Plot plot{"Wall time of " + support::quote(runs.front()->program) + " by " + against,
            {against},
            {},
            {}};
  double longest = 0;
  for (const Surveyed& of_size :
       largest_groups(runs, most_sizes, [](const SurveyedRun& run) { return run.size.text(); })) {
    std::map<double, Surveyed> by_position;
    for (const SurveyedRun* run : of_size) by_position[position_of(*run).x].push_back(run);
    Plot::Series& series = plot.series.emplace_back(Plot::Series{of_size.front()->size.text()});
    for (const auto& [x, pooled] : by_position) {
      std::vector<double> times;
      for (const SurveyedRun* run : pooled) times.push_back(run->wall_seconds);
      const auto [least, most] = std::minmax_element(times.begin(), times.end());
      const double mean = analysis::mean_of(times);
      series.points.push_back({x, mean, *least, *most,
                               position_of(*pooled.front()).text + ": " +
                                   support::format_duration(mean) + "\n" +
                                   (pooled.size() > 1 ? std::to_string(pooled.size()) + " runs"
                                                      : support::shorten(pooled.front()->name))});
      longest = std::max(longest, *most);
    }
  }
  for (const double step : round_steps(longest))
    plot.y.ticks.push_back({step, support::format_duration(step)});
  return plot;
}

Plot plot_by_date(const Surveyed& runs) {
  Plot plot = trend_plot(runs, "date (UTC)", [](const SurveyedRun& run) {
    return Position{run.start, profile::utc_text(run.start)};
  });
  constexpr int steps = 4;
  const double first = runs.front()->start;
  const double span = runs.back()->start - first;
  const bool spans_days = span > 4 * 86400;
  for (int step = 0; step <= steps; ++step) {
    const std::string time = profile::utc_text(first + span * step / steps);
    plot.x.ticks.push_back(
        {first + span * step / steps,
         spans_days ? time.substr(0, 10) : time.substr(5, 5) + " " + time.substr(11, 5)});
  }
  return plot;
}

/// The values stand in the order of their first runs, as commits do.
Plot plot_by_tag(const Surveyed& all, const std::string& tag) {
  Surveyed runs;
  std::map<std::string, double> places;
  std::vector<std::string> values;
  for (const SurveyedRun* run : all) {
    const auto value = run->tags.find(tag);
    if (value == run->tags.end()) continue;
    runs.push_back(run);
    if (places.try_emplace(value->second, static_cast<double>(values.size())).second)
      values.push_back(value->second);
  }
  Plot plot = trend_plot(runs, support::shorten(tag), [&](const SurveyedRun& run) {
    return Position{places.at(run.tags.at(tag)), support::shorten(run.tags.at(tag))};
  });
  const std::size_t ticks = std::min(most_ticks, values.size());
  for (std::size_t i = 0; i < ticks; ++i) {
    constexpr std::size_t longest_value = 12;
    const std::size_t place = i * (values.size() - 1) / std::max<std::size_t>(1, ticks - 1);
    plot.x.ticks.push_back(
        {static_cast<double>(place), support::shorten(values[place], longest_value)});
  }
  return plot;
}

}  // namespace

std::vector<Plot> trend_plots(const std::vector<SurveyedRun>& runs) {
  Surveyed complete;
  for (const SurveyedRun& run : runs) {
    if (run.is_complete && run.start > 0) complete.push_back(&run);
  }
  std::stable_sort(complete.begin(), complete.end(),
                   [](const auto* a, const auto* b) { return a->start < b->start; });
  std::vector<Plot> plots;
  for (const Surveyed& of_program : largest_groups(
           complete, most_programs, [](const SurveyedRun& run) { return run.program; })) {
    std::map<std::string, std::set<std::string_view>> values;
    for (const SurveyedRun* run : of_program) {
      for (const auto& [name, value] : run->tags) values[name].insert(value);
    }
    std::size_t tags = 0;
    for (const auto& [name, distinct] : values) {
      if (distinct.size() > 1 && tags++ < most_tags) plots.push_back(plot_by_tag(of_program, name));
    }
    plots.push_back(plot_by_date(of_program));
  }
  return plots;
}

}  // namespace kokkos_overlays::cli
