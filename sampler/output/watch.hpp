// The watch thread, which does the sampler's periodic work off the program's threads.
#pragma once

#include <atomic>
#include <functional>

#include "sampler/output/background_thread.hpp"

namespace kokkos_overlays::sampler {

class Watch {
 public:
  /// Calls `tick` every `period` seconds, which must be under one. The ticks follow the wall clock,
  /// so they interrupt all ranks of a job at once. Throws std::system_error if there can be no
  /// further thread.
  void start(double period, std::function<void()> tick);
  /// The next tick comes at once.
  void wake() { wake_.set(); }
  /// Waits for the thread to end. Any thread may call it, and more than once.
  void stop();
  bool running() const { return running_.load(std::memory_order_relaxed); }

 private:
  void run();

  std::atomic<bool> running_{false};
  double period_ = 0;
  std::function<void()> tick_;
  const std::function<void()> body_ = [this] { run(); };
  Flag wake_;
  BackgroundThread thread_{Descriptors::shared};  ///< It opens no file.
};

}  // namespace kokkos_overlays::sampler
