// Runs of tests/code/program.cpp.
#pragma once

#include "profile/reader.hpp"
#include "tests/cli/support.hpp"

namespace ko_test {

inline constexpr const char* no_perf_events = "this machine refuses perf_event_open";

/// It has its own copy of the program, `app`.
struct SampledRun : Workspace {
  explicit SampledRun(const std::string& program = in_build("bin/code_program")) {
    std::filesystem::copy_file(program, path() / "app");
  }

  static Words recording(const Words& steps, const std::string& output = "p.json") {
    return Words{overlay_command(),
                 "record",
                 "-o",
                 output,
                 "--set",
                 "SAMPLER_CPU_RATE=1999",
                 "--set",
                 "SAMPLER_SUMMARY=off",
                 "./app"} +
           steps;
  }
  /// The profile as the command completes it.
  Profile merged() const {
    return kokkos_overlays::profile::parse(output({"report", "p.json", "--format", "json"}));
  }
  Profile record(const Words& steps) const {
    run(recording(steps));
    return merged();
  }
};

/// Of the functions whose names have `part`, in the region or kernel with that name, or in any.
inline double seconds_in(const Profile& profile, const std::string& part,
                         const std::string& span = "") {
  double seconds = 0;
  for (const auto& row : profile.functions) {
    const std::string own = row.kernel.value_or(row.regions.empty() ? "" : row.regions.back());
    if (text::contains(row.name, part) && (span.empty() || own == span)) seconds += row.seconds;
  }
  return seconds;
}

/// `program.cpp:35`, for the line with that marker.
inline std::string marked_line(const std::string& marker, const std::string& file = "program.cpp") {
  const std::string code = read_file(in_source("tests/code/" + file));
  return file + ":" +
         std::to_string(1 + occurrences(code.substr(0, code.find("// @" + marker)), "\n"));
}

}  // namespace ko_test
