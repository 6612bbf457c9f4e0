// How much whole programs slow down on the simulated device, in real time.
#include "benchmarks/table.hpp"
#include "tests/sampler/workloads.hpp"

int main() {  // NOLINT(bugprone-exception-escape)
  using namespace ko_bench;
  const std::vector<Rival> rivals{{"no tool", ""},
                                  {"empty tool", "empty"},
                                  {"fully fenced", "empty_fenced"},
                                  {"rate 101", "sampler;empty_fenced"},
                                  {"budget 1%", "sampler"}};
  print_title("Run time on the SIMULATED device, against no tool");
  std::vector<std::string> labels;
  labels.reserve(rivals.size());
  for (const Rival& rival : rivals) labels.push_back(rival.label);
  print_row("", labels);

  for (const ko_test::Workload& workload : ko_test::budget_workloads()) {
    const auto times = least_of_rounds(rivals.size(), 5, [&](std::size_t i) {
      return ko_test::simulate(workload, 1, rivals[i].list, {}).run_seconds;
    });
    std::vector<std::string> cells{format_fixed(times[0], 2) + " s"};
    for (std::size_t i = 1; i < times.size(); ++i) cells.push_back(ratio(times[i], times[0], 3));
    print_row(workload.name, cells);
  }
}
