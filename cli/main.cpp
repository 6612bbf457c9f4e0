// The command line. CLI11 is slow to compile, so no other file includes it.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <exception>
#include <stdexcept>
#include <string>
#include <vector>

#include "cli/advise/advise.hpp"
#include "cli/diff/diff.hpp"
#include "cli/format/plots.hpp"
#include "cli/io/console.hpp"
#include "cli/record/record.hpp"
#include "cli/report/report.hpp"
#include "cli/scaling/scaling.hpp"
#include "cli/status/status.hpp"
#include "cli/survey/survey.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

using Words = std::vector<std::string>;

void add_keyword(CLI::App& command, const std::string& option, std::string& value,
                 const Words& accepted, const std::string& help) {
  const auto take = [&value, option, accepted](const std::string& text) {
    value = support::lowercase(support::trim(text));
    if (std::find(accepted.begin(), accepted.end(), value) != accepted.end()) return;
    refuse_value(option, text, "Accepted: " + support::join(accepted, ", ") + ".");
  };
  command.add_option_function<std::string>(option, take, help)
      ->type_name(support::join(accepted, "|"));
}

/// One value each time it is given, so that the program's name is never taken for a second.
void add_repeatable(CLI::App& command, const std::string& option, Words& values,
                    const std::string& type, const std::string& help) {
  command.add_option(option, values, help)->allow_extra_args(false)->type_name(type);
}

/// The names that a command reads. It needs at least one.
void add_inputs(CLI::App& command, const std::string& name, Words& values,
                const std::string& help) {
  command.add_option(name, values, help)->type_name("")->required();
}

template <class Count>
void add_top(CLI::App& command, Count& top) {
  const auto take = [&top](const std::string& text) {
    const std::optional<std::uint64_t> count = support::parse_whole(text);
    if (!count) refuse_value("--top", text, "Accepted: a whole number, 0 for all.");
    top = static_cast<std::size_t>(count.value_or(0));
  };
  command
      .add_option_function<std::string>("--top", take,
                                        "Show the first N rows of each table, 0 for all")
      ->type_name("N");
}

/// The options that `scaling` and `survey` share.
template <class Options>
void add_study_options(CLI::App& command, Options& options) {
  add_keyword(command, "--format", options.format, study_formats(),
              "Default: the extension of the output, or table");
  command.add_option("-o,--output", options.output, "Write here, not to stdout")->type_name("FILE");
  add_top(command, options.top);
}

CLI::App* add_record(CLI::App& app, RecordOptions& options) {
  CLI::App& command = *app.add_subcommand("record", "Run a program and write its profile");
  command.footer("Example: kokkos-overlay record --budget 1% -- ./app input.dat");
  command.prefix_command();
  command.add_option("-o,--output", options.output, "The profile (default: a new kokkos-profile*)")
      ->type_name("FILE");
  CLI::Option* rate =
      command.add_option("--rate", options.rate, "Time one launch in N, instead of a budget")
          ->option_text("N");
  command
      .add_option("--budget", options.budget, "The slowdown that sampling aims for (default: 1%)")
      ->excludes(rate)
      ->option_text("P%");
  command.add_option("--include", options.include, "Only kernels whose name has this pattern")
      ->type_name("RE");
  command
      .add_option("--tune", options.tuning_cache, "The tuner's cache; behind mpirun, --tune=FILE")
      ->option_text("FILE");
  add_repeatable(command, "--tool", options.tools, "TOOL",
                 "Also feed a tool: a path, space-time-stack, tau, ncu:KERNEL, ...");
  add_repeatable(command, "--set", options.settings, "NAME=VALUE",
                 "Any setting of an overlay, as in SAMPLER_MODE=random");
  add_repeatable(command, "--tag", options.tags, "NAME=VALUE",
                 "A label for the profile, as in commit=4f2a");
  command.add_flag("--dry-run", options.dry_run, "Print the export lines for a job script instead");
  return &command;
}

CLI::App* add_report(CLI::App& app, ReportOptions& options) {
  CLI::App& command = *app.add_subcommand("report", "Show where the time of one run went");
  command.footer("Example: kokkos-overlay report run/ -o report.html");
  add_inputs(command, "RUN", options.runs, "The profiles of one run's ranks, or their folder");
  add_keyword(command, "--format", options.format, report_formats(),
              "Default: the extension of the output, or table");
  command.add_option("-o,--output", options.output, "Write here, not to stdout. For tau, a folder")
      ->type_name("FILE");
  add_keyword(command, "--by", options.by, {"kernel", "region", "time", "function"},
              "Show all tables with each kernel summed over its regions, the tree of regions, the "
              "history, or the functions");
  add_keyword(command, "--table", options.table, report_tables(),
              "For CSV: " + support::join(report_tables(), ", "));
  command.get_option("--table")->type_name("NAME");
  add_top(command, options.top);
  return &command;
}

CLI::App* add_advise(CLI::App& app, AdviseOptions& options) {
  CLI::App& command =
      *app.add_subcommand("advise", "Say what bounds a run, and what to change first");
  command.footer("Example: kokkos-overlay advise run.json");
  add_inputs(command, "RUN", options.runs, "The profiles of one run's ranks, or their folder");
  add_keyword(command, "--format", options.format, {"table", "json"}, "Default: table");
  command.add_flag("--all", options.all, "Also list the changes that save under 0.5% of the run");
  return &command;
}

CLI::App* add_status(CLI::App& app, StatusOptions& options) {
  CLI::App& command =
      *app.add_subcommand("status", "List runs, and show where unfinished ones are");
  command.footer("Example: kokkos-overlay status ~/kokkos-profiles");
  add_inputs(command, "RUN", options.runs, "Profiles, archives, or folders to search at any depth");
  command.add_flag("--all", options.all_groups,
                   "Show every group of ranks, not only 8 for each run");
  return &command;
}

CLI::App* add_scaling(CLI::App& app, ScalingOptions& options) {
  CLI::App& command =
      *app.add_subcommand("scaling", "Compare runs with different numbers of ranks or threads");
  command.footer("Example: kokkos-overlay scaling run-1/ run-2/ run-4/ -o scaling.html");
  add_inputs(command, "RUN", options.runs, "Each a profile, or a folder of ranks");
  command.add_flag("--weak", options.weak, "The problem grows with the cores");
  add_study_options(command, options);
  return &command;
}

CLI::App* add_survey(CLI::App& app, SurveyOptions& options) {
  CLI::App& command =
      *app.add_subcommand("survey", "Rank many runs by the core time that they waste");
  command.footer("Example: kokkos-overlay survey /scratch/profiles --since 7d --by user");
  add_inputs(command, "FOLDER", options.folders, "Folders to search at any depth, or profiles");
  add_keyword(command, "--by", options.by, {"run", "user", "program"}, "Default: run");
  command
      .add_option("--since", options.since,
                  "Only runs from this date in UTC on, or of this age: 2026-03-01, 7d")
      ->type_name("TIME");
  add_repeatable(command, "--tag", options.tags, "NAME=VALUE",
                 "Only runs with this tag; may be repeated");
  add_keyword(command, "--table", options.table, report_tables(),
              "With CSV, this table of all profiles, as for report");
  command.get_option("--table")->type_name("NAME");
  add_study_options(command, options);
  return &command;
}

void add_diff(CLI::App& app, DiffOptions& options) {
  CLI::App& command = *app.add_subcommand("diff", "Compare runs before and after a change");
  command.footer(
      "Example: kokkos-overlay diff --before old-*.json --after new-*.json --fail-above 5%\n"
      "Exit status: 0 passed, 1 failed, 2 bad input or runs that cannot be compared.");
  command.add_option("RUNS", options.pair, "BEFORE AFTER: each a profile or a folder of ranks")
      ->type_name("");
  command.add_option("--before", options.before, "Runs before the change; three or more is best")
      ->type_name("RUN");
  command.add_option("--after", options.after, "Runs after it")->type_name("RUN");
  const auto take_limit = [&options](const std::string& text) {
    options.gate.fail_above = support::parse_percent(text);
    if (options.gate.fail_above >= 0.0) return;
    refuse_value("--fail-above", text, "Accepted: a percentage from 0%, with its sign, as in 5%.");
  };
  command
      .add_option_function<std::string>("--fail-above", take_limit,
                                        "Fail if wall or kernel time surely grew by more")
      ->type_name("P%");
  const auto take_groups = [&options](const Words& texts) {
    for (const std::string& text : texts) {
      try {
        options.groups.push_back(analysis::parse_group(text));
      } catch (const std::invalid_argument& error) {
        refuse_value("--group", text, error.what());
      }
    }
  };
  command
      .add_option_function<Words>("--group", take_groups,
                                  "Sum the matching kernels on both sides; may be repeated")
      ->allow_extra_args(false)
      ->type_name("NAME=REGEX");
  add_keyword(command, "--missing", options.gate.missing, {"off", "warn", "error"},
              "When a kernel no longer runs (default: warn)");
  add_keyword(command, "--format", options.format, {"table", "json", "markdown"}, "Default: table");
}

/// Takes away record's `--` and what follows, so that no word of the program's is ever parsed.
Words split_off_program(Words& words) {
  const auto dashes = std::find(words.begin(), words.end(), "--");
  if (words.empty() || words.front() != "record" || dashes == words.end()) return {};
  Words program(dashes, words.end());
  words.erase(dashes, words.end());
  return program;
}

/// Without a `--` before it, the program starts at the first word that is no option of ours.
Words program_of(Words unparsed, const Words& from_dashes) {
  if (unparsed.empty())
    return {from_dashes.begin() + (from_dashes.empty() ? 0 : 1), from_dashes.end()};
  if (support::starts_with(unparsed.front(), "-")) {
    throw std::runtime_error("record does not know " + support::quote(unparsed.front()) +
                             ". See kokkos-overlay record --help.");
  }
  unparsed.insert(unparsed.end(), from_dashes.begin(), from_dashes.end());
  return unparsed;
}

int run(Words words) {
  CLI::App app("Profiles the kernels of a Kokkos program at little cost.", "kokkos-overlay");
  app.set_version_flag("--version", "kokkos-overlay " KO_VERSION);
  app.require_subcommand(0, 1);
  RecordOptions record_options;
  ReportOptions report_options;
  DiffOptions diff_options;
  const CLI::App* record_command = add_record(app, record_options);
  const CLI::App* report_command = add_report(app, report_options);
  AdviseOptions advise_options;
  const CLI::App* advise_command = add_advise(app, advise_options);
  StatusOptions status_options;
  const CLI::App* status_command = add_status(app, status_options);
  add_diff(app, diff_options);
  ScalingOptions scaling_options;
  const CLI::App* scaling_command = add_scaling(app, scaling_options);
  SurveyOptions survey_options;
  const CLI::App* survey_command = add_survey(app, survey_options);

  const Words program = split_off_program(words);
  try {
    app.parse(Words(words.rbegin(), words.rend()));
    if (app.get_subcommands().empty())
      throw CLI::RequiredError("One of record, report, advise, status, diff, scaling and survey");
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    throw std::runtime_error(support::shorten(error.what(), 400) + ". See kokkos-overlay --help.");
  }

  if (record_command->parsed()) {
    record_options.command = program_of(record_command->remaining(), program);
    record(record_options);
  } else if (report_command->parsed()) {
    report(report_options);
  } else if (advise_command->parsed()) {
    advise(advise_options);
  } else if (status_command->parsed()) {
    return status(status_options);
  } else if (scaling_command->parsed()) {
    scaling(scaling_options);
  } else if (survey_command->parsed()) {
    return survey(survey_options);
  } else {
    return diff(diff_options);
  }
  return 0;
}

}  // namespace
}  // namespace kokkos_overlays::cli

int main(int argc, char** argv) {
  namespace cli = kokkos_overlays::cli;
  try {
    return cli::run({argv + std::min(argc, 1), argv + argc});
  } catch (const std::exception& error) {
    cli::say(error.what());
    return cli::bad_input_status;
  }
}
