// The sampler's own threads, and how a thread waits for another with a time limit.
#pragma once

#include <pthread.h>

#include <atomic>
#include <cstdint>
#include <functional>

namespace kokkos_overlays::sampler {

/// A flag that a thread can wait for. No member allocates or takes a lock.
class Flag {
 public:
  void set();
  void clear() { state_ = 0; }
  bool is_set() const { return state_ != 0; }
  /// Returns whether the flag was set within that time. A time of 0 means no limit.
  bool wait(double seconds) const;

 private:
  std::atomic<std::uint32_t> state_{0};
};

/// The processor time of the calling thread.
double thread_processor_seconds();

/// Whether a thread has the program's descriptors. One that opens files must not: the program may
/// close any descriptor, and then open its own file under that number.
enum class Descriptors : std::uint8_t { shared, own };

/// The thread has all signals blocked, so it takes none that was meant for the program. It does not
/// exist in a forked child.
class BackgroundThread {
 public:
  explicit BackgroundThread(Descriptors descriptors) : descriptors_(descriptors) {}
  BackgroundThread(const BackgroundThread&) = delete;
  BackgroundThread& operator=(const BackgroundThread&) = delete;

  /// Whether the limit on the address space leaves room for threads. The C library reserves 64 MiB
  /// for each thread that allocates, and nothing but a change to the program's malloc prevents it.
  static bool has_room();
  /// From now on threads are created directly through the C library. A preloaded profiler would
  /// otherwise take them for the program's. One that wraps the C library's own function still shows
  /// an idle thread. A sanitizer does need to know of them.
  static void bypass_wrappers();

  /// `body` must not throw, and must outlive the thread. An earlier thread is joined first. Throws
  /// std::system_error if there can be no further thread.
  void start(const char* name, const std::function<void()>& body);
  /// Whether the body is still running.
  bool busy() const { return started_ && !ended_.is_set(); }
  /// Returns false if the body is still running after that time.
  bool join(double seconds = 0);

 private:
  Descriptors descriptors_;
  const char* name_ = nullptr;
  const std::function<void()>* body_ = nullptr;
  pthread_t thread_{};
  bool started_ = false;
  Flag ended_;
};

}  // namespace kokkos_overlays::sampler
