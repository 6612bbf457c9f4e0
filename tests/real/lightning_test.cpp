// The overlays under Kokkos 5, in PennyLane's Lightning-Kokkos. Unlike Debian's Kokkos, it sends
// fence events.
#include <sched.h>

#include "tests/real/exact_counts.hpp"

namespace ko_test {
namespace {

const std::string python = in_source(".venv/bin/python");

/// Why these tests cannot run; empty if they can. A wheel that is there but does not load fails.
std::string why_no_lightning() {
  if (instrumented) return "Python cannot load the plugins of a sanitized build";
  const char* find_wheel =
      "import importlib.metadata as m; m.version('pennylane-lightning-kokkos')";
  const bool found = run_program({python, "-c", find_wheel}).status == 0;
  return found ? "" : "no .venv with requirements-dev.txt installed";
}

#define SKIP_WITHOUT_LIGHTNING()                        \
  static const std::string reason = why_no_lightning(); \
  SKIP_UNLESS(reason.empty(), reason)

/// The recorder needs no fences, unless the settings say otherwise.
WholeRun run_circuit(const std::string& list, Environment short_settings = {}, int qubits = 6) {
  const Scratch folder;
  short_settings.insert({{"SAMPLER_OUTPUT", folder / "p.json"},
                         {"RECORDER_LOG", folder / "log"},
                         {"RECORDER_FENCING", "off"},
                         {"OMP_NUM_THREADS", "2"},
                         {"OMP_PROC_BIND", "false"},
                         {"OMP_WAIT_POLICY", "passive"}});
  if (!list.empty()) short_settings["KOKKOS_TOOLS_LIBS"] = library_list(list);
  const Outcome outcome =
      run_program({python, in_source("tests/real/programs/circuit.py"), std::to_string(qubits)},
                  {settings(short_settings)});
  WholeRun run{{{outcome, read_log(folder / "log")}, read_file(folder / "p.json"), {}}, {}};
  if (!run.text.empty()) run.all = profile::parse(run.text);
  return run;
}

TEST_CASE("under Kokkos 5 a profile counts every kernel, fence, copy and allocation, and adds up") {
  SKIP_WITHOUT_LIGHTNING();
  const Counts sent = counts_in(run_circuit("a").log);
  CHECK(sent.at("kernel Kokkos::View::initialization [vec] via memset") == 40);
  CHECK(sent.at("fence Kokkos::View::initialization via memset") == 60);
  CHECK(sent.at("copy vec") == 40);
  CHECK(sent.at("allocation bytes data_") == 1024);

  // Over a tool the sampler fences its picks, and must not count those fences as the program's.
  for (const char* list : {"sampler", "sampler;a", "passthrough;sampler;guard;a"}) {
    INFO(list);
    const WholeRun run = run_circuit(list, {{"RECORDER_FENCING", "on"}});
    CHECK(run.all.metadata.at("Kokkos Version") == "5.1.0");
    CHECK(run.all.complete);
    CHECK(counts_in(run.all) == sent);
    CHECK(run.breakdown().fences > 0);
    check_sums(run.all);
  }
}

TEST_CASE("under Kokkos 5 no overlay changes a circuit's result, or the events of a tool") {
  SKIP_WITHOUT_LIGHTNING();
  const std::string result = run_circuit("").out;
  REQUIRE(occurrences(result, "\n") == 20);
  const Lines alone = run_circuit("a").story();
  const Lines with_own_fences = run_circuit("a", {{"RECORDER_DOES", "fence"}}).story();
  REQUIRE(with_own_fences.size() > alone.size());

  for (const std::string overlay :
       {"passthrough", "sampler", "filter", "tee", "guard", "nsight", "tuner"}) {
    if (!std::filesystem::exists(plugin(overlay))) continue;
    const auto story = [&](Environment environment) {
      environment.insert({{"SAMPLER_RATE", "1"}, {"FILTER_INCLUDE", "."}});
      const WholeRun run = run_circuit(overlay + ";a", environment);
      CHECK(run.out == result);
      return run.story();
    };
    INFO(overlay);
    // A tool sees the fences of the program and those that it calls, but none that are done for it.
    CHECK(story({{"RECORDER_FENCING", "on"}}) == alone);
    CHECK(story({{"RECORDER_DOES", "fence"}}) == with_own_fences);
  }
}

TEST_CASE("under Kokkos 5 the tool behind the sampler gets every Nth kernel, and every fence") {
  SKIP_WITHOUT_LIGHTNING();
  const WholeRun alone = run_circuit("a");
  const Lines all = alone.kernels();
  Lines expected;
  for (std::size_t i = 7; i <= all.size(); i += 7) expected.push_back(all[i - 1]);
  REQUIRE(expected.size() > 40);

  const WholeRun sampled =
      run_circuit("sampler;a", {{"SAMPLER_RATE", "7"}, {"RECORDER_FENCING", "on"}});
  CHECK(sampled.out == alone.out);
  CHECK(sampled.kernels() == expected);
  CHECK(sampled.after("a begin_fence").size() == alone.after("a begin_fence").size());
}

TEST_CASE(
    "OpenMP's threads and places reach the profile, and the summary warns if they share one") {
  SKIP_WITHOUT_LIGHTNING();
  const std::string core = std::to_string(sched_getcpu());
  const WholeRun run = run_circuit(
      "sampler",
      {{"OMP_NUM_THREADS", "3"}, {"OMP_PROC_BIND", "true"}, {"OMP_PLACES", "{" + core + "}"}}, 20);
  CHECK(run.all.process.value().host_threads == 3U);
  CHECK(run.all.process->cpus == core);
  CHECK(run.all.process->most_run_queue_seconds > 0.2 * run.all.wall_seconds);
  CHECK_THAT(run.err, Has("warning: shared cores distort these times: 3 threads on core " + core));
}

}  // namespace
}  // namespace ko_test
