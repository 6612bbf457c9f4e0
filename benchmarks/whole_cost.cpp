// What the sampler adds to whole processes that are bound to one core, and what it says that it
// adds.
//
//   bench_cost [ROUNDS [WORK]]
#include "benchmarks/table.hpp"
#include "profile/reader.hpp"
#include "tests/support/chain_run.hpp"
#include "tests/support/real_kokkos.hpp"

namespace ko_bench {
namespace {

struct Work {
  const char* label;
  const char* name;
  const char* count;
  bool suits_stack;  ///< space-time-stack would take minutes for the others.
};

const std::vector<Work> all_work{
    {"lambdas, reductions and copies of 2 us", "small", "100000", true},
    {"a million Views, half of them live", "views", "1000000", false},
    {"a million deep_copy(view, 0)", "fills", "1000000", true},
    {"6,000 regions", "regions", "6000", false},
    {"60,000 regions", "regions", "60000", false}};

void print_work(const ko_test::RealKokkos& kokkos, const Work& work, const std::string& stack,
                int rounds) {
  const ko_test::Scratch folder;
  std::vector<ko_test::Environment> rivals{
      {},
      kokkos.with_list("empty"),
      kokkos.with_list("sampler",
                       {{"SAMPLER_OUTPUT", folder / "p.json"}, {"SAMPLER_SUMMARY", "off"}})};
  if (!stack.empty() && work.suits_stack) rivals.push_back(kokkos.with_list(stack));
  double stated = 1e9;
  const auto times = least_of_rounds(rivals.size(), rounds, [&](std::size_t i) {
    ko_test::Environment environment = rivals[i];
    environment["OMP_NUM_THREADS"] = "1";
    const ko_test::Outcome outcome = ko_test::run_program(
        {"taskset", "-c", "0", kokkos.program("many_events"), work.name, work.count},
        {environment});
    printed_number(outcome);
    if (i == 2) {
      stated = std::min(stated, kokkos_overlays::profile::read(folder / "p.json").cost_seconds);
      std::filesystem::remove(folder / "p.json");
    }
    return outcome.seconds;
  });
  print_row(work.label,
            {format_fixed(times[0], 2) + " s", ratio(times[1], times[0], 3),
             ratio(times[2], times[0], 3), times.size() > 3 ? ratio(times[3], times[0]) : "-",
             percent(times[2] / times[1] - 1), percent(stated / times[1])});
}

}  // namespace
}  // namespace ko_bench

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  using namespace ko_bench;
  const std::string stack = peer_tool("space_time_stack");
  const ko_test::RealKokkos kokkos = ko_test::all_kokkoses().front();
  print_title("Against no tool, on the Serial back end of " + kokkos.name);
  print_row("", {"no tool", "empty tool", "sampler", "space-time", "over empty", "stated cost"});
  for (const Work& work : all_work) {
    if (argc < 3 || argv[2] == std::string(work.name))
      print_work(kokkos, work, stack, argc > 1 ? std::max(1, std::atoi(argv[1])) : 5);
  }
}
