#include "cli/record/record.hpp"

#include <algorithm>
#include <filesystem>
#include <set>
#include <stdexcept>

#include "cli/io/console.hpp"
#include "cli/io/output.hpp"
#include "cli/record/launch.hpp"
#include "cli/record/old_profiles.hpp"
#include "cli/record/profile_name.hpp"
#include "cli/record/program.hpp"
#include "cli/record/settings.hpp"
#include "cli/record/tools.hpp"
#include "support/job.hpp"
#include "support/known_tools.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

constexpr const char* list_variable = "KOKKOS_TOOLS_LIBS";
constexpr const char* list_variable_before_3_7 = "KOKKOS_PROFILE_LIBRARY";

void check_command(const RecordOptions& options) {
  if (options.command.empty() && !options.dry_run) {
    throw std::runtime_error("record needs a program, as in: kokkos-overlay record -- ./app args");
  }
  for (const std::string& word : options.command) {
    if (support::starts_with(word, "--kokkos-tools-lib")) {
      throw std::runtime_error("the program's argument " + support::quote(word) +
                               " would replace record's list of libraries. Use --tool instead.");
    }
  }
}

std::vector<Tool> find_tools(const std::vector<std::string>& names) {
  std::vector<Tool> tools(names.size());
  std::transform(names.begin(), names.end(), tools.begin(), find_tool);
  // Behind the tee an overlay of ours would join the next tool's branch, so it goes last.
  std::stable_partition(tools.begin(), tools.end(),
                        [](const Tool& tool) { return tool.captured_kernel.empty(); });
  return tools;
}

void check_entries(const std::vector<std::string>& libraries) {
  std::set<std::filesystem::path> seen;
  for (const std::string& library : libraries) {
    if (support::contains(library, ";")) {
      throw std::runtime_error("Kokkos cannot load " + quote_path(library) +
                               ": a semicolon ends an entry of its list. Move the library.");
    }
    if (!seen.insert(std::filesystem::weakly_canonical(library)).second) {
      throw std::runtime_error(quote_path(library) +
                               " would be in the list twice, and a library can be loaded only "
                               "once. Leave out that --tool.");
    }
  }
}

/// A library can be listed only once, so one guard before the tee serves all the tools.
std::string library_list(const std::vector<Tool>& tools, const Launch& launch) {
  std::vector<std::string> libraries;
  // Behind the sampler, the tuner would count as a tool and change the sampler's defaults.
  if (launch.has_any("KOKKOS_TOOLS_TUNER_")) libraries.push_back(own_plugin("tuner"));
  if (launch.has_any("KOKKOS_TOOLS_FILTER_") || launch.has_any("KOKKOSP_KERNEL_FILTER")) {
    libraries.push_back(own_plugin("filter"));
  }
  libraries.push_back(own_plugin("sampler"));
  // The MPI overlay serves all the other tools, and is not one of them.
  std::vector<std::string> others;
  for (const Tool& tool : tools) {
    const bool is_mpi = std::filesystem::path(tool.library).filename() == "libkp_mpi.so";
    (is_mpi ? libraries : others).push_back(tool.library);
  }
  if (!others.empty() || launch.has_any("KOKKOS_TOOLS_GUARD_"))
    libraries.push_back(own_plugin("guard"));
  if (others.size() > 1) libraries.push_back(own_plugin("tee"));
  libraries.insert(libraries.end(), others.begin(), others.end());
  check_entries(libraries);
  return support::join(libraries, ";");
}

/// Kokkos 3.7 and later warn of the old variable, and abort if it differs from the new one.
void set_list(const std::string& list, KokkosInside kokkos, bool speaks, Launch& launch) {
  for (const char* variable : {list_variable, list_variable_before_3_7}) {
    const std::string inherited = launch.value(variable);
    // The module file lists only the sampler, which stays.
    std::error_code no_file;
    const bool stays = std::filesystem::equivalent(inherited, own_plugin("sampler"), no_file);
    if (speaks && !inherited.empty() && inherited != list && !stays) {
      say(std::string("warning: ") + variable + "=" + quote_path(inherited) +
          " is replaced. To keep a tool, name it with --tool.");
    }
    launch.set(variable, list);
  }
  if (kokkos == KokkosInside::since_3_7) launch.unset(list_variable_before_3_7);
}

void warn_of_idle_settings(const std::vector<Tool>& tools, const Launch& launch) {
  const bool listed = std::any_of(tools.begin(), tools.end(), [](const Tool& tool) {
    return support::recognize_tool(tool.library) == support::KnownTool::nsight_overlay;
  });
  if (launch.has_any("KOKKOS_TOOLS_NSIGHT_") && !listed) {
    say("warning: KOKKOS_TOOLS_NSIGHT_ settings do nothing without --tool nsight or ncu:KERNEL.");
  }
}

std::vector<std::string> wrapped(const std::vector<Tool>& tools, std::vector<std::string> command) {
  for (const Tool& tool : tools) {
    command.insert(command.begin(), tool.wrapper.begin(), tool.wrapper.end());
  }
  return command;
}

/// The files that a slip of the hand could name as the output.
std::vector<std::string> inputs_of(const RecordOptions& options, const std::vector<Tool>& tools) {
  std::vector<std::string> inputs = options.command;
  if (!inputs.empty()) inputs.front() = find_program(inputs.front());
  for (const Tool& tool : tools) inputs.push_back(tool.library);
  return inputs;
}

/// Neither file need exist yet.
void check_apart_from_cache(const std::string& output, const std::string& cache) {
  const auto resolved = [](const std::string& path) {
    std::error_code reported_later;
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path), reported_later);
  };
  if (cache.empty() || resolved(cache).empty() || resolved(cache) != resolved(output)) return;
  throw std::runtime_error("the profile " + quote_path(output) +
                           " would overwrite the tuning cache. Give -o another name.");
}

void set_output(const RecordOptions& options, const std::vector<Tool>& tools,
                const support::Rank& rank, KokkosInside kokkos, Launch& launch) {
  const std::string chosen = launch.value(output_variable);
  // The sampler then says what is wrong, and the program runs without a profile.
  const bool must_be_writable = !support::says_warn(launch.value(support::on_error_variable));
  if (!chosen.empty()) {
    check_apart_from_cache(chosen, launch.value(tuning_cache_variable));
    // A job script may have variables, and with them folders, that do not exist yet.
    if (!options.dry_run || !support::contains(chosen, "%")) {
      check_profile_name(chosen, rank, inputs_of(options, tools), must_be_writable);
    }
    launch.set(output_variable, anchored(chosen));
  } else if (options.dry_run) {
    launch.set_in_script(output_variable, fresh_profile_name_in_script());
  } else {
    const ProfileName name =
        fresh_profile_name(rank, kokkos != KokkosInside::unknown, must_be_writable);
    check_profile_name(name.pattern, rank, {}, must_be_writable);
    launch.set(output_variable, name.pattern);
    if (rank.index == 0) say("after the run, see: kokkos-overlay report " + name.for_report);
  }
}

}  // namespace

void record(const RecordOptions& options) {
  check_command(options);
  Launch launch;
  apply_options(options, launch);
  const std::vector<Tool> tools = find_tools(options.tools);
  suit_tools(tools, launch);

  const support::Rank rank = support::find_rank();
  const KokkosInside kokkos = options.command.empty()
                                  ? KokkosInside::unknown
                                  : kokkos_inside(find_program(options.command.front()));
  set_list(library_list(tools, launch), kokkos, rank.index == 0, launch);
  if (rank.index == 0) warn_of_idle_settings(tools, launch);
  set_output(options, tools, rank, kokkos, launch);

  const std::vector<std::string> command = wrapped(tools, options.command);
  if (options.dry_run) return Output().deliver(launch.script(command));
  begin_recording(launch.value(output_variable), rank, launch);
  launch.execute(command);
}

}  // namespace kokkos_overlays::cli
