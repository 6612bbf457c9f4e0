// Ends a process whose exit would otherwise hang on the lock of malloc.
//
// Programs call `exit` from signal handlers. If the signal has interrupted malloc, a program with
// one thread usually survives that, because malloc then takes no lock. The watch thread makes it
// take one, and any exit handler that allocates or frees, even the C library's own, waits for ever.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <functional>

#include "sampler/output/worker.hpp"

namespace kokkos_overlays::sampler {

class ExitGuard {
 public:
  /// `last_work(status)` runs on a worker before the guard ends the process.
  ExitGuard(Watch& watch, std::function<void(int)> last_work);

  /// Call it on the thread that initialized Kokkos, before the watch thread starts.
  void prepare();
  /// The exiting thread learns whether the lock is held, and may then wait for other things. It
  /// allocates nothing.
  bool finds_lock_held();
  /// The calling thread goes on with its exit. If it blocks while the lock is still held, the watch
  /// thread flushes the C streams and ends the process with `status`.
  void arm(int status);
  bool armed() const { return exiting_thread_ != 0; }

  /// The watch thread calls it in each tick.
  void serve();
  void stop() {
    prober_.stop();
    helper_.stop();
  }

 private:
  void arm_before_other_handlers();
  void finish();

  Watch& watch_;
  std::function<void(int)> last_work_;
  void* block_ = nullptr;
  std::atomic<bool> probed_{false};
  Task probe_;
  Task add_handler_;
  Task finish_{[this] { finish(); }};
  Worker prober_{Descriptors::shared};  ///< It stays blocked if the lock is held.
  Worker helper_{Descriptors::shared};  ///< It flushes the program's streams.
  std::atomic<int> status_{0};
  std::atomic<pid_t> exiting_thread_{0};
  int blocked_ticks_ = 0;
};

}  // namespace kokkos_overlays::sampler
