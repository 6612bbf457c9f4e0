// An asynchronous device, with the latencies that the PETSc team measured on Perlmutter (A100).
#pragma once

#include <array>
#include <cstddef>

namespace ko_test {

/// Seconds on the monotonic clock.
double now();

/// How time passes for a simulation. By default the thread spins.
using WaitUntil = void (*)(double time);
void spin_until(double time);

/// One stream, for one host thread.
class SimulatedDevice {
 public:
  /// What an asynchronous launch takes the host, and what an empty kernel and a fence take
  /// together.
  static constexpr double launch_latency = 2.31e-6;
  static constexpr double launch_and_fence_latency = 7.13e-6;
  /// Assumed, not measured: a fence of an idle device, and how many launches the driver queues.
  static constexpr double idle_fence_latency = 1e-6;
  static constexpr std::size_t queue_depth = 1024;

  explicit SimulatedDevice(WaitUntil wait_until = spin_until) : wait_until_(wait_until) {}

  void launch(double kernel_seconds);
  void fence() const;
  /// The host computes for a while.
  void host_work(double seconds) const { wait_until_(now() + seconds); }

  /// What timing one launch between fences gives.
  static constexpr double fenced_time(double kernel_seconds) {
    return kernel_seconds + launch_and_fence_latency;
  }

 private:
  WaitUntil wait_until_;
  double busy_until_ = 0;
  std::array<double, queue_depth> finishes_{};
  std::size_t launches_ = 0;
};

}  // namespace ko_test
