// How much a real Kokkos Kernels solver with very short kernels slows down.
#include "benchmarks/table.hpp"
#include "tests/support/chain_run.hpp"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  using namespace ko_bench;
  const std::string side = argc > 1 ? argv[1] : "20";
  print_title("Kokkos Kernels CG on a " + side + " x " + side + " grid (Serial), against no tool");
  std::vector<Rival> rivals{{"no tool", ""}, {"empty tool", "empty"}, {"sampler alone", "sampler"}};
  if (const std::string stack = peer_tool("space_time_stack"); !stack.empty()) {
    rivals.push_back({"sampler;space-time-stack, REGIONS=sampled",
                      "sampler;" + stack,
                      {{"SAMPLER_REGIONS", "sampled"}}});
    rivals.push_back({"sampler;space-time-stack, REGIONS=all", "sampler;" + stack});
    rivals.push_back({"space-time-stack alone", stack});
  }
  const auto times = least_of_rounds(rivals.size(), 15, [&](std::size_t i) {
    ko_test::Environment environment = ko_test::settings(rivals[i].settings);
    if (!rivals[i].list.empty()) {
      environment["KOKKOS_PROFILE_LIBRARY"] = ko_test::library_list(rivals[i].list);
    }
    return printed_number(
        ko_test::run_program({ko_test::in_build("bin/kernels_cg"), side}, {environment}));
  });
  print_row("", {"ns a launch", "ratio"});
  for (std::size_t i = 0; i < rivals.size(); ++i) {
    print_row(rivals[i].label, {format_fixed(times[i], 0), ratio(times[i], times[0], 3)});
  }
}
