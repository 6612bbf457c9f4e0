// What the samples of the instruction pointer, the call stacks and the names cost.
#include <chrono>

#include "benchmarks/table.hpp"
#include "tests/support/chain_run.hpp"

namespace ko_bench {
namespace {

using ko_test::FakeKokkos;

template <class Work>
double seconds_of(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Each step waits for the last, so that it takes as long whatever else the core does.
void compute() {
  volatile double sink = 1;
  double value = sink;
  for (int i = 0; i < 10'000'000; ++i) value = 1 / (value + 1);
  sink = value;
}

void launch_new_kernels(const FakeKokkos& kokkos) {
  for (char first = 'a'; first < 'u'; ++first) {
    for (char second = 'A'; second < 'Z'; ++second)
      kokkos.launch(std::string{first, second}, ko_test::serial);
  }
}

double time_under(const ko_test::Environment& settings, const ko_test::Program& program) {
  return printed_number(ko_test::run_chain("sampler", settings, [&](const FakeKokkos& kokkos) {
    std::printf("%.9f\n", seconds_of([&] { program(kokkos); }));
  }));
}

}  // namespace
}  // namespace ko_bench

int main() {  // NOLINT(bugprone-exception-escape)
  using namespace ko_bench;
  const std::vector<std::string> rates{"0", "199", "10000"};
  const auto times = least_of_rounds(rates.size(), 60, [&](std::size_t i) {
    return time_under({{"SAMPLER_OUTPUT", "p.json"}, {"SAMPLER_CPU_RATE", rates[i]}},
                      [](const FakeKokkos&) { compute(); });
  });
  print_title("Host code of " + format_fixed(times[0] * 1e3, 0) + " ms");
  for (std::size_t i = 1; i < rates.size(); ++i)
    print_row("CPU_RATE=" + rates[i] + ", against 0", {ratio(times[i], times[0], 4)});
  print_row("us for a sample", {format_fixed((1 - times[0] / times[2]) * 1e6 / 10'000, 1)});

  const auto first_calls = least_of_rounds(2, 20, [](std::size_t i) {
    return time_under({{"SAMPLER_OUTPUT", i == 0 ? "" : "p.json"}}, launch_new_kernels);
  });
  print_row("us for a call stack",
            {format_fixed((first_calls[1] - first_calls[0]) * 1e6 / 500, 1)});
}
