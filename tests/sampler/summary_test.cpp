// The summary and the coverage check.
#include "tests/sampler/sampled_run.hpp"
#include "tests/support/catch.hpp"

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

TEST_CASE("when a tool's regions cost more than the budget, the summary names REGIONS=sampled") {
  const auto summary = [](const char* regions) {
    const auto program = [](const FakeKokkos& kokkos) {
      for (int i = 0; i < 20'000; ++i) {
        kokkos.push("r");
        kokkos.pop();
      }
    };
    return run_chain("sampler;a", {{"SAMPLER_BUDGET", "0.001%"}, {"SAMPLER_REGIONS", regions}},
                     program)
        .err;
  };
  CHECK_THAT(summary("all"), Has("KOKKOS_TOOLS_SAMPLER_REGIONS=sampled"));
  CHECK_THAT(summary("sampled"), !Has("REGIONS"));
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

TEST_CASE("level error leaves a fully covered run alone") {
  CHECK(run_chain("sampler", {{"SAMPLER_COVERAGE", "error"}}, two_kernel_loop).status == 0);
}

}  // namespace
}  // namespace ko_test
