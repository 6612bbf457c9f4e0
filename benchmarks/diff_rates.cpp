// How often `diff` fails a noisy program, with and without a slowdown, in seeded trials.
#include "analysis/diff/gate.hpp"
#include "analysis/merge.hpp"
#include "benchmarks/table.hpp"
#include "tests/cli/noisy_program.hpp"

namespace ko_bench {
namespace {

namespace analysis = kokkos_overlays::analysis;

constexpr unsigned trials = 1000;

/// The command also merges each run, even one of a single rank.
analysis::Side side_of(const std::vector<kokkos_overlays::profile::Profile>& runs) {
  analysis::Side side;
  for (const auto& run : runs) {
    const auto load = [&](std::size_t) { return run; };
    side.push_back(analysis::to_compare("run", analysis::merge({"run"}, load)));
  }
  return side;
}

/// The number of trials that fail, and in brackets the number in which the wall time fails.
std::string failures(std::size_t runs, const ko_test::Slowdown& slowdown, double limit = 0.05) {
  const analysis::Gate gate{limit};
  unsigned all = 0;
  unsigned wall = 0;
  for (unsigned seed = 1; seed <= trials; ++seed) {
    ko_test::NoisyProgram program(seed);
    const analysis::Comparison comparison = analysis::compare(
        {side_of(program.runs(runs, {})), side_of(program.runs(runs, slowdown))}, {});
    all += analysis::decide(comparison, gate).failures.empty() ? 0 : 1;
    wall += gate.fails(comparison.wall) ? 1 : 0;
  }
  return std::to_string(all) + " (" + std::to_string(wall) + ")";
}

}  // namespace
}  // namespace ko_bench

int main() {  // NOLINT(bugprone-exception-escape)
  using namespace ko_bench;
  print_title("Failures of diff --fail-above 5% in " + std::to_string(trials) +
              " trials (in brackets, those of the wall time)");
  print_row("Runs a side", {"unchanged", "limit of 0%", "kernel +15%", "kernel +30%", "host +60%"});
  for (const std::size_t runs : {1, 3, 5, 10}) {
    print_row(std::to_string(runs),
              {failures(runs, {}), failures(runs, {}, 0), failures(runs, {0.15, 0}),
               failures(runs, {0.3, 0}), failures(runs, {0, 0.6})});
  }
}
