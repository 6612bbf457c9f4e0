// The sampler on an asynchronous device. This file is built twice: for a GPU, and with
// KO_SIMULATED for the simulated device.
#include <algorithm>
#include <numeric>

#include "tests/gpu/slowdown.hpp"
#include "tests/support/catch.hpp"

using namespace ko_test::gpu;

namespace {

const Platform& platform() {
  static const Platform found(KO_SIMULATED);
  return found;
}

#define SKIP_UNLESS_IT_RUNS(job) \
  SKIP_UNLESS(platform().obstacle(job).empty(), platform().obstacle(job))

// 20 times 101 rounds, so that at rate 101 each launch of a round has 20 samples.
const Job one_stream{"long", 1, 2020};
const Job four_streams{"long", 4, 2020};
/// Vectors of 800 MB, which take even the fastest memory 100 us to read.
const Job large_cg{"cg", 100'000'000, 2020};

double sum(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

/// The event times of the kernels that the promises are about: over 100 us, and launched often.
LaunchTimes long_kernels_by_events(const Job& job) {
  LaunchTimes times;
  const Run run = platform().run(job, {platform().witness(), {{"WITNESS_CLOCK", "events"}}});
  for (const auto& [name, launches] : run.witnessed) {
    const auto count = static_cast<double>(launches.size());
    if (count >= 100 && sum(launches) / count > 100e-6) times[name] = launches;
  }
  REQUIRE(times.size() == 3);
  return times;
}

struct Totals {
  std::uint64_t launches = 0;
  std::uint64_t samples = 0;
  double seconds = 0;
  bool blocks = false;
};

/// A kernel has a row for each path of regions.
Totals totals_of(const std::string& name, const Run& run) {
  Totals totals;
  for (const auto& row : run.seen.kernels) {
    if (row.name != name) continue;
    totals.launches += row.launches;
    totals.samples += row.samples;
    totals.seconds += row.seconds.value_or(0);
    totals.blocks = row.kind == "reduce";
  }
  return totals;
}

/// A sample is a kernel's time on an otherwise idle device, whatever overlaps it when unsampled.
void check_estimates(const Job& job, const Job& alone) {
  const LaunchTimes by_events = long_kernels_by_events(alone);
  for (const Tools& tools : {at_rate_101, at_budget}) {
    const Run run = platform().profiled(job, tools);
    CHECK(run.seen.fenced);
    for (const auto& kernel : by_events) {
      const Totals estimate = totals_of(kernel.first, run);
      CAPTURE(run.seen.mode, kernel.first, estimate.samples);
      CHECK(estimate.launches == kernel.second.size());
      CHECK(estimate.seconds / sum(kernel.second) == Approx(1).margin(0.05));
    }
  }
}

/// A launch has waited if it held up the host for half of its kernel's time. The witness stands in
/// front of the sampler, so the sampler's fences are in what it measures.
void check_waits(Job job, const Job& alone) {
  job.rounds = 505;
  const LaunchTimes by_events = long_kernels_by_events({alone.pattern, alone.size, job.rounds});
  Tools tools = at_rate_101;
  tools.list = "tee;" + platform().witness() + ";" + tools.list;
  tools.short_settings["WITNESS_CLOCK"] = "host";
  const Run run = platform().profiled(job, tools);
  for (const auto& kernel : by_events) {
    const Totals totals = totals_of(kernel.first, run);
    if (totals.blocks) continue;
    const double half = sum(kernel.second) / static_cast<double>(kernel.second.size()) / 2;
    const std::vector<double>& held = run.witnessed.at(kernel.first);
    const auto waited = static_cast<std::uint64_t>(
        std::count_if(held.begin(), held.end(), [&](double seconds) { return seconds > half; }));
    // A real host is interrupted now and then, and a first launch is slow.
    const std::uint64_t hiccups = platform().simulated() ? 0 : totals.launches / 50;
    CAPTURE(kernel.first, totals.launches);
    CHECK(totals.samples > 0);
    CHECK(waited >= totals.samples);
    CHECK(waited <= totals.samples + hiccups);
  }
}

/// On real hardware, counting each launch costs too, which is outside the budget, and runs vary.
Slowdowns check_budget(const Job& job) {
  const Slowdowns slowdowns = measure_slowdowns(platform(), job);
  const double allowance = platform().simulated() ? 0 : 0.02 + slowdowns.noise;
  CAPTURE(job.describe(), slowdowns.noise);
  CHECK(slowdowns.at_budget <= 0.01 + allowance);
  return slowdowns;
}

void check_that_sampling_is_cheap(const Job& job) {
  const Slowdowns slowdowns = check_budget(job);
  CAPTURE(job.describe(), slowdowns.noise);
  CHECK(slowdowns.fully_fenced > 0.1);
  CHECK(slowdowns.at_rate_101 < slowdowns.fully_fenced / 5 + slowdowns.noise);
}

}  // namespace

TEST_CASE("on one stream, estimates are within 5% of event times") {
  SKIP_UNLESS_IT_RUNS(one_stream);
  check_estimates(one_stream, one_stream);
}

TEST_CASE("on four streams, estimates are within 5% of each kernel's event times alone") {
  SKIP_UNLESS_IT_RUNS(four_streams);
  check_estimates(four_streams, one_stream);
}

TEST_CASE("in the cg example, estimates are within 5% of event times") {
  SKIP_UNLESS_IT_RUNS(large_cg);
  check_estimates(large_cg, large_cg);
}

TEST_CASE("without fences the estimates are launch times, far below the event times") {
  SKIP_UNLESS_IT_RUNS(one_stream);
  const Job few{"long", 1, 101};  // Fewer launches than a driver queues.
  const Run run =
      platform().profiled(few, {"sampler", {{"SAMPLER_RATE", "1"}, {"SAMPLER_FENCE", "off"}}});
  CHECK_FALSE(run.seen.fenced);
  CHECK(totals_of("1500 us", run).seconds < sum(long_kernels_by_events(few).at("1500 us")) / 2);
}

TEST_CASE("on one stream, only the picked launches wait for the device") {
  SKIP_UNLESS_IT_RUNS(one_stream);
  check_waits(one_stream, one_stream);
}

TEST_CASE("on four streams, only the picked launches wait for the device") {
  SKIP_UNLESS_IT_RUNS(four_streams);
  check_waits(four_streams, one_stream);
}

TEST_CASE("in the cg example, only the picked launches wait for the device") {
  SKIP_UNLESS_IT_RUNS(large_cg);
  check_waits(large_cg, large_cg);
}

TEST_CASE("with short kernels, sampling costs a fraction of full fencing and keeps its budget") {
  SKIP_UNLESS_IT_RUNS(short_kernels);
  check_that_sampling_is_cheap(short_kernels);
  check_that_sampling_is_cheap(short_kernels_on_streams);
}

TEST_CASE("with host work to overlap, sampling costs a fraction of fencing and keeps its budget") {
  SKIP_UNLESS_IT_RUNS(overlapped_kernels);
  check_that_sampling_is_cheap(overlapped_kernels);
}

TEST_CASE("with long kernels on one stream, the budget holds") {
  SKIP_UNLESS_IT_RUNS(long_kernels);
  check_budget(long_kernels);
}

TEST_CASE("with long kernels that overlap on four streams, the budget holds") {
  SKIP_UNLESS_IT_RUNS(long_kernels_on_streams);
  check_budget(long_kernels_on_streams);
}

TEST_CASE("in the cg example, sampling costs a fraction of full fencing and keeps its budget") {
  SKIP_UNLESS_IT_RUNS(small_cg);
  check_that_sampling_is_cheap(small_cg);
}
