#include "cli/record/settings.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <map>
#include <stdexcept>

#include "cli/io/console.hpp"
#include "support/sampling_values.hpp"
#include "support/tags.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

constexpr const char* rate_variable = "KOKKOS_TOOLS_SAMPLER_RATE";
constexpr const char* budget_variable = "KOKKOS_TOOLS_SAMPLER_BUDGET";
constexpr const char* mode_variable = "KOKKOS_TOOLS_SAMPLER_MODE";

std::string checked_rate(const std::string& text) {
  if (const auto rate = support::parse_rate(text)) return std::to_string(*rate);
  const std::optional<std::uint64_t> meant = support::rate_meant_by(text);
  const std::string guess = meant ? " Did you mean " + std::to_string(*meant) + "?" : "";
  refuse_value("--rate", text,
               "Accepted: a whole number N from 1, to time one launch in N." + guess);
}

std::string checked_budget(const std::string& text) {
  if (support::parse_budget(text)) return std::string(support::trim(text));
  refuse_value("--budget", text,
               "Accepted: a percentage up to 100%, with its sign, as in 1% or 0.5%.");
}

/// The program may change its folder before Kokkos starts.
std::string checked_cache(const std::string& text) {
  if (support::trim(text).empty()) refuse_value("--tune", text, "Accepted: a file's path.");
  return std::filesystem::absolute(text);
}

/// `sampler_mode` and `KOKKOS_TOOLS_SAMPLER_MODE` are the same. The overlays judge the value.
std::string variable_of(const std::string& setting) {
  const std::size_t equals = setting.find('=');
  std::string name = support::uppercase(support::trim(std::string_view(setting).substr(0, equals)));
  std::replace(name.begin(), name.end(), '-', '_');
  const bool well_formed = equals != std::string::npos &&
                           std::all_of(name.begin(), name.end(), [](unsigned char letter) {
                             return std::isalnum(letter) != 0 || letter == '_';
                           });
  if (name == "KOKKOS_TOOLS_LIBS" || name == "KOKKOS_PROFILE_LIBRARY") {
    refuse_value("--set", setting, "record builds that list itself: name each tool with --tool.");
  }
  if (well_formed && support::starts_with(name, "KOKKOS")) return name;
  for (const char* overlay :
       {"SAMPLER_", "FILTER_", "TEE_", "GUARD_", "NSIGHT_", "TUNER_", "OVERLAY_"}) {
    if (well_formed && support::starts_with(name, overlay)) return "KOKKOS_TOOLS_" + name;
  }
  refuse_value(
      "--set", setting,
      "Accepted: OVERLAY_NAME=VALUE, as in SAMPLER_MODE=random, or the whole name of a KOKKOS "
      "variable.");
}

std::map<std::string, std::string> chosen_variables(const RecordOptions& options) {
  std::map<std::string, std::string> chosen;
  const auto choose = [&](const std::string& variable, const std::string& value) {
    const auto [earlier, is_new] = chosen.emplace(variable, value);
    if (is_new || earlier->second == value) return;
    throw std::runtime_error("the options set " + variable + " twice, to " +
                             support::quote(earlier->second) + " and " + support::quote(value) +
                             ".");
  };
  if (options.rate) choose(rate_variable, checked_rate(*options.rate));
  if (options.budget) choose(budget_variable, checked_budget(*options.budget));
  if (!options.output.empty()) choose(output_variable, options.output);
  if (!options.include.empty()) choose("KOKKOS_TOOLS_FILTER_INCLUDE", options.include);
  if (options.tuning_cache) choose(tuning_cache_variable, checked_cache(*options.tuning_cache));
  for (const std::string& setting : options.settings) {
    const std::string variable = variable_of(setting);
    choose(variable, setting.substr(setting.find('=') + 1));
  }
  return chosen;
}

std::string mode_of(const Launch& launch) {
  return support::lowercase(launch.value(mode_variable));
}

/// What the shell holds for the other way of sampling would contradict the option.
void drop_inherited_rivals(const RecordOptions& options, Launch& launch) {
  if (!options.rate && !options.budget) return;
  const char* rival = options.rate ? budget_variable : rate_variable;
  if (!launch.value(rival).empty()) launch.unset(rival);
  const std::string mode = mode_of(launch);
  if (!mode.empty() && (mode == "budget") != options.budget.has_value())
    launch.unset(mode_variable);
}

/// A module file or a job script may have set tags too. Later ones win.
void add_tags(const std::vector<std::string>& tags, Launch& launch) {
  constexpr const char* variable = "KOKKOS_TOOLS_SAMPLER_TAGS";
  for (const std::string& tag : tags) {
    if (!support::parse_tag(tag))
      refuse_value("--tag", tag, "Accepted: NAME=VALUE without a comma, as in commit=4f2a.");
    const std::string earlier = launch.value(variable);
    launch.set(variable, earlier.empty() ? tag : support::join({earlier, tag}, ","));
  }
}

bool sampling_is_chosen(const Launch& launch) {
  for (const char* variable : {rate_variable, budget_variable, mode_variable,
                               "KOKKOS_TOOLS_SAMPLER_SKIP", "KOKKOS_TOOLS_SAMPLER_PROB"}) {
    if (!launch.value(variable).empty()) return true;
  }
  return false;
}

/// The first launch is seldom typical, and Nsight Compute replays each many times.
void capture_only(const std::string& kernel, Launch& launch) {
  launch.set("KOKKOS_TOOLS_FILTER_NAME", kernel);
  launch.set("KOKKOS_TOOLS_NSIGHT_CAPTURE", "on");
  if (sampling_is_chosen(launch)) return;
  launch.set(rate_variable, "1");
  launch.suggest("KOKKOS_TOOLS_FILTER_LAUNCHES", "2-4");
}

/// space-time-stack hides rows under 0.1% of the run, and sees one launch in N. Without a fixed N
/// no threshold is right, so it hides nothing.
std::string space_time_stack_threshold(const Launch& launch) {
  constexpr std::uint64_t default_rate = 101;
  const std::optional<std::uint64_t> rate =
      sampling_is_chosen(launch) ? support::parse_whole(launch.value(rate_variable)) : default_rate;
  const std::string mode = mode_of(launch);
  const bool uniform = rate > 0U && (mode.empty() || mode == "nth" || mode == "random");
  return support::format_number(uniform ? 0.1 / static_cast<double>(*rate) : 0);
}

}  // namespace

void apply_options(const RecordOptions& options, Launch& launch) {
  drop_inherited_rivals(options, launch);
  for (const auto& [variable, value] : chosen_variables(options)) launch.set(variable, value);
  add_tags(options.tags, launch);
}

void suit_tools(const std::vector<Tool>& tools, Launch& launch) {
  for (const Tool& tool : tools) {
    if (!tool.captured_kernel.empty()) capture_only(tool.captured_kernel, launch);
  }
  if (std::any_of(tools.begin(), tools.end(),
                  [](const Tool& t) { return t.is_space_time_stack(); })) {
    // The first word stands where a tool expects the program's name.
    launch.suggest("KOKKOS_TOOLS_ARGS", "x " + space_time_stack_threshold(launch));
  }
}

}  // namespace kokkos_overlays::cli
