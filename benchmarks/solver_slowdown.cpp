// How much a real Kokkos Kernels solver with very short kernels slows down, and whether a tool
// behind the sampler still gets the time of its outer region right.
#include <regex>

#include "benchmarks/table.hpp"
#include "tests/support/chain_run.hpp"

namespace ko_bench {
namespace {

ko_test::Outcome run_solver(const Rival& rival, const std::string& side) {
  ko_test::Environment environment = ko_test::settings(rival.settings);
  if (!rival.list.empty()) {
    environment["KOKKOS_PROFILE_LIBRARY"] = ko_test::library_list(rival.list);
    environment["KOKKOS_TOOLS_SAMPLER_OUTPUT"] = "profile.json";
  }
  return ko_test::run_program({ko_test::in_build("bin/kernels_cg"), side}, {environment});
}

/// space-time-stack's time for the outer region over the program's own, or `-` if it has none.
std::string outer_region_ratio(const std::string& output) {
  std::smatch own;
  std::smatch tools;
  if (!std::regex_search(output, own, std::regex(R"(([0-9.]+) s in all)")) ||
      !std::regex_search(output, tools, std::regex(R"(\|-> (\S+) sec.* all solves \[region\])"))) {
    return "-";
  }
  return ratio(std::stod(tools[1]), std::stod(own[1]), 3);
}

}  // namespace
}  // namespace ko_bench

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  using namespace ko_bench;
  const std::string side = argc > 1 ? argv[1] : "20";
  print_title("Kokkos Kernels CG on a " + side + " x " + side + " grid (Serial), against no tool");
  std::vector<Rival> rivals{
      {"no tool", ""}, {"empty tool", "empty"}, {"sampler alone, writing a profile", "sampler"}};
  if (const std::string stack = peer_tool("space_time_stack"); !stack.empty()) {
    for (const std::string regions : {"sampled", "long", "all"}) {
      rivals.push_back({"sampler;space-time-stack, REGIONS=" + regions,
                        "sampler;" + stack,
                        {{"SAMPLER_REGIONS", regions}}});
    }
    rivals.push_back({"space-time-stack alone", stack});
  }
  std::vector<std::string> outputs(rivals.size());
  const auto times = least_of_rounds(rivals.size(), 15, [&](std::size_t i) {
    const ko_test::Outcome outcome = run_solver(rivals[i], side);
    outputs[i] = outcome.out;
    return printed_number(outcome);
  });
  print_row("", {"ns a launch", "ratio", "outer region"});
  for (std::size_t i = 0; i < rivals.size(); ++i) {
    print_row(rivals[i].label, {format_fixed(times[i], 0), ratio(times[i], times[0], 3),
                                outer_region_ratio(outputs[i])});
  }
}
