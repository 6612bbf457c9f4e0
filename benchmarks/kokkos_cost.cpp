// What Kokkos itself spends once any tool is loaded, and what the sampler adds to that.
#include "benchmarks/table.hpp"
#include "tests/support/real_kokkos.hpp"

namespace ko_bench {
namespace {

void print_table(const ko_test::RealKokkos& kokkos) {
  print_title("Nanoseconds on the Serial back end of " + kokkos.name);
  print_row("", {"no tool", "empty tool", "sampler", "space-time"});
  std::vector<ko_test::Environment> rivals{
      {}, kokkos.with_list("empty"), kokkos.with_list("sampler")};
  if (const std::string stack = peer_tool("space_time_stack"); !stack.empty())
    rivals.push_back(kokkos.with_list(stack));
  for (const char* work : {"labelled", "unlabelled", "view"}) {
    const auto times = least_of_rounds(rivals.size(), 15, [&](std::size_t i) {
      return printed_number(
          ko_test::run_program({kokkos.program("empty_work"), work}, {rivals[i]}));
    });
    std::vector<std::string> cells;
    cells.reserve(times.size());
    for (const double time : times) cells.push_back(format_fixed(time, 0));
    print_row(work, cells);
  }
}

}  // namespace
}  // namespace ko_bench

int main() {  // NOLINT(bugprone-exception-escape)
  for (const ko_test::RealKokkos& kokkos : ko_test::all_kokkoses()) ko_bench::print_table(kokkos);
}
