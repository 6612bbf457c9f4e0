// The watch thread, which does the sampler's periodic work off the program's threads.
#pragma once

#include <pthread.h>

#include <atomic>
#include <cstdint>
#include <functional>

namespace kokkos_overlays::sampler {

/// The thread has all signals blocked, so it takes none that was meant for the program. It does not
/// exist in a forked child.
class Watch {
 public:
  Watch() = default;
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;

  /// Call it before `start` to create the thread directly through the C library. A preloaded
  /// profiler would otherwise take the thread for one of the program's. A sanitizer does need to
  /// know of it.
  void bypass_wrappers();
  /// Calls `tick` every `period` seconds, which must be under one. Throws std::system_error if
  /// there can be no further thread.
  void start(double period, std::function<void()> tick);
  /// Waits for the thread to end. Any thread may call it, and more than once.
  void stop();
  bool running() const { return state_.load(std::memory_order_relaxed) == State::running; }

 private:
  enum class State : std::uint32_t { idle, running, stopped };

  void run();
  void sleep();

  std::atomic<State> state_{State::idle};
  double period_ = 0;
  std::function<void()> tick_;
  pthread_t thread_{};
  decltype(&pthread_create) create_ = pthread_create;
  decltype(&pthread_join) join_ = pthread_join;
};

}  // namespace kokkos_overlays::sampler
