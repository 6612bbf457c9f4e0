#include "cli/report/report.hpp"

#include <stdexcept>

#include "cli/io/console.hpp"
#include "cli/io/load.hpp"
#include "cli/io/output.hpp"
#include "cli/report/facts.hpp"
#include "cli/report/formats.hpp"
#include "cli/report/notes.hpp"
#include "cli/report/tau_folder.hpp"
#include "profile/writer.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

void refuse_idle_options(const ReportOptions& options, const std::string& format) {
  if (options.top && format != "table") {
    throw std::runtime_error("--top works with the format table only, not with " + format + ".");
  }
  const bool is_tree = format == "folded" || format == "hatchet";
  if (!options.table.empty() && format != "csv" && !(is_tree && options.table == "kernels")) {
    throw std::runtime_error("--table " + options.table + " does not work with the format " +
                             format + ". Add --format csv.");
  }
  if ((options.by == "time" || options.by == "function") && !options.table.empty()) {
    throw std::runtime_error("--by " + options.by + " shows the " +
                             (options.by == "time" ? "history" : "functions") +
                             ", so it does not work with --table " + options.table + ".");
  }
  if (!options.by.empty() && !options.table.empty() && options.table != "kernels") {
    throw std::runtime_error("--by groups kernels, so it does not work with --table " +
                             options.table + ".");
  }
  // The page and the JSON always have the history and the functions.
  if ((options.by == "time" || options.by == "function") && !is_tree && format != "tau") return;
  if (!options.by.empty() && format != "table" && format != "csv") {
    throw std::runtime_error("--by works with the formats table and csv only, not with " + format +
                             ".");
  }
}

std::string as_profile(const Run& run) {
  std::string text;
  profile::write(run.merged, [&](std::string_view part) { text += part; });
  return text;
}

/// The same run as a profile that covers only kernels would show it.
Run kernels_only(const Run& run) {
  profile::Profile kernels = run.merged;
  kernels.breakdown.reset();
  return Run(std::move(kernels));
}

std::string as_csv(const Run& run, const ReportOptions& options) {
  if (options.by == "time") return table_as_csv(run, "history");
  if (options.by == "function") return table_as_csv(run, "functions");
  if (options.table.empty() || options.table == "kernels") {
    return table_as_csv(run, "kernels",
                        options.by == "kernel" ? Grouping::kernel : Grouping::region);
  }
  if (!run.is_whole()) {
    throw std::runtime_error("this profile covers only kernels, so it has no table " +
                             options.table + ". Record the run again to get it.");
  }
  if (support::starts_with(options.table, "mpi") && !run.merged.mpi_seconds) {
    throw std::runtime_error(
        "this profile has no table " + options.table + ". " +
        support::describe_missed_mpi(
            false, support::printable(run.merged.mpi_missed.value_or(
                       "the program has no MPI, or an earlier release recorded it"))));
  }
  return table_as_csv(run, options.table);
}

std::string render(const Run& run, const std::string& format, const ReportOptions& options,
                   const Output& output) {
  if ((options.by == "time" || options.table == "history") && run.merged.history.empty()) {
    throw std::runtime_error(
        "this profile has no history, because an earlier release wrote it. Record the run again "
        "to get one.");
  }
  if ((options.by == "function" || options.table == "functions") && !run.merged.cpu_rate) {
    throw std::runtime_error(
        "this profile has no functions: " +
        support::printable(run.merged.cpu_missed.value_or(
            "KOKKOS_TOOLS_SAMPLER_CPU_RATE was 0, or an earlier release recorded it")) +
        ".");
  }
  if (format == "html") return as_html(run);
  if (format == "json") return as_profile(run);
  if (format == "csv") return as_csv(run, options);
  if (format == "table") {
    std::optional<Grouping> by;
    if (options.by == "kernel") by = Grouping::kernel;
    if (options.by == "region") by = Grouping::region;
    if (options.by == "time") by = Grouping::time;
    if (options.by == "function") by = Grouping::function;
    return as_table(run, {by, output.width(), output.is_terminal(), options.top});
  }
  const auto as_tree = format == "folded" ? as_folded : as_hatchet;
  return options.table.empty() ? as_tree(run) : as_tree(kernels_only(run));
}

/// Only a table can show several runs, such as the programs of one job script.
std::string as_tables(const std::vector<std::string>& files, const ReportOptions& options,
                      const Output& output) {
  std::string text;
  for_each_run(files, [&](const Run& run, std::size_t number, std::size_t count) {
    if (number > 1) text += '\n';
    if (count > 1) text += heading_of(run, number, count) + '\n';
    text += render(run, "table", options, output);
  });
  return text;
}

}  // namespace

std::vector<std::string> report_formats() {
  return {"table", "html", "csv", "json", "folded", "hatchet", "tau"};
}

std::vector<std::string> report_tables() {
  std::vector<std::string> tables;
  profile::for_each_table([&](const char* key, auto /*table*/, profile::Need need) {
    if (need != profile::Need::if_set) tables.emplace_back(key);
  });
  tables.insert(tables.end(),
                {"breakdown", "metadata", "processes", "mpi", "mpi_places", "functions"});
  return tables;
}

void report(const ReportOptions& options) {
  const std::string format = choose_format(options.format, options.output, report_formats());
  refuse_idle_options(options, format);
  const std::vector<std::string> files =
      profile_files(options.runs, format == "table" ? Programs::all : Programs::first);
  if (format == "tau") return write_tau_folder(files, options.output);
  refuse_to_overwrite(options.output, files);
  const Output output(options.output);
  if (format == "table") return output.deliver(as_tables(files, options, output));
  const Run run = load_run(files);
  output.deliver(render(run, format, options, output));
  for (const std::string& warning : warnings_of(run)) say(warning);
}

}  // namespace kokkos_overlays::cli
