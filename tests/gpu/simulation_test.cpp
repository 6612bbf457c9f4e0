// What only virtual time can test, and what makes the simulated runs worth something.
#include "support/text.hpp"
#include "tests/gpu/slowdown.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/chain_run.hpp"
#include "tests/support/stand_ins.hpp"

using namespace ko_test;

namespace {

/// Without those of Kokkos itself, which fill new views.
Lines kernels_launched_by(const std::vector<std::string>& command) {
  const Scratch scratch;
  const Environment recorded{{"KOKKOS_TOOLS_LIBS", library_list("a")},
                             {"KOKKOS_PROFILE_LIBRARY", library_list("a")},
                             {"RECORDER_LOG", scratch / "log"}};
  ChainRun run{run_program(command, {recorded}), {}};
  REQUIRE(run.status == 0);
  const std::string log = read_file(scratch / "log");
  for (const std::string_view line : kokkos_overlays::support::split(log, '\n')) {
    if (line.find("Kokkos::") == std::string_view::npos) run.log.emplace_back(line);
  }
  return run.kernels();
}

}  // namespace

TEST_CASE("the imitation of cg launches the kernels that cg launches") {
  SKIP_UNLESS(KO_HAS_HOST_CG, "cg is not built for the host");
  const Lines imitated = kernels_launched_by(gpu::Platform(true).command({"cg", 1000, 20}));
  CHECK(imitated.size() == 2 + 20 * 6);
  CHECK(imitated == kernels_launched_by({in_build("bin/cg"), "1000", "20"}));
}

TEST_CASE("a simulated run takes the same time every time") {
  const gpu::Platform platform(true);
  CHECK(platform.run(gpu::long_kernels_on_streams, gpu::at_budget).seconds ==
        platform.run(gpu::long_kernels_on_streams, gpu::at_budget).seconds);
}

TEST_CASE("simulated streams overlap until every launch is fenced") {
  const gpu::Slowdowns slowdowns = gpu::measure_slowdowns(
      gpu::Platform(true), gpu::long_kernels_on_streams, {gpu::fully_fenced});
  CHECK(1 + slowdowns.by_tools[0] == Approx(4).margin(0.2));
}

TEST_CASE("sampling costs a fraction of full fencing, and both timers keep their budget",
          "[long]") {
  const gpu::Job job = GENERATE(
      values<gpu::Job>({gpu::short_kernels, gpu::short_kernels_on_streams, gpu::long_kernels,
                        gpu::long_kernels_on_streams, gpu::overlapped_kernels, gpu::small_cg,
                        gpu::Job{"library", 1, 1600}}));
  CAPTURE(job.describe());
  const std::vector<double> slowdowns =
      gpu::measure_slowdowns(
          gpu::Platform(true), job,
          {gpu::fully_fenced, gpu::at_rate_101, gpu::at_budget, gpu::cupti_at_budget})
          .by_tools;
  CHECK(slowdowns[1] < slowdowns[0] / 5);
  CHECK(slowdowns[2] <= 0.01);
  CHECK(slowdowns[3] <= 0.01);
}

TEST_CASE("a program that fails gives an error and no figure") {
  CHECK_THROWS_WITH(gpu::Platform(true).run({"long", 0, 1}, gpu::no_tool), Has("usage: "));
}

TEST_CASE("the benchmark says which figures are simulated, and has a row for each job", "[long]") {
  const Outcome outcome = run_program({in_build("bin/bench_gpu"), "--simulated"});
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.out, Has("on the simulated device") && Has("not a GPU's"));
  CHECK(occurrences(outcome.out, "%\n") == 1 + 6);
  if (has_stand_ins())
    CHECK_THAT(outcome.out, Has("1000 windows of 16 launches gave 16000 records") &&
                                Has("\nfinalized ") && !Has("FAILED"));
}

TEST_CASE("without a device the benchmark says that it skips") {
  const Outcome outcome =
      run_program({in_build("bin/bench_gpu")}, {{{"CUDA_VISIBLE_DEVICES", ""}}});
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.out, Has("skipped") && !Has("%"));
}
