// An asynchronous device, with the latencies that the PETSc team measured on Perlmutter (A100).
#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace ko_test {

/// Seconds on the monotonic clock.
double now();

/// How time passes for a simulation. By default the thread spins.
using WaitUntil = void (*)(double time);
void spin_until(double time);

/// A captured kernel goes into a graph, and does not run. A graph's replay has `graph_nodes`
/// kernels.
enum class Work { kernel, memset, captured, graph };
inline constexpr int graph_nodes = 100;

/// Sees the driver's calls, as CUPTI does.
class DriverTap {
 public:
  virtual void enter(Work work) = 0;
  /// The work that the call submitted will run from `start` to `end`.
  virtual void leave(Work work, std::size_t stream, double start, double end) = 0;

 protected:
  ~DriverTap() = default;
};

/// For one host thread. Its streams overlap fully.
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
  void attach(DriverTap* tap) { tap_ = tap; }

  void launch(double seconds, std::size_t stream = 0, Work work = Work::kernel);
  void fence() const { wait_for(busy_until()); }
  void fence_stream(std::size_t stream) const;
  /// Waits for the last launch on stream 0 if `back` is 1, or for an earlier one.
  void wait_for_launch(std::size_t back) const;
  /// The host computes for a while.
  void host_work(double seconds) const { wait_until_(now() + seconds); }

  /// When the last kernel finishes, as an event would tell.
  double busy_until() const;

  /// What timing one launch between fences gives.
  static constexpr double fenced_time(double kernel_seconds) {
    return kernel_seconds + launch_and_fence_latency;
  }

 private:
  struct Stream {
    double busy_until = 0;
    std::array<double, queue_depth> finishes{};
    std::size_t launches = 0;
  };

  void wait_for(double finish) const;

  WaitUntil wait_until_;
  DriverTap* tap_ = nullptr;
  std::vector<Stream> streams_;
};

}  // namespace ko_test
