// What a long job pays once, and that it pays no memory for its length.
#include "benchmarks/table.hpp"
#include "tests/support/chain_run.hpp"
#include "tests/support/simulated_device.hpp"

namespace ko_bench {
namespace {

using ko_test::FakeKokkos;

void print_start_and_end() {
  print_title("Start-up, and finalize with 1000 rows, a profile and a summary");
  const auto milliseconds = least_of_rounds(2, 20, [](std::size_t which) {
    static double before = 0;
    ko_test::ChainOptions options;
    options.before_start = [] { before = ko_test::now(); };
    const auto program = [&](const FakeKokkos& kokkos) {
      const double start_up = ko_test::now() - before;
      for (int i = 0; i < 20'000; ++i) {
        kokkos.push("region " + std::to_string(i % 1000 / 50));
        kokkos.launch("kernel " + std::to_string(i % 50), ko_test::serial);
        kokkos.pop();
      }
      before = ko_test::now();
      kokkos.finalize();
      std::printf("%f\n", 1e3 * (which == 0 ? start_up : ko_test::now() - before));
    };
    return printed_number(ko_test::run_chain(
        "sampler", {{"SAMPLER_MODE", "per-kernel"}, {"SAMPLER_OUTPUT", "p.json"}}, program,
        options));
  });
  print_row("load and initialize", {format_fixed(milliseconds[0], 2) + " ms"});
  print_row("finalize", {format_fixed(milliseconds[1], 2) + " ms"});
}

void print_memory() {
  print_title("Peak memory of a whole process, at rate 101 with flushes");
  for (const std::uint64_t launches : {1'000'000U, 1'000'000'000U}) {
    const auto program = [&](const FakeKokkos& kokkos) {
      for (std::uint64_t i = 0; i < launches; ++i) {
        std::uint64_t id = 0;
        kokkos.callbacks().begin[0](i % 3 == 0 ? "dot" : "axpy", ko_test::serial, &id);
        kokkos.callbacks().end[0](id);
      }
    };
    const ko_test::ChainRun run = ko_test::run_chain(
        "sampler", {{"SAMPLER_RATE", "101"}, {"SAMPLER_OUTPUT", "p.json"}}, program);
    if (run.status != 0) throw std::runtime_error("a run failed: " + run.err);
    print_row(std::to_string(launches) + " launches",
              {format_fixed(run.peak_megabytes, 2) + " MB"});
  }
}

}  // namespace
}  // namespace ko_bench

int main() {  // NOLINT(bugprone-exception-escape)
  ko_bench::print_start_and_end();
  ko_bench::print_memory();
}
