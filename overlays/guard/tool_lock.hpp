// Lets one thread at a time call the tool, and keeps no thread waiting for ever.
#pragma once

#include <atomic>
#include <cstdint>

#include "kokkos_overlays/experimental/locks.hpp"
#include "kokkos_overlays/experimental/relaxed.hpp"

namespace kokkos_overlays::guard {

/// A call of the tool may never return. It may be in a fence that waits for the host kernel that
/// the next caller is part of, or it may have called exit. Threads therefore give up on a call that
/// lasts too long, because losing events is better than losing the job.
///
/// Every event takes this lock, and it is rarely contended. It is not a standard mutex because
/// waiters poll, which makes unlocking a plain store and halves the cost.
class ToolMutex {
 public:
  /// Returns false if it gave up.
  bool lock() { return try_lock() || wait(); }
  void unlock() {
    state_.store(state_.load(std::memory_order_relaxed) + 1, std::memory_order_release);
  }
  /// Shortens the wait, because the program is exiting.
  void hurry() { hurried_ = true; }

 private:
  bool try_lock() { return (state_.fetch_or(1, std::memory_order_acquire) & 1U) == 0; }
  bool wait();

  /// It is odd while the mutex is held, and has another value for each time that it is held.
  std::atomic<std::uint32_t> state_{0};
  experimental::Relaxed<std::uint32_t> given_up_on_;
  experimental::Relaxed<bool> hurried_;
};

/// Holds the mutex for a scope, if it can be had. A thread that was interrupted while it held the
/// mutex does not get it again.
class ToolLock {
 public:
  ToolLock(ToolMutex& mutex, callback_chainer& next)
      : mutex_(mutex), interrupted_(experimental::is_interrupted(next)), section_(next) {
    held_ = !interrupted_ && mutex_.lock();
  }
  ToolLock(const ToolLock&) = delete;
  ToolLock& operator=(const ToolLock&) = delete;
  ~ToolLock() {
    if (held_) mutex_.unlock();
  }

  explicit operator bool() const { return held_; }

  /// Lets other threads call the tool during `work()`. The lock must be held.
  template <class Work>
  void release_during(Work&& work) {
    held_ = false;
    mutex_.unlock();
    work();
    held_ = mutex_.lock();
  }

 private:
  ToolMutex& mutex_;
  bool interrupted_;
  experimental::CriticalSection section_;
  bool held_ = false;
};

}  // namespace kokkos_overlays::guard
