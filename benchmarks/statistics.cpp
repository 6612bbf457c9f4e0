// The sampler's errors, intervals and budget on the simulated device, with a fake clock. These
// figures are the same on every machine.
#include "benchmarks/table.hpp"
#include "tests/sampler/coverage_study.hpp"
#include "tests/support/virtual_time.hpp"

namespace ko_bench {
namespace {

ko_test::SimulatedRun run(const ko_test::Workload& workload, std::uint64_t seed, const char* list,
                          const char* mode) {
  return simulate(workload, seed, list, {{"SAMPLER_MODE", mode}}, ko_test::jump_to,
                  ko_test::start_virtual_time);
}

void print_accuracy() {
  constexpr std::uint64_t seeds = 40;
  print_title("Time-weighted error of the totals, against timing every launch (40 seeds)");
  print_row("", {"mean error", "worst error", "missed", "covered", "samples"});
  for (const ko_test::Workload& workload : ko_test::misleading_workloads()) {
    for (const char* mode : {"nth", "per-kernel", "budget"}) {
      ko_test::Accuracy sum;
      double worst = 0;
      std::uint64_t samples = 0;
      for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
        const ko_test::SimulatedRun result = run(workload, seed, "sampler", mode);
        const ko_test::Accuracy one = compare_with_truth(workload, seed, result);
        sum = {sum.error + one.error, sum.missed + one.missed, sum.intervals + one.intervals,
               sum.covered + one.covered};
        worst = std::max(worst, one.error);
        samples += std::stoull(result.key("samples"));
      }
      print_row(workload.name + std::string(", ") + mode,
                {percent(sum.error / seeds), percent(worst), std::to_string(sum.missed / seeds),
                 std::to_string(sum.covered) + "/" + std::to_string(sum.intervals),
                 std::to_string(samples / seeds)});
    }
  }
}

void print_coverage() {
  print_title("How often the 95% interval holds the truth (per-kernel, rate 101, 2000 trials)");
  print_row("launches of the kernel", {"200", "2000", "20000"});
  for (const ko_test::Distribution& distribution : ko_test::distributions) {
    std::vector<std::string> cells;
    for (const std::uint64_t launches : {200U, 2000U, 20000U}) {
      cells.push_back(percent(study_coverage(distribution, launches, 2000).covered, 1));
    }
    print_row(distribution.name, cells);
  }
}

void print_budget() {
  print_title("What samples add to the run at a budget of 1%");
  print_row("", {"real slowdown", "own account", "samples"});
  for (const ko_test::Workload& workload : ko_test::budget_workloads()) {
    const double bare = run(workload, 1, "", "").run_seconds;
    const ko_test::SimulatedRun result = run(workload, 1, "sampler", "budget");
    print_row(workload.name,
              {percent(result.run_seconds / bare - 1),
               percent(std::stod(result.key("cost_seconds")) / bare), result.key("samples")});
  }
}

}  // namespace
}  // namespace ko_bench

int main() {  // NOLINT(bugprone-exception-escape)
  ko_bench::print_accuracy();
  ko_bench::print_budget();
  ko_bench::print_coverage();
}
