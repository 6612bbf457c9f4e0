#include "cli/survey/survey.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>

#include "analysis/processes.hpp"
#include "analysis/ranks.hpp"
#include "cli/format/json.hpp"
#include "cli/io/archives.hpp"
#include "cli/io/find.hpp"
#include "cli/io/output.hpp"
#include "cli/report/formats.hpp"
#include "cli/survey/selection.hpp"
#include "cli/survey/trends.hpp"

namespace kokkos_overlays::cli {
namespace {

using analysis::Waste;

constexpr const char* definition =
    "Core time is each rank's threads times its time. Waste is the time in which a thread had no "
    "core (placement), that before Kokkos started (startup), that in MPI calls (mpi), and host "
    "code (host-code), in which all threads but one are taken to be idle, and that one too if it "
    "sleeps.";

/// Visits the selected runs, each once, and keeps the exit status.
class Surveyor {
 public:
  explicit Surveyor(const SurveyOptions& options)
      : options_(options), selection_(options.since, options.tags) {}

  void for_each_run(const std::function<void(const FoundRun&)>& visit) {
    std::set<std::uint64_t> seen;
    const auto select = [&](const FoundRun& run) {
      refuse_to_overwrite(options_.output, run.files);
      if (selection_.has(run.ranks.front().header) && is_new(run, seen)) visit(run);
    };
    all_used_ = find_runs(options_.folders, select) && all_used_;
  }

  /// It is empty after a message if the file is damaged.
  std::optional<profile::Profile> read_whole(const std::string& file) {
    try {
      return read_profile(file, profile::Extent::whole);
    } catch (const profile::BadProfile& error) {
      say("cannot use " + quote_path(file) + ": " + error.what() + ".");
      all_used_ = false;
      return std::nullopt;
    }
  }

  int exit_status() const { return all_used_ ? 0 : bad_input_status; }

 private:
  /// A run may be there twice: as its ranks' files and merged, or as a folder and its archive.
  static bool is_new(const FoundRun& run, std::set<std::uint64_t>& seen) {
    const profile::Header& first = run.ranks.front().header;
    if (!first.run_id || !first.written_at) return true;
    double written = *first.written_at;
    for (const analysis::RankStatus& rank : run.ranks)
      written = std::min(written, rank.header.written_at.value_or(written));
    std::string key = *first.run_id + first.job_id.value_or("");
    profile::append_json(key, written);
    return seen.insert(support::stable_hash(key)).second;
  }

  const SurveyOptions& options_;
  RunSelection selection_;
  bool all_used_ = true;
};

SurveyedRun surveyed_of(const FoundRun& found, Surveyor& surveyor) {
  const profile::Header& first = found.ranks.front().header;
  SurveyedRun run;
  run.name = found.name;
  run.job_id = first.job_id;
  if (first.process) run.user = first.process->user;
  run.program = analysis::program_of(first);
  run.started = first.started;
  run.tags = first.tags.value_or(run.tags);
  run.start = std::max(0.0, first.written_at.value_or(0) - first.wall_seconds);
  run.size.ranks = 0;
  for (const analysis::RankStatus& rank : found.ranks) {
    profile::Profile part;
    static_cast<profile::Header&>(part) = rank.header;
    if (part.merged_ranks) part = surveyor.read_whole(found.files.front()).value_or(part);
    run.waste.add(part);
    run.size.ranks += analysis::ranks_of(part).size();
    if (part.process)
      run.size.host_threads = std::max(run.size.host_threads, threads_of(*part.process));
    run.wall_seconds = std::max(run.wall_seconds, part.wall_seconds);
    run.is_complete = run.is_complete && part.complete;
  }
  run.is_complete = run.is_complete && run.size.ranks == first.ranks.value_or(run.size.ranks);
  return run;
}

/// A run, or all runs of a user or a program.
struct Waster {
  std::string name;
  std::uint64_t runs = 0;
  Waste waste;
  const SurveyedRun* run = nullptr;
};

std::vector<Waster> wasters_of(const std::vector<SurveyedRun>& runs, const std::string& by) {
  std::vector<Waster> all;
  std::map<std::string, Waster> groups;
  for (const SurveyedRun& run : runs) {
    const std::string name = by == "run"    ? run.name
                             : by == "user" ? run.user.value_or("")
                                            : run.program;
    Waster& waster = by == "run" ? all.emplace_back(Waster{"", 0, {}, &run}) : groups[name];
    waster.name = name;
    ++waster.runs;
    waster.waste.add(run.waste);
  }
  for (auto& entry : groups) all.push_back(std::move(entry.second));
  std::stable_sort(all.begin(), all.end(), [](const Waster& a, const Waster& b) {
    return a.waste.wasted() > b.waste.wasted();
  });
  return all;
}

std::string core_time(double seconds) {
  constexpr double hour = 3600;
  return seconds < hour
             ? support::format_duration(seconds)
             : support::format_fixed(seconds / hour, seconds < 100 * hour ? 1 : 0) + " h";
}

Listing waste_listing(const std::vector<SurveyedRun>& runs, const std::string& by,
                      const RowLimit& limit) {
  Listing listing{support::uppercase(by.substr(0, 1)) + by.substr(1),
                  {{"Core time", 4}, {"Wasted"}, {"Share", 5}, {"Cause"}},
                  {}};
  if (by != "run") listing.columns.push_back({"Runs", 1});
  if (by == "run")
    listing.columns.insert(listing.columns.end(), {{"Ranks", 1}, {"User", 3}, {"Program", 2}});
  const std::vector<Waster> all = wasters_of(runs, by);
  const std::size_t shown = shown_of(all.size(), limit);
  for (std::size_t i = 0; i < shown; ++i) {
    const auto& [name, count, waste, run] = all[i];
    const std::optional<double> wasted = waste.wasted();
    Grid::Line& line = listing.lines.emplace_back(Grid::Line{
        name.empty() ? "(unknown)" : name + (run != nullptr && !run->is_complete ? " *" : ""),
        {core_time(waste.core_seconds), wasted ? core_time(*wasted) : "-",
         wasted ? support::percent_of(*wasted, waste.judged_seconds, 0) : "-",
         waste.cause().value_or("-"), std::to_string(run != nullptr ? run->size.ranks : count)}});
    if (run != nullptr)
      line.cells.insert(line.cells.end(), {support::shorten(run->user.value_or("-"), 16),
                                           support::shorten(run->program, 20)});
  }
  if (shown < all.size()) listing.lines.push_back({more_text(all.size() - shown, limit), {}});
  return listing;
}

Study survey_of(const std::vector<SurveyedRun>& runs, const std::vector<std::string>& groupings,
                const RowLimit& limit) {
  Waste total;
  for (const SurveyedRun& run : runs) total.add(run.waste);
  Study study{support::count_of(runs.size(), "run", "runs") + " with " +
                  core_time(total.core_seconds) + " of core time",
              {},
              {definition},
              ""};
  if (const std::optional<double> wasted = total.wasted())
    study.title +=
        ", of which " + support::percent_of(*wasted, total.judged_seconds, 0) + " was wasted";
  for (const std::string& by : groupings) study.listings.push_back(waste_listing(runs, by, limit));
  if (std::any_of(runs.begin(), runs.end(), [](const auto& run) { return !run.is_complete; }))
    study.notes.emplace_back(
        "* The run has not finished, or lacks ranks. Its figures are of what was written.");
  if (std::any_of(runs.begin(), runs.end(), [](const auto& run) { return !run.waste.wasted(); }))
    study.notes.emplace_back(
        "A profile from before release 0.3 does not tell its waste, and counts one core a rank. "
        "The shares leave it out.");
  return study;
}

Json waster_json(const Waster& waster, const std::string& by) {
  Json json{{by, waster.name}};
  if (const SurveyedRun* run = waster.run) {
    json.update({{"job_id", or_null(run->job_id)},
                 {"user", or_null(run->user)},
                 {"program", run->program},
                 {"started", or_null(run->started)},
                 {"tags", run->tags},
                 {"ranks", run->size.ranks},
                 {"host_threads", run->size.host_threads},
                 {"wall_seconds", run->wall_seconds},
                 {"complete", run->is_complete}});
  } else {
    json["runs"] = waster.runs;
  }
  const Waste& waste = waster.waste;
  json.update({{"core_seconds", waste.core_seconds},
               {"wasted_core_seconds", or_null(waste.wasted())},
               {"cause", or_null(waste.cause())}});
  for (std::size_t i = 0; i < Waste::causes.size(); ++i) {
    std::string key = std::string(Waste::causes[i]) + "_core_seconds";
    std::replace(key.begin(), key.end(), '-', '_');
    json[key] = waste.wasted() ? Json(waste.by_cause[i]) : Json();
  }
  return json;
}

std::string survey_as_json(const std::vector<SurveyedRun>& runs) {
  Json json;
  for (const std::string by : {"run", "user", "program"}) {
    json[by + "s"] = Json::array();
    for (const Waster& waster : wasters_of(runs, by))
      json[by + "s"].push_back(waster_json(waster, by));
  }
  return dump(json, 1);
}

/// The columns are the keys of the JSON.
std::string survey_as_csv(const std::vector<SurveyedRun>& runs, const std::string& by) {
  const auto line_of_json = [](const Json& json) {
    csv::Line line;
    for (const auto& [key, value] : json.get_ref<const Json::object_t&>()) {
      line.emplace_back(key, value.is_string() ? csv::cell(value.get<std::string>())
                             : value.is_object()
                                 ? csv::cell(std::string(support::trim(dump(value))))
                             : value.is_number_float() ? csv::cell(value.get<double>())
                             : value.is_null()         ? ""
                                                       : value.dump());
    }
    return line;
  };
  const SurveyedRun any;
  std::string text =
      csv::titles_of(line_of_json(waster_json({"", 0, {}, by == "run" ? &any : nullptr}, by)));
  for (const Waster& waster : wasters_of(runs, by))
    text += csv::cells_of(line_of_json(waster_json(waster, by)));
  return text;
}

/// One rank's profile is in memory at a time.
void write_long_table(const std::string& table, Surveyor& surveyor, const Output::Sink& sink) {
  const auto long_line = [](const std::string& run, const profile::Header& rank,
                            const csv::Line& own) {
    csv::Line line{
        {"run", csv::cell(run)},
        {"rank", rank.merged_ranks ? "" : csv::cell(rank.rank)},
        {"tags", csv::json_cell(rank.tags.value_or(std::map<std::string, std::string>()))}};
    for (const auto& column : own) {
      if (column.first != "rank") line.push_back(column);
      if (column.first == "rank" && !column.second.empty()) line[1] = column;
    }
    return line;
  };
  sink(csv::titles_of(long_line("", {}, table_as_sheet(Run(profile::Profile()), table).titles)));
  surveyor.for_each_run([&](const FoundRun& found) {
    for (const std::string& file : found.files) {
      std::optional<profile::Profile> part = surveyor.read_whole(file);
      if (!part) continue;
      const Run rank(std::move(*part));
      std::string text;
      for (const csv::Line& line : table_as_sheet(rank, table).lines)
        text += csv::cells_of(long_line(found.name, rank.merged, line));
      sink(text);
    }
  });
}

}  // namespace

int survey(const SurveyOptions& options) {
  const std::string format = choose_format(options.format, options.output, study_formats());
  if (!options.table.empty() && format != "csv") {
    throw std::runtime_error("--table " + options.table + " does not work with the format " +
                             format + ". Add --format csv.");
  }
  Surveyor surveyor(options);
  const Output output(options.output);
  if (!options.table.empty()) {
    output.stream(
        [&](const Output::Sink& sink) { write_long_table(options.table, surveyor, sink); });
    return surveyor.exit_status();
  }
  std::vector<SurveyedRun> runs;
  surveyor.for_each_run([&](const FoundRun& run) { runs.push_back(surveyed_of(run, surveyor)); });
  if (runs.empty() && surveyor.exit_status() != 0) return surveyor.exit_status();
  if (runs.empty()) say("warning: no run matches --since and --tag.");
  const RowLimit limit{options.top, "--top 0"};
  if (format == "html") {
    Study study = survey_of(runs, {"run", "user", "program"}, limit);
    study.plots = trend_plots(runs);
    output.deliver(study.page());
  } else {
    output.deliver(format == "json"  ? survey_as_json(runs)
                   : format == "csv" ? survey_as_csv(runs, options.by)
                                     : survey_of(runs, {options.by}, limit).text(output.width()));
  }
  return surveyor.exit_status();
}

}  // namespace kokkos_overlays::cli
