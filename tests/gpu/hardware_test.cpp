// What has no simulated form: a CUDA Kokkos, and the nsight overlay with the real driver and the
// real Nsight Compute.
#include "support/job.hpp"
#include "tests/gpu/platform.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/instance_events.hpp"

using namespace ko_test;

namespace {

const gpu::Job brief_job{"long", 4, 10};

bool is_built(const std::string& path) { return std::filesystem::exists(path); }

}  // namespace

TEST_CASE("the fake Kokkos sends the ids and fences that a CUDA Kokkos sends") {
  const std::string obstacle = gpu::Platform(false).obstacle({"cg", 1, 1});
  SKIP_UNLESS(obstacle.empty(), obstacle);
  std::vector<std::uint32_t> host_spaces;
  if (KO_HAS_OPENMP) host_spaces.push_back(openmp);
  if (KO_HAS_SERIAL) host_spaces.push_back(serial);
  CHECK(real_instance_events(in_build("bin/instances")) == fake_instance_events(cuda, host_spaces));
}

TEST_CASE("the driver lets nsight start the profiler for each kernel") {
  const gpu::Platform platform(false);
  SKIP_UNLESS(platform.obstacle(brief_job).empty(), platform.obstacle(brief_job));
  SKIP_UNLESS(is_built(plugin("nsight")), "the nsight overlay is not built");
  const gpu::Run run = platform.run(brief_job, {"nsight", {{"NSIGHT_CAPTURE", "on"}}});
  CHECK_THAT(run.err, !Has("kokkos-overlay: "));
  // Fenced on both sides, the kernels cannot overlap.
  CHECK(run.seconds > 10 * (5 * 110e-6 + 400e-6 + 1500e-6) * 0.9);
}

TEST_CASE("Nsight Compute profiles three launches of the chosen kernel, under its label") {
  const gpu::Platform platform(false);
  SKIP_UNLESS(platform.obstacle(brief_job).empty(), platform.obstacle(brief_job));
  SKIP_UNLESS(is_built(in_build("bin/kokkos-overlay")), "kokkos-overlay is not built");
  // Unless it is told otherwise, ncu locks the GPU's clocks. So every call goes through this
  // script.
  const Scratch folder;
  write_file(folder / "ncu", "#!/bin/sh\nPATH=${PATH#*:}\nexec ncu --clock-control none \"$@\"\n");
  std::filesystem::permissions(folder / "ncu", std::filesystem::perms::owner_all);
  const Environment path{
      {"PATH", folder.path().string() + ":" + kokkos_overlays::support::variable("PATH")}};
  const auto run_under = [&](std::vector<std::string> command) {
    for (const std::string& word : platform.command(brief_job)) command.push_back(word);
    return run_program(command, {path});
  };
  const Outcome probe = run_under({folder / "ncu", "--launch-count", "1"});
  SKIP_UNLESS(probe.status == 0 && occurrences(probe.out, "==ERROR==") == 0,
              "ncu cannot profile here: " + probe.out + probe.err);

  const Outcome outcome =
      run_under({in_build("bin/kokkos-overlay"), "record", "--tool", "ncu:400 us", "--"});
  INFO(outcome.out + outcome.err);
  CHECK(outcome.status == 0);
  CHECK(occurrences(outcome.out, "==PROF== Profiling") == 3);
  CHECK(occurrences(outcome.out, "400 us") >= 3);
  CHECK_THAT(outcome.out, !Has("1500 us"));
}
