// The timers by themselves, with a scripted clock and device.
#include "sampler/timers/timer.hpp"

#include <chrono>
#include <thread>
#include <vector>

#include "tests/support/catch.hpp"

namespace kokkos_overlays::sampler {
namespace {

std::int64_t nanoseconds = 0;

struct Bench final : Device, MeasurementSink {
  bool is_capturing() override { return false; }
  Bench() { timing.sink = this; }

  bool fence(std::uint32_t id) override {
    fenced.push_back(id);
    if (can_fence) nanoseconds += queued;
    return can_fence;
  }
  std::uint64_t activity_of_other_threads() override { return activity; }
  void deliver(const Measurement& measurement) override { delivered.push_back(measurement); }

  /// A launch call of 2 us, after which the kernel runs for 100 us.
  void launch(Timer& timer) {
    timing.start = clock.now();
    nanoseconds += 2000;
    queued = 100'000;
    timer.finish(timing, *this, clock.now());
  }

  Clock clock{[] { return nanoseconds; }};
  Timing timing{nullptr, {std::nullopt, 8, false}, 42};
  std::int64_t queued = 5'000'000;
  bool can_fence = true;
  std::uint64_t activity = 0;
  std::vector<std::uint32_t> fenced;
  std::vector<Measurement> delivered;
};

TEST_CASE("the clock keeps the monotonic clock's time when it changes to the cycle counter") {
  const auto monotonic = [] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
  };
  const double earliest_start = monotonic();
  const Clock clock;
  const double latest_start = monotonic();
  for (int i = 0; i < 100; ++i) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    const double before = monotonic();
    const double now = clock.now();
    const double after = monotonic();
    REQUIRE(now >= (before - latest_start) * 0.999 - 1e-6);
    REQUIRE(now <= (after - earliest_start) * 1.001 + 1e-6);
  }
}

TEST_CASE("the host timer takes the launch call, and never fences") {
  Bench bench;
  HostTimer timer;
  REQUIRE(timer.prepare(bench.timing, bench, bench.clock.now()));
  bench.launch(timer);
  CHECK(bench.delivered.at(0).seconds.value() == Approx(2e-6));
  CHECK(bench.fenced.empty());
  CHECK(bench.timing.waited == 0);
}

TEST_CASE("the fence timer takes the kernel without the queue before it, and reports both waits") {
  Bench bench;
  FenceTimer timer(bench.clock);
  REQUIRE(timer.prepare(bench.timing, bench, bench.clock.now()));
  bench.launch(timer);
  CHECK(bench.delivered.at(0).seconds.value() == Approx(102e-6));
  CHECK(bench.delivered.at(0).weight == 8);
  CHECK(bench.fenced == std::vector<std::uint32_t>{42, 42});
  CHECK(bench.timing.waited == Approx(5.1e-3));
}

TEST_CASE("the fence timer gives no time if another thread launched or the second fence failed") {
  Bench bench;
  FenceTimer timer(bench.clock);
  REQUIRE(timer.prepare(bench.timing, bench, bench.clock.now()));
  if (GENERATE(true, false)) {
    ++bench.activity;
  } else {
    bench.can_fence = false;
  }
  bench.launch(timer);
  CHECK_FALSE(bench.delivered.at(0).seconds);
}

TEST_CASE("the fence timer turns a launch down if the first fence fails") {
  Bench bench;
  bench.can_fence = false;
  CHECK_FALSE(FenceTimer(bench.clock).prepare(bench.timing, bench, 0));
  CHECK(bench.delivered.empty());
}

}  // namespace
}  // namespace kokkos_overlays::sampler
