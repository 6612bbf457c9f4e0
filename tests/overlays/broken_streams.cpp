#include "tests/overlays/broken_streams.hpp"

#include <cstdlib>

#include "tests/overlays/crew.hpp"

namespace ko_test {
namespace {

void extra_pop(const FakeKokkos& kokkos) {
  kokkos.push("A");
  kokkos.launch("work");
  kokkos.pop();
  kokkos.pop();
}

void early_return(const FakeKokkos& kokkos) {
  kokkos.push("build");
  kokkos.launch("work");
}

void leak_in_loop(const FakeKokkos& kokkos) {
  kokkos.launch("work");
  for (int step = 0; step < 1'000'000; ++step) {
    kokkos.push("step");
    kokkos.push("gather");
    kokkos.pop();
  }
}

void unannounced_free(const FakeKokkos& kokkos) {
  kokkos.deallocate("ghost", 0x1000);
  kokkos.launch("work");
}

void overlapping_kernels(const FakeKokkos& kokkos) {
  Crew crew;
  std::uint64_t other = 0;
  const std::uint64_t own = kokkos.begin("work");
  crew.on(1, [&] { other = kokkos.begin("other"); });
  kokkos.end(own);
  crew.on(1, [&] { kokkos.end(other); });
}

void racing_kernels(const FakeKokkos& kokkos) {
  on_threads(2, [&](int) {
    for (int i = 0; i < 2000; ++i) kokkos.launch("work", openmp);
  });
}

void regions_in_loop(const FakeKokkos& kokkos) {
  const std::uint64_t loop = kokkos.begin("work", openmp);
  on_threads(4, [&](int) {
    for (int i = 0; i < 250; ++i) {
      kokkos.push("X");
      kokkos.pop();
    }
  });
  kokkos.end(loop);
}

void nested_kernel(const FakeKokkos& kokkos) {
  const std::uint64_t outer = kokkos.begin("work", openmp);
  kokkos.launch("inner", serial, Kind::parallel_reduce);
  kokkos.end(outer);
}

void skipped_end(const FakeKokkos& kokkos) {
  kokkos.push("try");
  kokkos.begin("thrower");
  kokkos.pop();
  kokkos.launch("work");
}

void exit_without_finalize(const FakeKokkos& kokkos) {
  kokkos.push("main");
  kokkos.launch("work");
  std::exit(0);
}

void crossing_regions(const FakeKokkos& kokkos) {
  Crew crew;
  crew.on(1, [&] { kokkos.push("first"); });
  crew.on(2, [&] { kokkos.push("second"); });
  crew.on(1, [&] { kokkos.pop(); });
  crew.retire(1);
  crew.on(2, [&] { kokkos.pop(); });
  kokkos.launch("work");
}

void leak_on_worker(const FakeKokkos& kokkos) {
  kokkos.push("outer");
  on_threads(1, [&](int) { kokkos.push("task"); });
  kokkos.pop();
  kokkos.push("later");
  kokkos.launch("work");
  kokkos.pop();
}

void still_running(const FakeKokkos& kokkos) {
  kokkos.launch("work");
  static auto* never_ending = new Crew;
  never_ending->on(1, [&] { kokkos.push("output"); });
}

}  // namespace

const std::map<std::string, Program>& broken_streams() {
  static const std::map<std::string, Program> all{{"extra pop", extra_pop},
                                                  {"early return", early_return},
                                                  {"leak in a loop", leak_in_loop},
                                                  {"unannounced free", unannounced_free},
                                                  {"overlapping kernels", overlapping_kernels},
                                                  {"racing kernels", racing_kernels},
                                                  {"regions in a loop", regions_in_loop},
                                                  {"nested kernel", nested_kernel},
                                                  {"skipped end", skipped_end},
                                                  {"exit without finalize", exit_without_finalize},
                                                  {"crossing regions", crossing_regions},
                                                  {"leak on a worker", leak_on_worker},
                                                  {"worker still running", still_running}};
  return all;
}

}  // namespace ko_test
