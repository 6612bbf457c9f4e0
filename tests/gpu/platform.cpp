#include "tests/gpu/platform.hpp"

#include <stdexcept>

#include "profile/reader.hpp"
#include "support/text.hpp"
#include "tests/support/chain_run.hpp"

namespace ko_test::gpu {
namespace {

namespace text = kokkos_overlays::support;

Environment environment_of(const Tools& tools, bool loads_lazily = false) {
  Environment environment = settings(tools.short_settings);
  // Else each kernel's first launch loads its code, and takes milliseconds in some runs only.
  environment["CUDA_MODULE_LOADING"] = loads_lazily ? "LAZY" : "EAGER";
  if (!tools.list.empty()) {
    // Kokkos up to 3.6 reads only the second.
    environment["KOKKOS_TOOLS_LIBS"] = environment["KOKKOS_PROFILE_LIBRARY"] =
        library_list(tools.list);
  }
  return environment;
}

void read_line(std::string_view line, Run& run) {
  const std::vector<std::string_view> words = text::split(line, ' ');
  if (words[0] == "seconds") run.seconds = text::parse_number(words.at(1)).value();
  if (words[0] == "witness") {
    const std::string name(line.substr(words[0].size() + words.at(1).size() + 2));
    run.witnessed[name].push_back(text::parse_number(words[1]).value());
  }
}

}  // namespace

std::string Job::describe() const {
  return pattern + ", " +
         (is_example() ? text::count_of(size, "unknown", "unknowns")
                       : text::count_of(size, "stream", "streams"));
}

Platform::Platform(bool simulated) : simulated_(simulated) {
  if (!simulated && !KO_HAS_CUDA_WORKLOAD) {
    no_device_ = "this build has no CUDA program: it needs nvcc, and no sanitizer";
    return;
  }
  const Outcome probe = run_program({workload(), "probe"});
  if (probe.status == 0) {
    device_ = text::trim(probe.out);
  } else if (probe.status == 1 && !simulated) {
    no_device_ = "no CUDA device (" + std::string(text::trim(probe.err)) + ")";
  } else {
    throw std::runtime_error(workload() + " probe failed: " + probe.err);
  }
}

std::string Platform::workload() const {
  return in_build(simulated_ ? "bin/simulated_gpu_workload" : "bin/gpu_workload");
}

std::string Platform::obstacle(const Job& job) const {
  const bool needs_kokkos = no_device_.empty() && job.is_example() && !simulated_;
  return needs_kokkos && !KO_HAS_CUDA_KOKKOS
             ? "the examples are not built for CUDA: set Kokkos_DIR to a CUDA Kokkos"
             : no_device_;
}

const std::string& Platform::without_cupti() const {
  if (!without_cupti_) {
    // Any other cause of a fallback is a failure.
    const std::string err = no_device_.empty() ? run({"long", 1, 1}, cupti_always).err : "";
    const bool is_missing = occurrences(err, "built without") + occurrences(err, "be loaded") > 0;
    without_cupti_ = is_missing ? err.substr(0, err.find('\n')) : no_device_;
  }
  return *without_cupti_;
}

std::string Platform::costs() const {
  std::string tables;
  for (const char* part : {"idle", "costs"}) {
    const Outcome outcome = run_program({workload(), part}, {environment_of(no_tool)});
    tables += outcome.out;
    // The benchmark's other tables must not be lost with this one.
    if (outcome.status != 0)
      tables += "FAILED with status " + std::to_string(outcome.status) + ": " + outcome.err;
  }
  return tables;
}

std::vector<std::string> Platform::command(const Job& job) const {
  const std::string size = std::to_string(job.size);
  const std::string rounds = std::to_string(job.rounds);
  if (job.is_example() && !simulated_) return {in_build("bin/cg"), size, rounds, "--time"};
  return {workload(), job.pattern, size, rounds};
}

Run Platform::run(const Job& job, const Tools& tools) const {
  constexpr unsigned timeout_seconds = 280;  // A small GPU needs minutes for the large cg.
  const Outcome outcome = run_program(
      command(job), {environment_of(tools, job.pattern == "lazy"), "", timeout_seconds});
  if (outcome.status != 0) {
    throw std::runtime_error(text::join(command(job), " ") + " under '" + tools.list +
                             "' ended with status " + std::to_string(outcome.status) + ":\n" +
                             outcome.err);
  }
  Run result{0, outcome.err, {}, {}};
  for (const std::string_view line : text::split(outcome.out, '\n')) read_line(line, result);
  return result;
}

Run Platform::profiled(const Job& job, Tools tools) const {
  const Scratch scratch;
  tools.short_settings["SAMPLER_OUTPUT"] = scratch / "profile.json";
  Run result = run(job, tools);
  result.seen = kokkos_overlays::profile::read(scratch / "profile.json");
  return result;
}

}  // namespace ko_test::gpu
