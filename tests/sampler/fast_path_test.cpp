// What a skipped launch must not do. This program defines malloc and pthread_mutex_lock, so that it
// sees the plugins' calls.
#include <dlfcn.h>
#include <pthread.h>

#include "tests/support/catch.hpp"
#include "tests/support/chain_run.hpp"
#include "tests/support/virtual_time.hpp"

namespace {

thread_local std::uint64_t allocations = 0;
thread_local std::uint64_t locks = 0;

}  // namespace

#ifndef KO_SANITIZED
#pragma GCC visibility push(default)
extern "C" {
void* __libc_malloc(std::size_t);  // NOLINT(bugprone-reserved-identifier)

void* malloc(std::size_t size) noexcept {
  ++allocations;
  return __libc_malloc(size);
}

int pthread_mutex_lock(pthread_mutex_t* mutex) noexcept {
  static const auto real =
      reinterpret_cast<int (*)(pthread_mutex_t*)>(dlsym(RTLD_NEXT, "pthread_mutex_lock"));
  ++locks;
  return real(mutex);
}
}
#pragma GCC visibility pop
#endif

namespace ko_test {
namespace {

/// Prints the allocations, locks and clock readings of a loop that has run before.
void count_in_warm_loop(const FakeKokkos& kokkos) {
  std::vector<std::string> steps(3000);
  for (std::size_t i = 0; i < steps.size(); ++i) steps[i] = "step_" + std::to_string(i);
  const auto loop = [&](std::size_t from, std::size_t to) {
    for (std::size_t i = from; i < to; ++i) {
      kokkos.push("solve");
      kokkos.launch(i * i % 7 < 2 ? "dot" : "axpy", i % 2 == 0 ? cuda : serial);
      kokkos.pop();
      kokkos.launch(steps[i]);
    }
  };
  loop(0, 1000);
  const std::array before{allocations, locks, clock_readings()};
  loop(1000, 3000);
  std::printf("%lu %lu %lu", allocations - before[0], locks - before[1],
              clock_readings() - before[2]);
}

TEST_CASE("a skipped launch takes no lock, allocates nothing and reads no clock") {
  SKIP_UNLESS(!sanitized, "sanitizers have their own malloc and locks");
  const char* mode = GENERATE("nth", "random");
  const char* list = GENERATE("sampler", "sampler;reduce_only", "passthrough;sampler");
  const Environment rarely{{"SAMPLER_MODE", mode}, {"SAMPLER_RATE", "1e12"}};
  CHECK(run_chain(list, rarely, count_in_warm_loop).out == "0 0 0");
}

TEST_CASE("nor does a launch that is counted under other") {
  SKIP_UNLESS(!sanitized, "sanitizers have their own malloc and locks");
  const Environment one_row{{"SAMPLER_MAX_ROWS", "1"}, {"SAMPLER_RATE", "1e12"}};
  const auto program = [](const FakeKokkos& kokkos) {
    std::uint64_t before = 0;
    for (int i = 0; i < 100; ++i) {
      if (i == 1) before = locks + allocations;
      for (const char* name : {"a", "b", "c"}) {
        kokkos.push(name);
        kokkos.launch(name);
        kokkos.pop();
      }
    }
    std::printf("%lu", locks + allocations - before);
  };
  CHECK(run_chain("sampler", one_row, program).out == "0");
}

TEST_CASE("the counters of that test do see a pick's lock, a tool's allocation and the clock") {
  SKIP_UNLESS(!sanitized, "sanitizers have their own malloc and locks");
  const std::string counts = " " + run_chain("sampler;a", {}, count_in_warm_loop).out + " ";
  CHECK(occurrences(counts, " ") == 4);
  CHECK_THAT(counts, !Has(" 0 "));
}

}  // namespace
}  // namespace ko_test
