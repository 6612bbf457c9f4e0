// The built sampler on the simulated device, with a fake clock.
#include <cmath>

#include "tests/sampler/workloads.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/virtual_time.hpp"

namespace ko_test {
namespace {

SimulatedRun run_virtually(const Workload& workload, std::uint64_t seed, const std::string& list,
                           const Environment& environment) {
  return simulate(workload, seed, list, environment, jump_to, start_virtual_time);
}

TEST_CASE("per-kernel and budget miss no kernel, and their totals are within 2 percent") {
  const char* mode = GENERATE("per-kernel", "budget");
  const Workload workload = GENERATE(from_range(misleading_workloads()));
  for (std::uint64_t seed = 1; seed <= (sanitized ? 1 : 5); ++seed) {
    INFO(mode << ", " << workload.name << ", seed " << seed);
    const Accuracy accuracy = compare_with_truth(
        workload, seed, run_virtually(workload, seed, "sampler", {{"SAMPLER_MODE", mode}}));
    CHECK(accuracy.missed == 0);
    CHECK(accuracy.error <= 0.02);
  }
}

TEST_CASE("mode nth misses a kernel of a loop that aliases, and says so") {
  const Workload& workload = misleading_workloads()[2];
  const SimulatedRun run = run_virtually(workload, 1, "sampler", {{"SAMPLER_RATE", "101"}});
  CHECK(compare_with_truth(workload, 1, run).missed == 1);
  CHECK_THAT(run.err, Has("unknown: 'smooth'. KOKKOS_TOOLS_SAMPLER_MODE=per-kernel"));
}

TEST_CASE("budget ranks a rare slow kernel right") {
  const SimulatedRun run = run_virtually(misleading_workloads()[1], 1, "sampler", {});
  CHECK(run.row("rare").launches == 12);
  CHECK(run.row("rare").seconds.value() == Approx(12 * 14e-3).epsilon(0.05));
}

TEST_CASE("the run's real slowdown stays within the budget, and the profile knows its cost") {
  const Workload workload = GENERATE(from_range(budget_workloads()));
  const double bare = run_virtually(workload, 1, "", {}).run_seconds;
  for (const auto& [text, budget] : {std::pair("1%", 0.01), std::pair("0.5%", 0.005)}) {
    INFO(workload.name << " at " << text);
    const SimulatedRun run = run_virtually(workload, 1, "sampler", {{"SAMPLER_BUDGET", text}});
    const double lost = run.run_seconds - bare;
    CHECK(lost <= budget * bare);
    CHECK(std::stod(run.key("cost_seconds")) >= 0.9 * lost);
    CHECK(compare_with_truth(workload, 1, run).error <= 0.03);
  }
}

TEST_CASE("waits that the host would have had anyway are free, so slow kernels are timed often") {
  const SimulatedRun run = run_virtually(budget_workloads()[1], 1, "sampler", {});
  // Each sample waits about 3 ms for the queue, and the whole budget is 10 ms.
  CHECK(std::stoi(run.key("samples")) > 200);
}

TEST_CASE("the fence of another instance forgives no wait") {
  const Workload halo{"", [](Stage& stage) {
                        for (int i = 0; i < 5000; ++i) {
                          stage.launch("interior", 1e-3);
                          stage.fence_other_instance();
                          stage.host_work(1e-3);
                          stage.fence();
                        }
                      }};
  CHECK(run_virtually(halo, 1, "sampler", {}).run_seconds <
        1.01 * run_virtually(halo, 1, "", {}).run_seconds);
}

TEST_CASE("a warm-up of several launches does not stand for the rest") {
  const Workload warming{"", [](Stage& stage) {
                           for (int turn = 0; turn < 1000; ++turn) {
                             for (char name = 'A'; name <= 'Z'; ++name) {
                               stage.launch({name},
                                            (turn < 4 ? 10 : 1) * 20e-6 * stage.noise(0.02));
                               stage.fence();
                             }
                           }
                         }};
  CHECK(compare_with_truth(warming, 1, run_virtually(warming, 1, "sampler", {})).error < 0.02);
}

TEST_CASE("savings from a long time without kernels are not spent at once") {
  const Workload late{"", [](Stage& stage) {
                        stage.host_work(3600);
                        budget_workloads()[0].run(stage);
                      }};
  const double bare = run_virtually(late, 1, "", {}).run_seconds - 3600;
  CHECK(run_virtually(late, 1, "sampler", {}).run_seconds - 3600 < 1.25 * bare);
}

TEST_CASE("first launches are timed on a bounded credit") {
  const Workload many_names{
      "", [](Stage& stage) {
        for (int i = 0; i < 26 * 26; ++i) {
          stage.launch({static_cast<char>('a' + i / 26), static_cast<char>('a' + i % 26)}, 1e-3);
          stage.host_work(1e-3);
        }
      }};
  const double bare = run_virtually(many_names, 1, "", {}).run_seconds;
  const SimulatedRun run = run_virtually(many_names, 1, "sampler", {});
  CHECK(run.run_seconds - bare == Approx(0.05).margin(0.01));
  CHECK_THAT(run.err, Has("Raise KOKKOS_TOOLS_SAMPLER_BUDGET"));
}

TEST_CASE("a sample holds the kernel alone: not the queue before it") {
  const Workload queued{"", [](Stage& stage) {
                          stage.launch("before", 0.5);
                          stage.launch("picked", 1e-3);
                        }};
  const SimulatedRun run = run_virtually(queued, 1, "sampler", {{"SAMPLER_RATE", "2"}});
  CHECK(run.row("picked").seconds.value() ==
        Approx(SimulatedDevice::fenced_time(1e-3)).epsilon(1e-3));
  CHECK_FALSE(run.row("picked").latency_bound);
}

TEST_CASE("kernels as short as the latency are marked, and the summary explains their sum") {
  const SimulatedRun run = run_virtually(budget_workloads()[0], 1, "sampler", {});
  CHECK(run.row("a").latency_bound);
  CHECK_THAT(run.err, Has("* latency-bound") && Has("more than the run took"));
}

TEST_CASE("without fences a device kernel's time is its launch, and the profile says so") {
  const SimulatedRun run = run_virtually({"", [](Stage& stage) { stage.launch("k", 1); }}, 1,
                                         "sampler", {{"SAMPLER_FENCE", "off"}});
  CHECK(run.row("k").seconds.value() == Approx(SimulatedDevice::launch_latency).epsilon(0.05));
  CHECK(run.key("fenced") == "false");
  CHECK_THAT(run.err, Has("Times are unfenced"));
}

}  // namespace
}  // namespace ko_test
