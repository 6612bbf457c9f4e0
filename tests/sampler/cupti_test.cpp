// TIMER=cupti in the built sampler, with the stand-in CUPTI on the simulated device.
#include <dlfcn.h>

#include <algorithm>

#include "tests/sampler/whole_run.hpp"
#include "tests/sampler/workloads.hpp"
#include "tests/support/stand_ins.hpp"

namespace ko_test {
namespace {

#define NEEDS_STAND_IN() SKIP_UNLESS(has_stand_ins(), "the CUDA Toolkit's headers are missing")

SimulatedRun run_traced(const Workload& workload, Environment environment = {},
                        std::uint64_t seed = 1, const std::string& list = "sampler") {
  environment["SAMPLER_TIMER"] = "cupti";
  return simulate(workload, seed, list, environment, jump_to, start_virtual_time);
}

double seconds_without_tool(const Workload& workload) {
  return simulate(workload, 1, "", {}, jump_to, start_virtual_time).run_seconds;
}

std::size_t windows_of(const ChainRun& run) { return run.after("cupti enable").size(); }

Workload launches_of(int count, double seconds) {
  return {"", [=](Stage& stage) {
            for (int i = 0; i < count; ++i) stage.launch("k", seconds);
          }};
}

TEST_CASE(
    "with CUPTI, totals of 2 us kernels are within 5 percent, where fences are far too high") {
  NEEDS_STAND_IN();
  const Workload& workload = clustered_workloads().at(GENERATE(0U, 1U));
  INFO(workload.name);
  const SimulatedRun run = run_traced(workload);
  CHECK(run.key("timer") == "\"cupti\"");
  CHECK(run.key("fenced") == "true");
  CHECK(compare_with_truth(workload, 1, run).error < 0.05);
  CHECK(run.row("a").seconds.value() == Approx(167'000 * 2e-6).epsilon(0.05));
  CHECK_FALSE(run.row("a").latency_bound);
  const SimulatedRun fenced = simulate(workload, 1, "sampler", {}, jump_to, start_virtual_time);
  CHECK(fenced.key("timer") == "\"fence\"");
  CHECK(fenced.row("a").seconds.value() > 4 * run.row("a").seconds.value());
  // The one fence is at finalize.
  CHECK(profile::parse(run.text).sample_waits.at(0).calls == 1);
  CHECK(profile::parse(fenced.text).sample_waits.at(0).calls > 100);
  CHECK(run.log.back() == "cupti unsubscribe");
}

TEST_CASE("with CUPTI, the only fence is at finalize, and it saves the kernels still running",
          "[threads]") {
  NEEDS_STAND_IN();
  SimulatedDevice device(jump_to);
  ChainOptions options = in_virtual_time();
  options.kokkos.fence = [&](std::uint32_t) {
    std::puts("fence");
    device.fence();
  };
  const bool may_fence = GENERATE(true, false);
  const WholeRun run = run_whole(
      "sampler",
      {{"SAMPLER_TIMER", "cupti"},
       {"SAMPLER_RATE", "1"},
       {"SAMPLER_FENCE", may_fence ? "on" : "off"}},
      [&](const FakeKokkos& kokkos) {
        device.attach(load_stand_in_cupti(jump_to));
        for (const double seconds : {1e-6, 1e-6, 1.0}) {
          const std::uint64_t id = kokkos.begin("k");
          device.launch(seconds);
          kokkos.end(id);
        }
      },
      options);
  CHECK(run.out == (may_fence ? "fence\n" : ""));
  CHECK(run.kernel("k").unused_samples == (may_fence ? 0 : 1));
  CHECK(run.kernel("k").slowest_seconds.value() == Approx(may_fence ? 1 : 1e-6));
  check_sums(run.all);
}

TEST_CASE("CUPTI is not called once the program exits, even if it finalizes Kokkos then",
          "[threads]") {
  NEEDS_STAND_IN();
  static const FakeKokkos* finalized_at_exit = nullptr;
  const SampledRun run =
      run_sampled("sampler", {{"SAMPLER_TIMER", "cupti"}}, [](const FakeKokkos& kokkos) {
        finalized_at_exit = &kokkos;
        std::atexit([] { finalized_at_exit->finalize(); });
        SimulatedDevice device;
        device.attach(load_stand_in_cupti(spin_until));
        const std::uint64_t id = kokkos.begin("k");
        device.launch(1e-6);
        kokkos.end(id);
        std::exit(0);
      });
  CHECK(run.log == Lines{"cupti enable"});
  CHECK(run.row("k").samples == 0);
}

TEST_CASE("with CUPTI, no kernel of the misleading workloads is missed", "[threads]") {
  NEEDS_STAND_IN();
  const Workload workload = GENERATE(from_range(misleading_workloads()));
  INFO(workload.name);
  const SimulatedRun run = run_traced(workload);
  INFO(run.err);
  const Accuracy accuracy = compare_with_truth(workload, 1, run);
  CHECK(accuracy.missed == 0);
  CHECK(accuracy.error < 0.02);
}

TEST_CASE("with CUPTI, kernels that first run late or only once get a time") {
  NEEDS_STAND_IN();
  const Workload phases{"", [](Stage& stage) {
                          for (int phase = 0; phase < 3; ++phase) {
                            for (int i = 0; i < 30; ++i)
                              stage.launch(lettered(30 * phase + i), 5e-6);
                            for (int i = 0; i < 30'000; ++i) stage.launch("step", 200e-6);
                          }
                        }};
  const SimulatedRun run = run_traced(phases, {{"CUPTI_TOGGLE_US", GENERATE("10", "10000")}});
  CHECK(compare_with_truth(phases, 1, run).missed == 0);
  CHECK(run.row(lettered(89)).seconds.value() == Approx(5e-6).epsilon(0.001));
}

TEST_CASE("with CUPTI, the budget holds whatever a toggle or a traced launch costs", "[long]") {
  NEEDS_STAND_IN();
  const auto [toggle, launch] = GENERATE(table<const char*, const char*>(
      {{"10", "1.5"}, {"500", "1.5"}, {"10000", "1.5"}, {"10", "20"}}));
  CAPTURE(toggle, launch);
  const Workload& host_bound = host_bound_workload();
  const double bare = seconds_without_tool(host_bound);
  const SimulatedRun run =
      run_traced(host_bound, {{"CUPTI_TOGGLE_US", toggle}, {"CUPTI_LAUNCH_US", launch}});
  const double lost = run.run_seconds - bare;
  CHECK(lost < 0.01 * bare);
  CHECK(lost > 0.003 * bare);
  CHECK(std::stod(run.key("cost_seconds")) == Approx(lost).epsilon(0.15));
  CHECK(compare_with_truth(host_bound, 1, run).error < 0.05);
}

TEST_CASE("with CUPTI, intervals allow for launches that are sampled together being alike",
          "[long]") {
  NEEDS_STAND_IN();
  SKIP_UNLESS(!instrumented, "it only repeats the other tests' code");
  const Workload& workload = clustered_workloads().at(2);
  Accuracy all;
  for (std::uint64_t seed = 1; seed <= 30; ++seed) {
    const Accuracy one = compare_with_truth(workload, seed, run_traced(workload, {}, seed));
    all.intervals += one.intervals;
    all.covered += one.covered;
  }
  CHECK(all.intervals == 60);
  CHECK(all.covered >= 54);
}

TEST_CASE("with CUPTI, RATE=1 keeps one window open, and a launch has the sum of its parts") {
  NEEDS_STAND_IN();
  const Workload parts{"", [](Stage& stage) {
                         for (int i = 0; i < 2000; ++i) {
                           stage.launch_parts("scan", {{Work::kernel, 3e-6}, {Work::kernel, 4e-6}});
                           stage.launch_parts("fill", {{Work::memset, 5e-6}});
                           stage.launch_parts("empty", {});
                         }
                       }};
  const SimulatedRun run =
      run_traced(parts, {{"SAMPLER_RATE", "1"}, {"CUPTI_RACES", GENERATE("0", "1")}});
  CHECK(windows_of(run) == 1);
  CHECK(run.key("samples") == "6000");
  CHECK(run.row("empty").seconds == 0.0);
  CHECK(run.row("scan").seconds.value() == Approx(2000 * 7e-6).epsilon(0.001));
  CHECK(run.row("fill").seconds.value() == Approx(2000 * 5e-6).epsilon(0.001));
  CHECK(run.row("fill").low == run.row("fill").high);
}

TEST_CASE("with CUPTI, a fixed rate keeps its picks, and the window closes only where that pays") {
  NEEDS_STAND_IN();
  const auto windows_with = [](const char* toggle) {
    const SimulatedRun run = run_traced(launches_of(10'100, 2e-6),
                                        {{"SAMPLER_RATE", "101"}, {"CUPTI_TOGGLE_US", toggle}});
    CHECK(run.row("k").samples == 100);
    CHECK(run.row("k").seconds.value() == Approx(10'100 * 2e-6).epsilon(0.001));
    return windows_of(run);
  };
  CHECK(windows_with("10") >= 100);
  CHECK(windows_with("10000") <= 2);
}

TEST_CASE("with CUPTI, a launch with a dropped or empty record has no time, and not a short one") {
  NEEDS_STAND_IN();
  const Workload scans{"", [](Stage& stage) {
                         for (int i = 0; i < 100'000; ++i) {
                           stage.launch_parts("scan", {{Work::kernel, 3e-6}, {Work::kernel, 4e-6}});
                         }
                       }};
  const char* fault = GENERATE("CUPTI_DROPS", "CUPTI_ZEROS");
  const SimulatedRun few = run_traced(scans, {{fault, "0.01"}});
  CHECK(few.row("scan").unused_samples > 0);
  CHECK(few.row("scan").seconds.value() == Approx(0.7).epsilon(0.001));
  CHECK(few.row("scan").low);

  const SimulatedRun many = run_traced(scans, {{fault, "0.3"}, {"SAMPLER_RATE", "1"}});
  CHECK(many.row("scan").samples + many.row("scan").unused_samples == 100'000);
  CHECK(many.row("scan").seconds.value() == Approx(0.7).epsilon(0.001));
  CHECK_FALSE(many.row("scan").low);
  CHECK_THAT(many.err, Has("lost over 5% of the samples") && Has("CUPTI lost its record"));
}

TEST_CASE("a CUPTI that reports no launches or no times is given up, and gives no time of 0") {
  NEEDS_STAND_IN();
  const auto [fault, cause] = GENERATE(table<const char*, const char*>(
      {{"CUPTI_MUTE", "no launches"}, {"CUPTI_DROPS", "no times"}, {"CUPTI_ZEROS", "no times"}}));
  const SimulatedRun run =
      run_traced(launches_of(30'000, 100e-6), {{fault, "1"}, {"SAMPLER_RATE", "1"}});
  CHECK_THAT(run.err, Has("TIMER=cupti cannot be used") && Has(cause));
  CHECK(run.row("k").seconds.value() == Approx(30'000 * 107.13e-6).epsilon(0.01));
}

TEST_CASE("another profiler's buffer that CUPTI hands us is not freed") {
  NEEDS_STAND_IN();
  const SimulatedRun run =
      run_traced(launches_of(100, 2e-6), {{"CUPTI_FOREIGN", "1"}, {"SAMPLER_RATE", "1"}});
  CHECK(run.row("k").samples == 100);
}

TEST_CASE("with CUPTI, a launch that replays a graph has no time, and not one node's") {
  NEEDS_STAND_IN();
  const Workload replays{"", [](Stage& stage) {
                           for (int i = 0; i < 100; ++i) {
                             stage.launch_parts("replay", {{Work::graph, 1e-3}});
                             stage.launch("k", 5e-6);
                           }
                         }};
  const SimulatedRun run = run_traced(replays, {{"SAMPLER_RATE", "1"}});
  CHECK(run.row("replay").samples == 0);
  CHECK(run.row("k").seconds.value() == Approx(100 * 5e-6).epsilon(0.001));
}

TEST_CASE("with CUPTI, the budget pays for each traced node of a graph") {
  NEEDS_STAND_IN();
  const Workload replays{"", [](Stage& stage) {
                           for (int i = 0; i < 30'000; ++i) {
                             stage.launch_parts("replay", {{Work::graph, 100e-6}});
                             stage.host_work(300e-6);
                           }
                         }};
  const double bare = seconds_without_tool(replays);
  CHECK(run_traced(replays).run_seconds < 1.0125 * bare);
}

TEST_CASE("with CUPTI, a pick whose end never comes does not leave tracing on", "[threads]") {
  NEEDS_STAND_IN();
  const WholeRun run = run_whole(
      "sampler", {{"SAMPLER_TIMER", "cupti"}},
      [](const FakeKokkos& kokkos) {
        SimulatedDevice device(jump_to);
        device.attach(load_stand_in_cupti(jump_to));
        kokkos.begin("throws");
        for (int i = 0; i < 50'000; ++i) {
          const std::uint64_t id = kokkos.begin("k");
          device.launch(2e-6);
          kokkos.end(id);
          device.host_work(100e-6);
        }
      },
      in_virtual_time());
  CHECK(windows_of(run) > 5);
  CHECK(run.kernel("k").seconds.value() == Approx(0.1).epsilon(0.01));
}

TEST_CASE("with CUPTI, a launch within a launch takes only its own kernels") {
  NEEDS_STAND_IN();
  const WholeRun run = run_whole(
      "sampler", {{"SAMPLER_TIMER", "cupti"}, {"SAMPLER_RATE", "1"}},
      [](const FakeKokkos& kokkos) {
        SimulatedDevice device(jump_to);
        device.attach(load_stand_in_cupti(jump_to));
        const std::uint64_t outer = kokkos.begin("outer");
        device.launch(1e-3);
        const std::uint64_t inner = kokkos.begin("inner");
        device.launch(2e-3);
        kokkos.end(inner);
        device.launch(4e-3);
        kokkos.end(outer);
        device.fence();
      },
      in_virtual_time());
  CHECK(run.kernel("inner").slowest_seconds.value() == Approx(2e-3));
  CHECK(run.kernel("outer").slowest_seconds.value() == Approx(5e-3));
}

TEST_CASE("with CUPTI, threads that launch at once each get their own kernels' times",
          "[threads]") {
  NEEDS_STAND_IN();
  const Environment mode = GENERATE(Environment{{"SAMPLER_RATE", "50"}}, Environment{});
  Environment environment{{"SAMPLER_TIMER", "cupti"}, {"CUPTI_RACES", "1"}};
  environment.insert(mode.begin(), mode.end());
  const SampledRun run = run_sampled("sampler", environment, [](const FakeKokkos& kokkos) {
    DriverTap* tap = load_stand_in_cupti(spin_until);
    on_threads(3, [&](int index) {
      SimulatedDevice device;
      device.attach(tap);
      for (int i = 0; i < 3000; ++i) {
        const std::uint64_t id = kokkos.begin(lettered(index), cuda_id(index));
        device.launch((index + 1) * 1e-6);
        kokkos.end(id);
      }
      device.fence();
    });
  });
  const auto rows = profile::parse(run.text).kernels;
  REQUIRE(rows.size() == 3);
  for (int index = 0; index < 3; ++index) {
    const auto& row = only(rows, [&](const auto& any) { return any.name == lettered(index); });
    CHECK(row.fastest_seconds.value() == Approx((index + 1) * 1e-6).epsilon(0.01));
    CHECK(row.slowest_seconds.value() == Approx((index + 1) * 1e-6).epsilon(0.01));
  }
}

TEST_CASE("the summary and the report say how busy the device was") {
  NEEDS_STAND_IN();
  const std::size_t streams = GENERATE(1U, 4U);
  const Workload quarter{"", [&](Stage& stage) {
                           for (int i = 0; i < 5000; ++i) {
                             for (std::size_t stream = 0; stream < streams; ++stream) {
                               stage.use(stream);
                               stage.launch("k", 1e-3);
                             }
                             stage.host_work(4e-3);
                           }
                         }};
  const SimulatedRun run = run_traced(quarter);
  CHECK(run.row("k").seconds.value() == Approx(5.0 * static_cast<double>(streams)));
  const double busy = std::stod(run.key("device_busy_seconds"));
  CHECK((busy > 4.99 && busy < (streams == 1 ? 5.01 : 6)));
  CHECK_THAT(run.err, Has(streams == 1 ? "the device was busy for 2" : "busy for at most 2"));

  const Scratch folder;
  write_file(folder / "p.json", run.text);
  const auto report = [&](const char* format) {
    return run_program(
               {in_build("bin/kokkos-overlay"), "report", folder / "p.json", "--format", format})
        .out;
  };
  for (const char* format : {"table", "html"}) {
    CHECK_THAT(report(format), Has(streams == 1 ? "device busy" : "device busy, at most"));
  }
}

TEST_CASE("diff refuses to compare runs with different timers") {
  NEEDS_STAND_IN();
  const Workload workload = launches_of(1000, 2e-6);
  const Scratch folder;
  write_file(folder / "cupti.json", run_traced(workload).text);
  write_file(folder / "mixed.json",
             run_traced(workload, {{"CUPTI_FAILS_AT", "2"}, {"SAMPLER_RATE", "101"}}).text);
  const auto diff = [&](const std::string& before, const std::string& after) {
    return run_program({in_build("bin/kokkos-overlay"), "diff", before, folder / after});
  };
  const Outcome with_released = diff(in_source("tests/promises/data/single.json"), "cupti.json");
  CHECK(with_released.status == 2);
  CHECK_THAT(with_released.err, Has("has the timer 'cupti', but") && Has("the timer 'fence'"));
  const Outcome mixed = diff(folder / "mixed.json", "mixed.json");
  CHECK(mixed.status == 2);
  CHECK_THAT(mixed.err, Has("CUPTI timed some of its device kernels"));
  CHECK(diff(folder / "cupti.json", "cupti.json").status == 0);
}

void check_fallback(const SimulatedRun& run, const std::string& cause) {
  CHECK(occurrences(run.err, "TIMER=cupti cannot be used") == 1);
  CHECK_THAT(run.err, Has(cause) && Has("goes on with TIMER=fence"));
  CHECK(run.key("timer") == "\"fence\"");
  CHECK(run.row("k").seconds.value() == Approx(1000 * 107.13e-6).epsilon(0.01));
}

TEST_CASE("where CUPTI cannot be used, one warning gives the cause and fences take over") {
  NEEDS_STAND_IN();
  const Workload workload = launches_of(1000, 100e-6);
  check_fallback(run_traced(workload, {{"CUPTI_TAKEN", "1"}}), "another profiler");
  check_fallback(run_traced(workload, {{"CUPTI_FAILS_AT", "1"}}), "cuptiActivityEnable failed");
  check_fallback(run_traced(workload, {}, 1, "sampler;empty_fenced"), "requires fences");
  const Workload on_hip{"", [&](Stage& stage) {
                          stage.use_id(3U << 24U | 1U);
                          workload.run(stage);
                        }};
  check_fallback(run_traced(on_hip), "does not trace HIP");
}

TEST_CASE("of several CUPTIs on the path, the newest that the driver supports is loaded") {
  NEEDS_STAND_IN();
  const Scratch folder;
  for (const std::string version : {"12", "13"}) {
    std::filesystem::copy_file(in_build("test-tools/libstand_in_cupti.so"),
                               folder / ("libcupti.so." + version));
  }
  const std::string driver = GENERATE("12", "13");
  const Environment environment{{"KOKKOS_TOOLS_LIBS", plugin("sampler")},
                                {"KOKKOS_TOOLS_SAMPLER_TIMER", "cupti"},
                                {"DRIVER_VERSION", driver + "040"},
                                {"LD_LIBRARY_PATH", folder.path()},
                                {"LD_DEBUG", "files"}};
  const Outcome outcome = run_program({in_build("bin/launch_with_driver")}, {environment});
  CHECK(occurrences(outcome.err, "calling init: " + folder / "libcupti.so.") == 1);
  CHECK_THAT(outcome.err,
             Has("calling init: " + folder / ("libcupti.so." + driver)) && !Has("cannot be used"));
}

TEST_CASE("a tool that needs no fences gets the picks of the CUPTI timer") {
  NEEDS_STAND_IN();
  const SimulatedRun run =
      run_traced(launches_of(1010, 2e-6), {{"RECORDER_FENCING", "off"}}, 1, "sampler;a");
  CHECK(run.key("timer") == "\"cupti\"");
  CHECK(run.kernels().size() == 10);
}

TEST_CASE("if CUPTI fails during the run, the profile says that its timers are mixed",
          "[threads]") {
  NEEDS_STAND_IN();
  const SimulatedRun run = run_traced(launches_of(100'000, 100e-6), {{"CUPTI_FAILS_AT", "5"}});
  CHECK(occurrences(run.err, "TIMER=cupti cannot be used") == 1);
  CHECK(run.key("timer") == "\"mixed\"");
  CHECK(run.row("k").seconds.value() == Approx(10.36).margin(0.36));
  const Scratch folder;
  write_file(folder / "p.json", run.text);
  CHECK_THAT(run_program({in_build("bin/kokkos-overlay"), "report", folder / "p.json"}).out,
             Has("CUPTI timed some device kernels, and fences the others"));
}

TEST_CASE("the real CUPTI without a driver makes the sampler fall back") {
  SKIP_UNLESS(!instrumented && std::filesystem::exists(KO_REAL_CUPTI),
              "it needs the real libcupti");
  SKIP_UNLESS(dlopen("libcuda.so.1", RTLD_LAZY) == nullptr, "this machine has a driver");
  ChainOptions options;
  options.before_start = [] { dlopen(KO_REAL_CUPTI, RTLD_NOW); };
  const SampledRun run =
      run_sampled("sampler", {{"SAMPLER_TIMER", "cupti"}}, numbered_launches(1), options);
  CHECK_THAT(run.err, Has("cannot be used: cuptiSubscribe failed with "));
  CHECK(run.key("timer") == "\"fence\"");
  CHECK(run.fences() == 2);
}

TEST_CASE("a program without a device launch does not load CUPTI, and the sampler links no CUDA") {
  const SampledRun run =
      run_sampled("sampler", {{"SAMPLER_TIMER", "cupti"}}, [](const FakeKokkos& kokkos) {
        kokkos.launch("k", openmp);
        std::printf("%zu\n", occurrences(read_file("/proc/self/maps"), "/libcu"));
      });
  CHECK(run.out == "0\n");
  CHECK_THAT(run.err, !Has("cannot be used"));
}

}  // namespace
}  // namespace ko_test
