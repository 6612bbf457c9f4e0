// The sampler on an asynchronous device. This file is built twice: for a GPU, and with
// KO_SIMULATED for the simulated device.
#include <algorithm>
#include <cstdio>
#include <numeric>

#include "tests/gpu/slowdown.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/stand_ins.hpp"

using namespace ko_test::gpu;

namespace {

const Platform& platform() {
  static const Platform found(KO_SIMULATED);
  return found;
}

#define SKIP_UNLESS_IT_RUNS(job) \
  SKIP_UNLESS(platform().obstacle(job).empty(), platform().obstacle(job))

// At rate 101, each launch of a round has the same number of samples.
const Job one_stream{"long", 1, 808};
const Job four_streams{"long", 4, 808};
/// Vectors of 800 MB, which take even the fastest memory 100 us to read.
const Job large_cg{"cg", 100'000'000, 404};

#define SKIP_UNLESS_CUPTI_RUNS(job) \
  SKIP_UNLESS_IT_RUNS(job);         \
  SKIP_UNLESS(platform().without_cupti().empty(), platform().without_cupti())

/// A figure for the results file of the GPU kit.
void print_ratio(const Job& job, const Run& run, const std::string& what, double ratio) {
  std::printf("%s, timer %s, mode %s: %s is %.3f\n", job.describe().c_str(), run.seen.timer.c_str(),
              run.seen.mode.c_str(), what.c_str(), ratio);
}

double sum(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

/// The event times of the kernels that the promises are about: over 100 us, and launched often.
const LaunchTimes& long_kernels_by_events(const Job& job) {
  static std::map<std::vector<std::string>, LaunchTimes> measured;
  LaunchTimes& times = measured[platform().command(job)];
  if (!times.empty()) return times;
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
void check_estimates(const Job& job, const Job& alone,
                     const std::vector<Tools>& ways = {at_rate_101, at_budget}) {
  const LaunchTimes& by_events = long_kernels_by_events(alone);
  for (const Tools& tools : ways) {
    const Run run = platform().profiled(job, tools);
    CHECK(run.seen.fenced);
    CHECK(run.seen.timer == (tools.list == cupti_always.list ? "cupti" : "fence"));
    for (const auto& kernel : by_events) {
      const Totals estimate = totals_of(kernel.first, run);
      CAPTURE(run.seen.mode, kernel.first, estimate.samples);
      CHECK(estimate.launches == kernel.second.size());
      const double ratio = estimate.seconds / sum(kernel.second);
      print_ratio(job, run, "'" + kernel.first + "' over its event times", ratio);
      CHECK(ratio == Approx(1).margin(0.05));
    }
  }
}

/// A launch has waited if it held up the host for half of its kernel's time. The witness stands in
/// front of the sampler, so the sampler's fences are in what it measures.
void check_waits(const Job& job, const Job& alone, Tools tools = at_rate_101) {
  const LaunchTimes& by_events = long_kernels_by_events(alone);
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
    const bool traced = tools.short_settings.count("SAMPLER_TIMER") > 0;
    CHECK(run.seen.timer == (traced ? "cupti" : "fence"));
    const std::uint64_t fenced = traced ? 0 : totals.samples;
    CHECK(waited >= fenced);
    CHECK(waited <= fenced + hiccups);
  }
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

TEST_CASE("a pick during a stream capture is put off, and the capture succeeds") {
  const Job job{"capture", 2, 20};
  SKIP_UNLESS_IT_RUNS(job);
  SKIP_UNLESS(!KO_SIMULATED || ko_test::has_stand_ins(), "there is no stand-in driver");
  const Run run = platform().profiled(job, {"sampler;empty_fenced", {{"SAMPLER_RATE", "1"}}});
  CHECK(totals_of("captured", run).launches == 2000);
  CHECK(totals_of("captured", run).samples == 0);
  CHECK(totals_of("110 us", run).samples == 20);
  CHECK_THAT(platform().run(job, {"passthrough;empty_fenced"}).err, Has("a stream capture"));
}

TEST_CASE("with CUPTI, estimates are within 5% of event times") {
  SKIP_UNLESS_CUPTI_RUNS(one_stream);
  check_estimates(one_stream, one_stream, {cupti_at_budget});
  check_estimates(four_streams, one_stream, {cupti_at_budget});
}

TEST_CASE("with CUPTI, the estimates of the cg example are within 5% of event times") {
  SKIP_UNLESS_CUPTI_RUNS(large_cg);
  check_estimates(large_cg, large_cg, {cupti_at_budget});
}

TEST_CASE("with CUPTI, no launch waits for the device") {
  SKIP_UNLESS_CUPTI_RUNS(large_cg);
  check_waits(large_cg, large_cg, cupti_always);
  check_waits(large_cg, large_cg, cupti_at_budget);  // This switches CUPTI on and off.
}

TEST_CASE("with CUPTI, the totals of short kernels are within 5% of a full trace") {
  const Job job = GENERATE(values<Job>({short_kernels, short_kernels_on_streams, small_cg}));
  SKIP_UNLESS_CUPTI_RUNS(job);
  const Run full = platform().profiled(job, cupti_always);
  const Run sampled = platform().profiled(job, cupti_at_budget);
  const Run fenced = platform().profiled(job, at_budget);
  CHECK(full.seen.samples == full.seen.launches);
  CHECK(sampled.seen.samples < sampled.seen.launches / 10);
  for (const std::string name :
       {job.is_example() ? "axpby" : "2 us", job.is_example() ? "dot" : "4 us"}) {
    const double truth = totals_of(name, full).seconds;
    for (const Run* run : {&sampled, &fenced}) {
      print_ratio(job, *run, "'" + name + "' over a full trace",
                  totals_of(name, *run).seconds / truth);
    }
    CHECK(totals_of(name, sampled).seconds / truth == Approx(1).margin(0.05));
  }
  if (job.is_example()) return;
  // A real kernel also takes a little while to start and to end.
  const Totals shortest = totals_of("2 us", full);
  const double each = shortest.seconds / static_cast<double>(shortest.launches);
  CHECK(each > 1.95e-6);
  CHECK(each < (KO_SIMULATED ? 2.05e-6 : 4e-6));
}

TEST_CASE("with CUPTI, the device is busy for less time than its overlapping kernels take") {
  SKIP_UNLESS_CUPTI_RUNS(four_streams);
  const Run run = platform().profiled(four_streams, cupti_always);
  CHECK(run.seen.device_streams == 4U);
  CHECK(totals_of("1500 us", run).seconds > 2 * run.seconds);
  print_ratio(four_streams, run, "the busy time over the run's",
              run.seen.device_busy_seconds.value() / run.seconds);
  CHECK(run.seen.device_busy_seconds.value() > 0.95 * run.seconds);
  CHECK(run.seen.device_busy_seconds.value() <= run.seen.wall_seconds);
}

TEST_CASE("a memset, a kernel behind a graph and a lazily loaded kernel get their event times") {
  const Job job =
      GENERATE(values<Job>({{"memset", 1, 2000}, {"graph", 2, 2000}, {"lazy", 1, 4000}}));
  const bool traced = GENERATE(false, true);
  SKIP_UNLESS_IT_RUNS(job);
  SKIP_UNLESS(!traced || platform().without_cupti().empty(), platform().without_cupti());
  SKIP_UNLESS(!KO_SIMULATED || ko_test::has_stand_ins(), "there is no stand-in driver");
  const std::string name = job.pattern == "memset" ? "memset" : "400 us";
  const Run by_events = platform().run(job, {platform().witness(), {{"WITNESS_CLOCK", "events"}}});
  const Run run = platform().profiled(job, traced ? cupti_at_budget : at_budget);
  const double ratio = totals_of(name, run).seconds / sum(by_events.witnessed.at(name));
  print_ratio(job, run, "'" + name + "' over its event times", ratio);
  CHECK(ratio == Approx(1).margin(0.05));
  if (job.pattern == "lazy") CHECK(run.seen.launch_wait_seconds.value() < 0.01 * run.seconds);
}

TEST_CASE("launch calls that wait for the kernel before count as waiting") {
  const Job job{"functor", 1, 4000};
  SKIP_UNLESS_IT_RUNS(job);
  const Run run = platform().profiled(job, at_budget);
  const double waited = run.seen.launch_wait_seconds.value() + run.seen.breakdown.value().fences;
  print_ratio(job, run, "the waiting over the run's time", waited / run.seconds);
  CHECK(waited > 0.9 * run.seconds);
  CHECK(run.seen.launch_wait_seconds > 0.1 * run.seconds);
}

TEST_CASE("where a View is freed in each step, the summary says that the device was busy") {
  const Job job{"free", 1, 1000};
  SKIP_UNLESS_IT_RUNS(job);
  const Run run = platform().profiled(job, at_rate_101);
  print_ratio(job, run, "the host code over the run's time",
              run.seen.breakdown.value().host / run.seconds);
  CHECK_THAT(run.err, Has("The device was busy during about"));
}

TEST_CASE("with CUPTI, captured launches and a library's work get into no row") {
  const Job job = GENERATE(values<Job>({Job{"capture", 2, 20}, Job{"library", 1, 20}}));
  SKIP_UNLESS_CUPTI_RUNS(job);
  const Run run = platform().profiled(job, cupti_always);
  CHECK(run.seen.timer == "cupti");
  CHECK(totals_of("captured", run).samples == 0);
  CHECK(totals_of("110 us", run).samples == 20);
  CHECK(totals_of("110 us", run).seconds == Approx(20 * 110e-6).epsilon(0.05));
}
