// Work that may block for a long time, on a thread that exists only while it does.
//
// Neither the program nor the watch thread may wait for a file system. The watch thread creates the
// worker's thread, because that allocates, and a program that exits from a signal handler may hold
// the lock of its own malloc arena.
#pragma once

#include <atomic>
#include <functional>

#include "sampler/output/background_thread.hpp"
#include "sampler/output/watch.hpp"

namespace kokkos_overlays::sampler {

class Task {
 public:
  /// An exception of `work` is reported once.
  explicit Task(std::function<void()> work);
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;

  /// The next tick of the watch thread that finds its worker free starts it.
  void request();
  /// Any thread but the watch thread may call it. It requests the task, waits for at most
  /// `seconds`, or without a limit if that is 0, and returns whether the task has ended. It
  /// allocates nothing.
  bool run(Watch& watch, double seconds);
  /// Whether it has ended since it was last requested.
  bool done() const { return done_.is_set(); }

 private:
  friend class Worker;

  std::function<void()> body_;
  std::atomic<bool> requested_{false};
  Flag done_;
};

/// Runs one task at a time.
class Worker {
 public:
  explicit Worker(Descriptors descriptors) : thread_(descriptors) {}

  /// The watch thread calls it in each tick. It starts the task if that is requested and no other
  /// is running, and returns whether it did.
  bool serve(Task& task);
  bool busy() const { return thread_.busy(); }
  /// Call it after the watch thread has stopped. A thread that is blocked is left behind.
  void stop();

 private:
  BackgroundThread thread_;
};

}  // namespace kokkos_overlays::sampler
