// The summary and the coverage check.
#include "profile/tally.hpp"
#include "tests/sampler/whole_run.hpp"

namespace ko_test {
namespace {

/// At an even rate, `first` is never picked.
void two_kernel_loop(const FakeKokkos& kokkos) {
  for (int i = 0; i < 1000; ++i) {
    kokkos.launch("first");
    kokkos.launch("second");
  }
}

TEST_CASE("the summary goes to stderr, each line with our prefix, and can be turned off") {
  const ChainRun run = run_chain("sampler", {}, numbered_launches(12));
  CHECK(run.out.empty());
  CHECK(occurrences("\n" + run.err, "\nkokkos-overlay: ") == occurrences(run.err, "\n"));
  CHECK_THAT(run.err,
             Has("sampler: 12 launches in ") && Has("and 2 more kernels") && !Has("The tool"));
  CHECK(run_chain("sampler", {{"SAMPLER_SUMMARY", "off"}}, numbered_launches(12)).err.empty());
}

TEST_CASE("over a tool the summary says what the tool saw, and what that does to its numbers") {
  CHECK_THAT(run_chain("sampler;a", {}, two_kernel_loop).err,
             Has("The tool saw 19 of 2000 launches: its kernel times and counts are about 1/101"));
  CHECK_THAT(run_chain("sampler;a", {{"SAMPLER_MODE", "per-kernel"}}, two_kernel_loop).err,
             Has("not even a valid ranking"));
}

/// Each region costs the tool two readings of the fake clock, and the program 1 us.
std::string summary_of_regions(const char* regions, const char* tool) {
  const auto program = [](const FakeKokkos& kokkos) {
    for (int i = 0; i < 100'000; ++i) region_for(kokkos, 1 * us, "r");
  };
  return run_whole(std::string("sampler;") + tool, {{"SAMPLER_REGIONS", regions}}, program).err;
}

TEST_CASE(
    "when a tool's regions cost more than the budget, the summary names the cheaper settings") {
  CHECK_THAT(summary_of_regions("all", "timing"), Has("regions to the tool cost about 4.") &&
                                                      Has("KOKKOS_TOOLS_SAMPLER_REGIONS=long") &&
                                                      Has("KOKKOS_TOOLS_SAMPLER_REGIONS=sampled"));
  CHECK_THAT(summary_of_regions("all", "empty"), !Has("REGIONS"));
  CHECK_THAT(summary_of_regions(GENERATE("long", "sampled"), "timing"), !Has("REGIONS"));
}

TEST_CASE("losing the core while the cost of regions is measured does not hide that cost") {
  const auto reading = GENERATE(range(0, 2));
  const auto program = [&](const FakeKokkos& kokkos) {
    for (int i = 1; i <= 100'000; ++i) {
      // The 251st event of a thread is timed, between two readings.
      if (i == 377) stall_after_readings(reading + 1, 0.01);
      region_for(kokkos, 0.2 * us, "r");
    }
  };
  CHECK_THAT(run_whole("sampler;timing", {}, program).err, Has("regions to the tool cost about "));
}

TEST_CASE("the summary gives the time of a launch that the report gives, for a partly timed row") {
  const WholeRun run = run_whole("sampler", {}, [](const FakeKokkos& kokkos) {
    const std::uint64_t id = kokkos.begin("k");
    work(2 * ms);
    kokkos.end(id);
    kokkos.begin("blocks all picks", serial);
    for (int i = 0; i < 19; ++i) kokkos.launch("k");
  });
  REQUIRE(run.kernel("k").partial);
  CHECK(profile::Tally(run.kernel("k")).seconds_per_launch().value() ==
        Approx(2 * ms).epsilon(1e-3));
  CHECK_THAT(run.err, Has("20    2.00 ms  k"));
}

TEST_CASE("the coverage check names a kernel that was never picked, and the mode that catches it") {
  const auto run = [](const char* level) {
    return run_chain(
        "sampler",
        {{"SAMPLER_RATE", "100"}, {"SAMPLER_COVERAGE", level}, {"SAMPLER_SUMMARY", "off"}},
        two_kernel_loop);
  };
  CHECK(run("off").err.empty());
  CHECK(run("").status == 0);
  CHECK_THAT(run("").err, Has("warning: 1 kernel ") && Has("'first'") && !Has("second") &&
                              Has("KOKKOS_TOOLS_SAMPLER_MODE=per-kernel"));
  const ChainRun failed = run("error");
  CHECK(failed.status == 3);
  CHECK_THAT(failed.err, Has("error: 1 kernel "));
}

TEST_CASE("level error lets the program and its handlers finish, then turns only status 0 into 3") {
  const int own_status = GENERATE(0, 5);
  const bool finalizes = GENERATE(true, false);
  ChainOptions options;
  options.before_start = [] { std::atexit([] { std::printf(" handler"); }); };
  const auto program = [&](const FakeKokkos& kokkos) {
    two_kernel_loop(kokkos);
    if (finalizes) kokkos.finalize();
    std::printf("finished");
    std::exit(own_status);
  };
  const ChainRun run = run_chain(
      "sampler", {{"SAMPLER_RATE", "100"}, {"SAMPLER_COVERAGE", "error"}}, program, options);
  CHECK(run.status == (own_status == 0 ? 3 : own_status));
  CHECK(run.out == "finished handler");
}

TEST_CASE("the summary tells how to lower space-time-stack's threshold, unless it has arguments") {
  const Scratch folder;
  const std::string tool = folder / "libkp_space_time_stack.so";
  std::filesystem::copy_file(library_list("a"), tool);
  const int count = GENERATE(1, 2);
  const ChainRun run = run_chain("sampler;" + tool, {}, [&](const FakeKokkos& kokkos) {
    std::array<const char*, 3> words{"x", "0.001", nullptr};
    kokkos.call("parse_args", count, words.data());
    two_kernel_loop(kokkos);
  });
  CHECK(occurrences(run.err, "KOKKOS_TOOLS_ARGS") == (count == 1 ? 1 : 0));
}

TEST_CASE("level error leaves a fully covered run alone") {
  CHECK(run_chain("sampler", {{"SAMPLER_COVERAGE", "error"}}, two_kernel_loop).status == 0);
}

}  // namespace
}  // namespace ko_test
