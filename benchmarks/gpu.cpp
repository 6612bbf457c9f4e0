// The slowdown of asynchronous kernels: fully fenced, at rate 101, and at a budget of 1%.
//
//   bench_gpu [--simulated]
#include <cstdio>
#include <exception>
#include <string_view>

#include "tests/gpu/slowdown.hpp"

namespace ko_test::gpu {
namespace {

void print_row(const Platform& platform, const Job& job) {
  std::printf("%-22s", job.describe().c_str());
  if (const std::string obstacle = platform.obstacle(job); !obstacle.empty()) {
    std::printf("skipped: %s\n", obstacle.c_str());
    return;
  }
  std::fflush(stdout);
  const Slowdowns slowdowns = measure_slowdowns(platform, job);
  std::printf("%7.2f s %6.1f%% %+12.1f%% %+9.2f%% %+9.2f%%\n", slowdowns.seconds,
              100 * slowdowns.noise, 100 * slowdowns.fully_fenced, 100 * slowdowns.at_rate_101,
              100 * slowdowns.at_budget);
}

void print_table(const Platform& platform) {
  if (const std::string obstacle = platform.obstacle(short_kernels); !obstacle.empty()) {
    std::printf("bench_gpu: skipped: %s.\nWith --simulated it runs on the simulated device.\n",
                obstacle.c_str());
    return;
  }
  std::printf("Slowdown on %s, %s.\n", platform.device().c_str(),
              platform.simulated() ? "in virtual time: these figures are not a GPU's"
                                   : "by medians of runs that took turns");
  std::printf("%-22s%9s %7s %13s %10s %10s\n", "job", "no tool", "noise", "fully fenced",
              "rate 101", "budget 1%");
  for (const Job& job : {short_kernels, short_kernels_on_streams, long_kernels,
                         long_kernels_on_streams, overlapped_kernels, small_cg}) {
    print_row(platform, job);
  }
}

}  // namespace
}  // namespace ko_test::gpu

int main(int argc, char** argv) {
  const bool simulated = argc == 2 && std::string_view(argv[1]) == "--simulated";
  if (argc > 1 && !simulated) {
    std::fputs("usage: bench_gpu [--simulated]\n", stderr);
    return 2;
  }
  try {
    ko_test::gpu::print_table(ko_test::gpu::Platform(simulated));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bench_gpu: %s\n", error.what());
    return 1;
  }
}
