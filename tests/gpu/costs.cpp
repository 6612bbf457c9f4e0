#include "tests/gpu/costs.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdio>
#include <functional>
#include <map>
#include <mutex>
#include <stdexcept>
#include <utility>
#include <vector>

#include "sampler/timers/tracer.hpp"
#include "support/loaded_library.hpp"
#include "tests/gpu/gpu.hpp"
#include "tests/support/simulated_device.hpp"

namespace ko_test::gpu {
namespace {

namespace sampler = kokkos_overlays::sampler;

constexpr double us = 1e-6;

double median(std::vector<double> values) {
  if (values.empty()) throw std::runtime_error("CUPTI gave no record");
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

double seconds_of(const std::function<void()>& work) {
  const double start = now();
  work();
  return now() - start;
}

double median_of(int count, const std::function<double()>& measure) {
  std::vector<double> values(static_cast<std::size_t>(count));
  std::generate(values.begin(), values.end(), measure);
  return median(values);
}

void launch_many(int count, double seconds) {
  for (int i = 0; i < count; ++i) launch(0, seconds);
}

class Durations final : public sampler::TraceListener {
 public:
  void before_submission(std::uint32_t /*correlation*/) override {}
  void before_graph() override {}
  void after_submission() override {}
  void receive(std::vector<sampler::DeviceRecord> records) override {
    const std::lock_guard lock(mutex_);
    for (const auto& record : records) {
      if (record.start != 0) all_.push_back(static_cast<double>(record.end - record.start) * 1e-9);
    }
  }

  std::vector<double> take(sampler::Tracer& tracer) {
    fence();
    tracer.flush();
    const std::lock_guard lock(mutex_);
    return std::exchange(all_, {});
  }

 private:
  std::mutex mutex_;
  std::vector<double> all_;
};

/// The batches are shorter than the driver's queue, so the first figure holds no wait.
void print_launch_cost(const char* state) {
  constexpr int batch = 500;
  const double on_host = median_of(100, [] {
    fence();
    return seconds_of([] { launch_many(batch, 0); });
  });
  const double on_device = median_of(10, [] {
    fence();
    return seconds_of([] {
      launch_many(batch, 10 * us);
      fence();
    });
  });
  std::printf("%-24s%12.2f us%19.2f us\n", state, on_host / batch / us, on_device / batch / us);
  std::fflush(stdout);  // A later step may crash.
}

void print_window_cost(sampler::Tracer& tracer, Durations& durations) {
  constexpr int windows = 1000;
  constexpr int width = 16;
  std::map<std::string, std::vector<double>> times;
  std::size_t records = 0;
  for (int i = 0; i < windows; ++i) {
    times["enable"].push_back(seconds_of([&] { tracer.enable(); }));
    launch_many(width, 2 * us);
    times["disable"].push_back(seconds_of([&] { tracer.disable(); }));
    fence();
    times["flush"].push_back(seconds_of([&] { records += durations.take(tracer).size(); }));
  }
  std::printf("%d windows of %d launches gave %zu records. Medians:", windows, width, records);
  for (const auto& [call, all] : times) std::printf(" %s %.1f us", call.c_str(), median(all) / us);
  std::printf("\n");
}

/// A call that waited for the device would take 100 ms here.
void print_costs_behind_kernel(sampler::Tracer& tracer, Durations& durations) {
  launch(0, 0.1);
  const double enable = seconds_of([&] { tracer.enable(); });
  launch(0, 2 * us);
  const double disable = seconds_of([&] { tracer.disable(); });
  const double flush = seconds_of([&] { tracer.flush(); });
  durations.take(tracer);
  std::printf("Behind a kernel of 100 ms: disable %.1f us enable %.1f us flush %.1f us\n",
              disable / us, enable / us, flush / us);
}

/// The sampler never calls it.
void finalize_cupti() {
  const std::string path =
      kokkos_overlays::support::loaded_library({"libcupti.", "libstand_in_cupti."});
  void* function = dlsym(dlopen(path.c_str(), RTLD_NOW | RTLD_NOLOAD), "cuptiFinalize");
  if (function == nullptr || reinterpret_cast<int (*)()>(function)() != 0)
    throw std::runtime_error("cuptiFinalize failed");
}

std::map<double, std::pair<double, double>> times_without_cupti() {
  std::map<double, std::pair<double, double>> times;
  for (const double seconds : {1 * us, 2 * us, 5 * us, 20 * us, 100 * us}) {
    times[seconds].first = median_of(300, [&] {
      return seconds_of([&] {
        launch(0, seconds);
        fence();
      });
    });
    times[seconds].second = median_of(300, [&] {
      start_event_timer();
      launch(0, seconds);
      return stop_event_timer();
    });
  }
  return times;
}

}  // namespace

void print_cost_of_idle_cupti() {
  std::printf("%-24s%15s%22s\n", "CUPTI is", "empty launch", "queued 10 us kernel");
  print_launch_cost("not loaded");
  static Durations durations;
  const std::unique_ptr<sampler::Tracer> tracer = sampler::open_cupti(durations);
  print_launch_cost("subscribed");
  tracer->enable();
  print_launch_cost("tracing");
  tracer->disable();
  durations.take(*tracer);
  print_launch_cost("idle after tracing");
  tracer->detach();
  print_launch_cost("unsubscribed");
  finalize_cupti();
  print_launch_cost("finalized");
}

void print_costs() {
  const auto without_cupti = times_without_cupti();
  static Durations durations;
  std::unique_ptr<sampler::Tracer> tracer;
  const double loading = seconds_of([&] { tracer = sampler::open_cupti(durations); });
  const double first = seconds_of([&] { tracer->enable(); });
  tracer->disable();
  std::printf("Loading CUPTI took %.1f ms, and the first enabling %.1f ms.\n", loading * 1e3,
              first * 1e3);
  print_window_cost(*tracer, durations);
  print_costs_behind_kernel(*tracer, durations);

  std::printf("%-24s%15s%15s%15s\n", "A kernel that spins for", "fences", "events", "CUPTI");
  tracer->enable();
  for (const auto& [seconds, others] : without_cupti) {
    launch_many(300, seconds);
    std::printf("%20.0f us %12.2f us%12.2f us%12.2f us\n", seconds / us, others.first / us,
                others.second / us, median(durations.take(*tracer)) / us);
  }
  tracer->detach();
}

}  // namespace ko_test::gpu
