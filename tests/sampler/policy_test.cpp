// The policies by themselves, with the time passed in.
#include "sampler/policy/policy.hpp"

#include <vector>

#include "sampler/policy/span_policy.hpp"
#include "tests/support/catch.hpp"

namespace kokkos_overlays::sampler {
namespace {

constexpr std::uint32_t gpu = 2U << 24U | 1U;

/// Launches one kernel, and calls the policy only where the fast path would.
struct Driver {
  explicit Driver(const Plan& plan) : budget(plan.budget), policy(make_policy(plan, budget)) {}

  void launch(int count, double seconds = 100e-6, PickCost cost = {1e-6, 10e-6, true}) {
    for (int i = 0; i < count; ++i, now += seconds) {
      const Launch launch{thread, kernel, ++launches, gpu, {seconds, seconds, weights * seconds}};
      if (++thread.launches < thread.due && launches < kernel.block.pick) continue;
      std::optional<Pick> pick =
          policy->is_due(launch) ? policy->decide(launch, now) : std::nullopt;
      if (!pick) continue;
      policy->commit(launch, *pick, now);
      picked.push_back(launches);
      weights += pick->weight;
      firsts += pick->first ? 1 : 0;
      policy->finish(launch, *pick, cost, now);
    }
  }

  Budget budget;
  std::unique_ptr<Policy> policy;
  ThreadPicks thread;
  KernelPicks kernel;
  std::uint64_t launches = 0;
  double now = 0;
  double weights = 0;
  int firsts = 0;
  std::vector<std::uint64_t> picked;
};

TEST_CASE("the nth policy picks the multiples of the rate, each with that weight") {
  Driver driver({Mode::nth, 4, 4});
  driver.launch(14);
  CHECK(driver.picked == std::vector<std::uint64_t>{4, 8, 12});
  CHECK(driver.weights == 12);
  CHECK(driver.firsts == 0);
  CHECK(driver.thread.cost == Approx(33e-6));
}

TEST_CASE("the random policy draws by the seed and the thread") {
  const auto picks = [](std::uint64_t thread) {
    Driver driver({Mode::random, 10, 10});
    driver.thread.number = thread;
    driver.launch(10'000);
    return driver.picked;
  };
  CHECK(static_cast<double>(picks(0).size()) == Approx(1000).margin(100));
  CHECK(picks(0) == picks(0));
  CHECK(picks(0) != picks(1));
}

TEST_CASE("the weights of the policies that pick by kernel add up to the launches") {
  Driver driver({GENERATE(Mode::per_kernel, Mode::budget), 50, 50});
  driver.launch(100'000);
  CHECK(driver.picked.front() == 1);
  CHECK(driver.firsts == 1);
  CHECK(driver.picked.size() < 10'000);
  CHECK(driver.weights == Approx(100'000).epsilon(0.01));
}

TEST_CASE("the budget policy spends most of its budget and no more") {
  const double fraction = GENERATE(0.002, 0.01, 0.05);
  Driver driver({Mode::budget, 1, 1, fraction});
  driver.launch(200'000);
  CHECK(driver.thread.cost < fraction * driver.now);
  CHECK(driver.thread.cost > 0.5 * fraction * driver.now);
}

TEST_CASE("a name that may never recur gets no credit for its first launch") {
  Driver driver({Mode::budget});
  driver.kernel.may_be_one_off = true;
  driver.launch(2);
  CHECK(driver.picked == std::vector<std::uint64_t>{2});
}

TEST_CASE("a long wait is charged only as far as the device then stands idle") {
  const auto cost_after = [](double host_work) {
    Driver driver({Mode::budget});
    driver.launch(1, 0, {0, 10e-3, true});
    REQUIRE(driver.thread.due == 0);
    driver.policy->note_synchronization(driver.thread, host_work);
    CHECK(driver.thread.due == never);
    return static_cast<double>(driver.thread.cost);
  };
  CHECK(cost_after(0) == Approx(WaitTracker::always_lost));
  CHECK(cost_after(4e-3) == Approx(4e-3 + WaitTracker::always_lost));
  CHECK(cost_after(1) == Approx(10e-3));
}

TEST_CASE(
    "the span policy times long spans always, and short ones at a small share of their time") {
  const auto timed_share = [](double seconds, double budget) {
    const SpanPolicy policy({Mode::nth, 1, 1, budget});
    SpanSchedule span;
    constexpr std::uint64_t calls = 1'000'000;
    double weights = 0;
    for (std::uint64_t call = 1; call <= calls; call = span.next_timed) {
      weights += std::max(1.0, policy.take(span, call, 7, {seconds * static_cast<double>(call)}));
      SpanPolicy::observe(span, seconds);
    }
    CHECK(weights == Approx(calls).epsilon(0.02));
    return static_cast<double>(span.timed_calls) / calls;
  };
  CHECK(timed_share(10e-6, 0.01) == 1);
  CHECK(timed_share(20e-6, 0.001) < 0.1);
  CHECK(timed_share(2e-6, 0.1) == 1);
  for (const double seconds : {5e-6, 1e-6, 100e-9}) {
    CHECK(timed_share(seconds, 0.01) * SpanPolicy::timing_cost / seconds < 0.002);
  }
  CHECK(timed_share(0, 0.01) > 0);
}

}  // namespace
}  // namespace kokkos_overlays::sampler
