// The times of spans on the host: in every mode, with rare slow calls, and what they cost.
#include <cmath>

#include "sampler/policy/span_policy.hpp"
#include "tests/sampler/host_spans.hpp"
#include "tests/sampler/whole_run.hpp"

namespace ko_test {
namespace {

TEST_CASE("a host kernel has the same time in every mode, alone and over a tool") {
  const char* list = GENERATE("sampler", "sampler;a");
  const char* mode = GENERATE("budget", "per-kernel", "random", "nth");
  CAPTURE(list, mode);
  const auto program = [](const FakeKokkos& kokkos) {
    kokkos.push("step");
    for (int kernel = 0; kernel < 55; ++kernel) {
      for (int i = 0; i <= kernel; ++i) launch_for(kokkos, 50 * us, lettered(kernel));
    }
    kokkos.pop();
  };
  const WholeRun run =
      run_whole(list, {{"SAMPLER_MODE", mode}, {"SAMPLER_REGIONS", "long"}}, program);
  check_sums(run.all);
  REQUIRE(run.all.kernels.size() == 55);
  std::uint64_t picks = 0;
  for (const profile::Row& row : run.all.kernels) {
    const auto launches = static_cast<double>(row.launches);
    CHECK(row.seconds.value() == Approx(launches * 50 * us).epsilon(0.005));
    CHECK(row.samples == row.launches);
    picks += row.picks.value();
  }
  if (list != std::string("sampler")) CHECK(picks == run.kernels().size());
  if (mode == std::string("nth")) CHECK(picks == run.all.launches / 101);
}

TEST_CASE("a slow first launch on the host is counted, although the rate does not pick it") {
  const WholeRun run = run_whole("sampler", {{"SAMPLER_RATE", "101"}}, [](const auto& kokkos) {
    launch_for(kokkos, 1);
    for (int i = 0; i < 1000; ++i) launch_for(kokkos, 50 * us);
  });
  CHECK(run.kernel("k").seconds.value() == Approx(1.05).epsilon(0.001));
  CHECK(run.kernel("k").picks == 9U);
}

TEST_CASE("without the watch thread, uneven spans are within a tenth and in their interval") {
  const HostSpan span = GENERATE(from_range(host_spans));
  const int seeds = instrumented ? 1 : 10;
  int covered = 0;
  for (int seed = 1; seed <= seeds; ++seed) {
    CAPTURE(span.name, seed);
    const HostSpanRun run =
        run_host_span(span, seed, {{"SAMPLER_WATCH", "off"}}, jump_to, in_virtual_time());
    CHECK(std::abs(run.error()) < 0.1);
    covered += run.is_covered() ? 1 : 0;
  }
  CAPTURE(span.name);
  CHECK(covered >= seeds - 1);
}

TEST_CASE("without the watch thread, stalls that nothing caught are within the interval") {
  const int stalls_every = GENERATE(20'000, 150'000, 199'999);
  const WholeRun run = run_whole("sampler", {}, [&](const FakeKokkos& kokkos) {
    for (int i = 1; i <= 200'000; ++i) {
      launch_for(kokkos, 2 * us);
      region_for(kokkos, i % stalls_every == 0 ? 0.5 : 2 * us, "r");
    }
  });
  const int stalls = 200'000 / stalls_every;
  CHECK(run.region({"r"}).seconds_low.value() <= 0.4 + 0.5 * stalls);
  CHECK(run.region({"r"}).seconds_high.value() >= 0.399 + 0.5 * stalls);
}

/// Lets the watch thread poke whenever a period of the fake clock has passed.
void jump_with_pokes(double time) {
  using kokkos_overlays::sampler::poke_period;
  static double next_poke = 0;
  if (next_poke == 0) next_poke = now();
  while (next_poke < time) {
    jump_to(next_poke);
    next_poke += poke_period;
    await_watch_thread();
  }
  jump_to(time);
}

TEST_CASE("with the watch thread, rare slow calls are within a tenth and in their interval") {
  SKIP_UNLESS(!instrumented, "the pokes of real time would outnumber those of the fake clock");
  const HostSpan span = GENERATE(host_spans[4], host_spans[5]);
  CAPTURE(span.name);
  const HostSpanRun run =
      run_host_span(span, 1, {{"SAMPLER_WATCH", "on"}}, jump_with_pokes, in_virtual_time());
  CHECK(std::abs(run.error()) < 0.1);
  CHECK(run.is_covered());
}

TEST_CASE("a region's overestimate takes nothing from the kernel beside it") {
  const WholeRun run = run_whole("sampler", {}, [](const FakeKokkos& kokkos) {
    int stalls = 0;
    for (int i = 0; i < 100'000; ++i) {
      launch_for(kokkos, 2 * us);
      const std::uint64_t readings = clock_readings();
      kokkos.push("r");
      // Only a sample loses its core, so the region's estimate is far too high.
      const bool stalls_now = clock_readings() != readings && i > 90'000 && stalls++ == 0;
      work(stalls_now ? 30 * ms : 2 * us);
      kokkos.pop();
    }
  });
  check_sums(run.all);
  CHECK(run.kernel("k").seconds.value() == Approx(0.2).epsilon(0.02));
  CHECK(run.region({"r"}).seconds.value() == Approx(0.23).epsilon(0.1));
}

TEST_CASE("device kernels with too few samples get no interval, and a note names the setting") {
  const SimulatedRun run =
      simulate(short_drifting_workload(), 1, "sampler", {}, jump_to, start_virtual_time);
  const Accuracy accuracy = compare_with_truth(short_drifting_workload(), 1, run);
  CHECK(accuracy.intervals - accuracy.covered <= 5);
  CHECK_THAT(run.err,
             Has("too few samples for an interval") && Has("Raise KOKKOS_TOOLS_SAMPLER_BUDGET"));
}

// No machine handles an event in a nanosecond, so this is no test of speed.
TEST_CASE("the stated cost includes counting and allocations") {
  const bool allocates = GENERATE(true, false);
  const auto program = [&](const FakeKokkos& kokkos) {
    for (int i = 0; i < 500'000; ++i) {
      if (!allocates) kokkos.launch("k", serial);
      if (allocates) kokkos.allocate("x", 64);
      if (allocates) kokkos.deallocate("x", 64);
    }
  };
  const WholeRun run = run_whole("sampler", {}, program, {});
  CHECK(run.all.cost_seconds > 500'000 * (allocates ? 10e-9 : 2e-9));
}

}  // namespace
}  // namespace ko_test
