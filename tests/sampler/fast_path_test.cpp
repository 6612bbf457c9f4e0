// What a skipped launch must not do. This program defines malloc and pthread_mutex_lock, so that it
// sees the plugins' calls.
#include <dlfcn.h>
#include <pthread.h>

#include <sstream>

#include "tests/sampler/whole_run.hpp"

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

struct Costs {
  int calls = 0;
  int costly_calls = 0;  ///< Those that allocated, locked or read the clock.
  int allocations = 0;
};

/// Sends each kind of span in a loop that has run before, and looks at each call by itself.
Costs costs_of(const std::string& list, const Environment& settings, bool step_numbers = true) {
  const auto program = [&](const FakeKokkos& kokkos) {
    Costs costs;
    const auto measure = [&](const auto& call) {
      const std::array before{allocations, locks, clock_readings()};
      call();
      ++costs.calls;
      if (before != std::array{allocations, locks, clock_readings()}) ++costs.costly_calls;
      costs.allocations += static_cast<int>(allocations - before[0]);
    };
    std::string step(100, ' ');
    for (std::size_t i = 0; i < 400'000; ++i) {
      if (i == 300'000) costs = {};
      const char* name = i * i % 7 < 2 ? "dot" : "axpy";
      step.assign("step_").append(std::to_string(step_numbers ? i : 0));
      measure([&] { kokkos.push(name); });
      measure([&] { kokkos.launch(name, i % 2 == 0 ? cuda : serial); });
      measure([&] { kokkos.pop(); });
      measure([&] { kokkos.launch(step); });
      measure([&] { kokkos.fence(); });
    }
    std::printf("%d %d %d", costs.calls, costs.costly_calls, costs.allocations);
  };
  ChainOptions options = in_virtual_time();
  options.kokkos.fence = [](std::uint32_t) {};
  Costs costs;
  std::istringstream(run_chain(list, settings, program, options).out) >> costs.calls >>
      costs.costly_calls >> costs.allocations;
  REQUIRE(costs.calls == 500'000);
  return costs;
}

TEST_CASE("all but a few calls of short spans take no lock, allocate nothing and read no clock") {
  SKIP_UNLESS(!instrumented,
              "sanitizers have their own malloc and locks, and emulators are too slow");
  const std::string mode = GENERATE("budget", "nth", "random", "per-kernel");
  const char* list = GENERATE("sampler", "sampler;reduce_only", "passthrough;sampler");
  const Environment settings{{"SAMPLER_MODE", mode},
                             {"SAMPLER_RATE", mode == "budget" ? "" : "1e12"}};
  INFO(mode << ", " << list);
  const Costs costs = costs_of(list, settings);
  CHECK(costs.costly_calls < costs.calls / 100);
  CHECK(costs.allocations == 0);
}

TEST_CASE("the same holds for spans that are counted under other") {
  SKIP_UNLESS(!instrumented,
              "sanitizers have their own malloc and locks, and emulators are too slow");
  const Costs costs =
      costs_of("sampler", {{"SAMPLER_MAX_ROWS", "1"}, {"SAMPLER_RATE", "1e12"}}, false);
  CHECK(costs.costly_calls < costs.calls / 100);
}

TEST_CASE("the counters of those tests do see picks and allocations") {
  SKIP_UNLESS(!instrumented,
              "sanitizers have their own malloc and locks, and emulators are too slow");
  CHECK(costs_of("sampler", {{"SAMPLER_RATE", "1"}}).costly_calls >= 200'000);
  const std::uint64_t before = allocations;
  void* volatile block = std::malloc(1);
  std::free(block);
  CHECK(allocations > before);
}

}  // namespace
}  // namespace ko_test
