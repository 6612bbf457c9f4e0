#include "cli/scaling/scaling.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/processes.hpp"
#include "analysis/scaling.hpp"
#include "cli/format/csv.hpp"
#include "cli/format/json.hpp"
#include "cli/format/plots.hpp"
#include "cli/io/console.hpp"
#include "cli/io/load.hpp"
#include "cli/io/output.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

using analysis::RunSize;
using analysis::ScaledRow;
using analysis::ScaledTime;
using analysis::Scaling;

std::string duration_cell(const std::optional<double>& seconds) {
  if (!seconds) return "-";
  return (*seconds < 0 ? "-" : "") + support::format_duration(std::abs(*seconds));
}

std::string speedup_cell(const ScaledTime& time) {
  return time.speedup ? support::format_fixed(*time.speedup, 2) : "-";
}

std::string efficiency_cell(const ScaledTime& time) {
  return time.efficiency ? support::percent(*time.efficiency, 0) : "-";
}

Listing size_listing(const Scaling& study) {
  Listing listing{
      "Size", {{"Runs", 2}, {"Wall time"}, {"Spread", 1}, {"Speed-up"}, {"Efficiency"}}, {}};
  for (std::size_t i = 0; i < study.sizes.size(); ++i) {
    const ScaledTime& time = study.wall.times[i];
    const std::size_t runs = study.sizes[i].runs;
    listing.lines.push_back(
        {study.sizes[i].text(),
         {std::to_string(runs), duration_cell(time.seconds),
          runs > 1 ? duration_cell(time.least) + " to " + duration_cell(time.most) : "-",
          speedup_cell(time), efficiency_cell(time)}});
  }
  return listing;
}

/// A narrow table loses the sizes between the first and the last.
Listing scaled_listing(const char* title, const std::vector<ScaledRow>& rows, const Scaling& study,
                       const RowLimit& limit) {
  Listing listing{title, {}, {}};
  for (const RunSize& size : study.sizes) {
    const bool is_end = &size == &study.sizes.front() || &size == &study.sizes.back();
    listing.columns.push_back({std::to_string(size.ranks) + "x" + std::to_string(size.host_threads),
                               is_end ? 0 : static_cast<int>(listing.columns.size())});
  }
  listing.columns.insert(listing.columns.end(), {{"Speed-up"}, {"Efficiency"}, {"Lost"}});
  const std::size_t shown = shown_of(rows.size(), limit);
  for (std::size_t i = 0; i < shown; ++i) {
    const ScaledRow& row = rows[i];
    Grid::Line& line = listing.lines.emplace_back(Grid::Line{support::join(row.path, "/"), {}});
    for (const ScaledTime& time : row.times) line.cells.push_back(duration_cell(time.seconds));
    line.cells.insert(line.cells.end(),
                      {speedup_cell(row.times.back()), efficiency_cell(row.times.back()),
                       duration_cell(row.lost_seconds)});
  }
  if (shown < rows.size()) listing.lines.push_back({more_text(rows.size() - shown, limit), {}});
  return listing;
}

/// Strong scaling shows the speed-up on logarithmic axes, and weak scaling the efficiency.
Plot scaling_plot(const std::string& name, const ScaledRow& row, const Scaling& study) {
  Plot plot{(study.is_weak ? "Efficiency of " : "Speed-up of ") + name,
            {"Cores: ranks × threads", true},
            {"", !study.is_weak},
            {}};
  Plot::Series ideal{"ideal", {}, true};
  std::map<std::uint64_t, Plot::Series> by_threads;
  const bool has_one_rank_count =
      std::all_of(study.sizes.begin(), study.sizes.end(),
                  [&](const RunSize& size) { return size.ranks == study.sizes.front().ranks; });
  double least = 1;
  double most = 1;
  for (std::size_t i = 0; i < study.sizes.size(); ++i) {
    const RunSize& size = study.sizes[i];
    const ScaledTime& time = row.times[i];
    const double best = study.is_weak ? 1 : size.cores() / study.sizes.front().cores();
    if (ideal.points.empty() || ideal.points.back().x < size.cores()) {
      ideal.points.push_back({size.cores(), best, best, best, ""});
      plot.x.ticks.push_back({size.cores(), support::format_fixed(size.cores(), 0)});
    }
    most = std::max(most, best);
    if (!time.efficiency || !(time.least > 0.0)) continue;
    Plot::Series& series = by_threads[has_one_rank_count ? 0 : size.host_threads];
    series.name = has_one_rank_count
                      ? "measured"
                      : support::count_of(size.host_threads, "thread", "threads") + " a rank";
    const double value = best * *time.efficiency;
    series.points.push_back({size.cores(), value, value * *time.seconds / *time.most,
                             value * *time.seconds / *time.least,
                             size.text() + ": " + duration_cell(time.seconds) + ", speed-up " +
                                 speedup_cell(time) + ", efficiency " + efficiency_cell(time)});
    least = std::min(least, series.points.back().low);
    most = std::max(most, series.points.back().high);
  }
  if (study.is_weak) {
    for (const double step : round_steps(most))
      plot.y.ticks.push_back({step, support::percent(step, 0)});
  } else {
    // The spread of the baseline may reach a little below the axis.
    for (auto power = static_cast<int>(std::floor(std::log2(1.1 * least)));
         power <= std::ceil(std::log2(most)); ++power)
      plot.y.ticks.push_back({std::exp2(power), support::format_number(std::exp2(power)) + "×"});
  }
  for (auto& entry : by_threads) plot.series.push_back(std::move(entry.second));
  plot.series.push_back(std::move(ideal));
  return plot;
}

Study study_of(const Scaling& scaled, const std::string& program, const RowLimit& limit) {
  Study study{
      (scaled.is_weak ? "Weak scaling of " : "Strong scaling of ") + support::quote(program),
      {size_listing(scaled), scaled_listing("Region", scaled.regions, scaled, limit),
       scaled_listing("Kernel", scaled.kernels, scaled, limit)},
      scaled.notes,
      scaled.limit.text};
  study.notes.emplace_back(
      "4x2 means 4 ranks of 2 threads. The times of regions and kernels are means over ranks. Lost "
      "is the time beyond ideal scaling in the largest run.");
  study.plots.push_back(scaling_plot("the whole run", scaled.wall, scaled));
  for (const std::vector<ScaledRow>* rows : {&scaled.regions, &scaled.kernels}) {
    for (std::size_t i = 0; i < shown_of(rows->size(), limit); ++i) {
      const char* kind = rows == &scaled.regions ? "region " : "kernel ";
      study.plots.push_back(
          scaling_plot(kind + support::quote_name((*rows)[i].path.back()), (*rows)[i], scaled));
    }
  }
  return study;
}

Json scaled_rows_json(const std::vector<ScaledRow>& rows, bool are_regions) {
  Json list = Json::array();
  for (const ScaledRow& row : rows) {
    Json& json = list.emplace_back(are_regions ? Json{{"path", row.path}}
                                               : Json{{"name", row.path.front()}});
    for (const ScaledTime& time : row.times) {
      json["seconds"].push_back(or_null(time.seconds));
      json["speedup"].push_back(or_null(time.speedup));
      json["efficiency"].push_back(or_null(time.efficiency));
    }
    json["lost_seconds"] = or_null(row.lost_seconds);
  }
  return list;
}

std::string scaling_as_json(const Scaling& study) {
  Json runs = Json::array();
  for (std::size_t i = 0; i < study.sizes.size(); ++i) {
    const ScaledTime& time = study.wall.times[i];
    runs.push_back({{"ranks", study.sizes[i].ranks},
                    {"host_threads", study.sizes[i].host_threads},
                    {"repeats", study.sizes[i].runs},
                    {"wall_seconds", or_null(time.seconds)},
                    {"wall_seconds_min", or_null(time.least)},
                    {"wall_seconds_max", or_null(time.most)},
                    {"speedup", or_null(time.speedup)},
                    {"efficiency", or_null(time.efficiency)}});
  }
  const analysis::ScalingLimit& limit = study.limit;
  return dump({{"weak", study.is_weak},
               {"runs", std::move(runs)},
               {"regions", scaled_rows_json(study.regions, true)},
               {"kernels", scaled_rows_json(study.kernels, false)},
               {"limit",
                {{"cause", or_null(limit.cause)},
                 {"subjects", limit.subjects},
                 {"lost_seconds", or_null(study.wall.lost_seconds)},
                 {"serial_seconds", limit.serial_seconds},
                 {"imbalance_seconds", limit.imbalance_seconds},
                 {"communication_seconds", limit.communication_seconds},
                 {"text", limit.text}}},
               {"notes", study.notes}},
              1);
}

std::string scaling_as_csv(const Scaling& study) {
  using csv::cell;
  csv::Sheet sheet;
  const auto add = [&](const std::string& type, const ScaledRow& row) {
    for (std::size_t i = 0; i < study.sizes.size(); ++i) {
      const RunSize& size = study.sizes[i];
      const ScaledTime& time = row.times[i];
      sheet.lines.push_back(
          {{"type", cell(type)},
           {"name", cell(row.path)},
           {"ranks", cell(size.ranks)},
           {"host_threads", cell(size.host_threads)},
           {"repeats", cell(std::uint64_t{size.runs})},
           {"seconds", cell(time.seconds)},
           {"seconds_min", cell(time.least)},
           {"seconds_max", cell(time.most)},
           {"speedup", cell(time.speedup)},
           {"efficiency", cell(time.efficiency)},
           {"lost_seconds", &size == &study.sizes.back() ? cell(row.lost_seconds) : ""}});
    }
  };
  add("run", study.wall);
  for (const ScaledRow& row : study.regions) add("region", row);
  for (const ScaledRow& row : study.kernels) add("kernel", row);
  sheet.titles = sheet.lines.front();
  return sheet.text();
}

}  // namespace

void scaling(const ScalingOptions& options) {
  const std::string format = choose_format(options.format, options.output, study_formats());
  const Output output(options.output);
  analysis::Side runs = load_each(options.runs, options.output);
  const std::string program = analysis::program_of(runs.front().merged);
  const Scaling scaled = analysis::study_scaling(std::move(runs), options.weak);
  if (format == "json") return output.deliver(scaling_as_json(scaled));
  if (format == "csv") {
    for (const std::string& note : scaled.notes) say(note);
    return output.deliver(scaling_as_csv(scaled));
  }
  const Study study = study_of(scaled, program, {options.top, "--top 0"});
  output.deliver(format == "html" ? study.page() : study.text(output.width()));
}

}  // namespace kokkos_overlays::cli
