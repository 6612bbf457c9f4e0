#include "tests/sampler/workloads.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "tests/support/stand_ins.hpp"

namespace ko_test {
namespace {

constexpr double us = 1e-6;

/// A solver's iteration, which ends in a reduction that the host waits for.
void iterate(Stage& stage, double factor = 1) {
  stage.launch("spmv", 120 * us * factor * stage.noise());
  stage.launch("axpy", 25 * us * factor * stage.noise());
  stage.launch("axpy", 25 * us * factor * stage.noise());
  stage.launch("dot", 40 * us * factor * stage.noise());
  stage.fence();
}

void slow_first_launches(Stage& stage) {
  for (int i = 0; i < 20'000; ++i) iterate(stage, i == 0 ? 100 : 1);
}

void rare_slow_kernel(Stage& stage) {
  for (int i = 0; i < 50'000; ++i) {
    stage.launch(i % 2 == 0 ? "short a" : "short b", 1 * us * stage.noise());
    if (i % 4200 == 100) stage.launch("rare", 14'000 * us * stage.noise(0.02));
  }
}

/// 101 launches a turn, and every other launch of one kernel is slower.
void aliasing_loop(Stage& stage) {
  for (int turn = 0; turn < 1000; ++turn) {
    for (int i = 0; i < 100; ++i)
      stage.launch("smooth", (i % 2 == 0 ? 30 : 45) * us * stage.noise());
    stage.launch("restrict", 400 * us * stage.noise());
    stage.fence();
  }
}

void drifting_times(Stage& stage) {
  for (int i = 0; i < 20'000; ++i) iterate(stage, 0.5 + i / 10'000.0);
}

void launch_bound(Stage& stage) {
  for (int i = 0; i < 400'000; ++i) stage.launch(i % 2 == 0 ? "a" : "b", 1 * us);
}

/// The host runs far ahead, and never waits until the end.
void device_bound(Stage& stage) {
  for (int i = 0; i < 10'000; ++i) stage.launch(i % 2 == 0 ? "a" : "b", 100 * us * stage.noise());
}

/// The host works while a kernel runs, so each wait for that kernel is lost.
void overlapped(Stage& stage) {
  for (int i = 0; i < 2000; ++i) {
    stage.launch("long", 1000 * us);
    stage.host_work(1000 * us);
    stage.fence();
  }
}

/// The same, but the host's work comes only after many more launches.
void overlapped_late(Stage& stage) {
  for (int i = 0; i < 400; ++i) {
    for (int j = 0; j < 50; ++j) stage.launch("batch", 100 * us);
    stage.host_work(5000 * us);
    stage.fence();
  }
}

void step_numbers(Stage& stage) {
  for (int i = 0; i < 400'000; ++i) stage.launch_as("step_" + std::to_string(i), "step_#", 1 * us);
}

/// As Kokkos Kernels launches, with a fence for each reduction.
void in_regions(Stage& stage) {
  for (int i = 0; i < 200'000; ++i) {
    stage.in_two_regions([&] { stage.launch(i % 3 == 0 ? "dot" : "axpy", 5 * us); });
    if (i % 3 == 0) stage.fence();
  }
}

/// Each step has a factor of its own, so launches that are near each other take a similar time.
void short_kernels(Stage& stage, std::size_t streams, double sigma_of_steps) {
  for (int step = 0; step < 1000; ++step) {
    const double factor = stage.noise(sigma_of_steps);
    for (std::size_t i = 0; i < 500; ++i) {
      stage.use(i % streams);
      stage.launch(i % 3 == 0 ? "a" : "b", 2 * us * factor * stage.noise());
    }
    stage.fence();
  }
}

}  // namespace

void Stage::in_two_regions(const std::function<void()>& work) {
  if (kokkos_ == nullptr) return work();
  kokkos_->push("KokkosBlas::axpy");
  kokkos_->push("KokkosBlas::impl");
  work();
  kokkos_->pop();
  kokkos_->pop();
}

void Stage::launch_as(const std::string& name, const std::string& row, double seconds) {
  if (kokkos_ == nullptr) {
    truth_[row] += SimulatedDevice::fenced_time(seconds);
    return;
  }
  const std::uint64_t id = kokkos_->begin(name, id_);
  device_->launch(seconds, stream_);
  kokkos_->end(id);
}

void Stage::launch_parts(const std::string& row,
                         const std::vector<std::pair<Work, double>>& parts) {
  if (kokkos_ == nullptr) {
    truth_[row] += SimulatedDevice::fenced_time(0);
    for (const auto& part : parts) truth_[row] += part.second;
    return;
  }
  const std::uint64_t id = kokkos_->begin(row, id_);
  for (const auto& [work, seconds] : parts) device_->launch(seconds, stream_, work);
  kokkos_->end(id);
}

void Stage::initialize_view() {
  if (kokkos_ == nullptr) return;
  kokkos_->create_view({"x"}, [&] { device_->launch(2 * us, 0, Work::memset); });
}

void Stage::host_work(double seconds) {
  if (device_ != nullptr) device_->host_work(seconds);
}

void Stage::fence() {
  if (kokkos_ != nullptr) kokkos_->fence();
}

void Stage::fence_instance() {
  if (kokkos_ != nullptr) kokkos_->fence_instance(id_);
}

void Stage::fence_other_instance() {
  if (kokkos_ != nullptr) kokkos_->fence_instance(id_ + 1);
}

// The standard's distributions differ between libraries; the generator does not.
double Stage::uniform() { return static_cast<double>((random_() >> 11U) + 1) * 0x1p-53; }

double Stage::noise(double sigma) {
  const double radius = std::sqrt(-2 * std::log(uniform()));
  return std::exp(sigma * radius * std::cos(2 * M_PI * uniform()) - sigma * sigma / 2);
}

const std::vector<Workload>& misleading_workloads() {
  static const std::vector<Workload> all{{"first launches 100x slower", slow_first_launches},
                                         {"14 ms kernel, 12 times", rare_slow_kernel},
                                         {"loop of 101 launches", aliasing_loop},
                                         {"times drift 5x", drifting_times}};
  return all;
}

const std::vector<Workload>& clustered_workloads() {
  static const std::vector<Workload> all{
      {"2 us kernels, 1 stream", [](Stage& stage) { short_kernels(stage, 1, 0); }},
      {"2 us kernels, 4 streams", [](Stage& stage) { short_kernels(stage, 4, 0); }},
      {"times change every 500 launches", [](Stage& stage) { short_kernels(stage, 1, 0.3); }}};
  return all;
}

const Workload& short_drifting_workload() {
  static const Workload workload{"100 drifting kernels in 3 s", [](Stage& stage) {
                                   constexpr int steps = 150;
                                   for (int step = 0; step < steps; ++step) {
                                     const double drift = 0.5 + 2.0 * step / steps;
                                     for (int i = 0; i < 100; ++i) {
                                       stage.launch("kernel " + lettered(i),
                                                    (20 + i) * us * drift * stage.noise());
                                       stage.host_work(100 * us);
                                     }
                                     stage.fence();
                                   }
                                 }};
  return workload;
}

const Workload& host_bound_workload() {
  static const Workload workload{"host-bound", [](Stage& stage) {
                                   for (int i = 0; i < 300'000; ++i) {
                                     stage.launch(i % 2 == 0 ? "a" : "b", 2 * us * stage.noise());
                                     stage.host_work(100 * us);
                                   }
                                 }};
  return workload;
}

const std::vector<Workload>& budget_workloads() {
  static const std::vector<Workload> all{{"launch-bound", launch_bound},
                                         {"device-bound", device_bound},
                                         {"host work beside a long kernel", overlapped},
                                         {"host work after a batch", overlapped_late},
                                         {"a step number in each name", step_numbers},
                                         {"two regions around each launch", in_regions}};
  return all;
}

SimulatedRun simulate(const Workload& workload, std::uint64_t seed, const std::string& short_names,
                      Environment short_settings, WaitUntil wait_until, void (*begin_time)()) {
  SimulatedDevice device(wait_until);
  ChainOptions options;
  options.kokkos.fence = [&](std::uint32_t) { device.fence(); };
  options.kokkos.fence_stream = [&](std::size_t stream) { device.fence_stream(stream); };
  const bool traces = short_settings.count("SAMPLER_TIMER") != 0;
  if (begin_time != nullptr) {
    options.before_start = begin_time;
    short_settings.emplace("SAMPLER_WATCH", "off");  // Its rounds come in real time.
  }
  const auto program = [&](const FakeKokkos& kokkos) {
    if (traces) device.attach(load_stand_in_cupti(wait_until));
    Stage stage(seed, kokkos, device);
    const double start = now();
    workload.run(stage);
    stage.fence();
    std::printf("%.9f\n", now() - start);
    std::fflush(stdout);
  };
  short_settings.emplace("SAMPLER_SEED", std::to_string(seed));
  SimulatedRun run{run_sampled(short_names, short_settings, program, options)};
  run.run_seconds = std::stod(run.out);
  return run;
}

Accuracy compare_with_truth(const Workload& workload, std::uint64_t seed, const SampledRun& run) {
  Stage stage(seed);
  workload.run(stage);
  Accuracy accuracy;
  double total = 0;
  const bool traced = run.key("timer") == "\"cupti\"";
  for (const auto& [name, fenced] : stage.truth()) {
    const SampledRow& row = run.row(name);
    const auto launches = static_cast<double>(row.launches);
    const double truth = fenced - (traced ? SimulatedDevice::fenced_time(0) * launches : 0);
    total += truth;
    accuracy.error += std::abs(row.seconds.value_or(0) - truth);
    if (!row.seconds) ++accuracy.missed;
    if (!row.low || row.low == row.high) continue;
    // A launch between fences also pays for one reading of the fake clock.
    const double timed = truth + (traced ? 0 : 25e-9 * launches);
    ++accuracy.intervals;
    if (*row.low <= timed && timed <= *row.high) ++accuracy.covered;
  }
  accuracy.error /= total;
  return accuracy;
}

}  // namespace ko_test
