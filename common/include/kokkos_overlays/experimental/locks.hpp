// Locks that are safe against `exit` in a signal handler.
//
// Programs call `exit` from signal handlers, and tools call it from callbacks. Exit then arrives on
// a thread that may hold one of the overlay's locks, and waiting for that lock would hang the job.
// The SDK drops all events of such a thread but Finalize and Exit, which must ask `is_interrupted`.
#pragma once

#include <atomic>
#include <mutex>

#include "kokkos_overlays/detail/thread_state.hpp"

namespace kokkos_overlays::experimental {

/// Marks the calling thread, for a scope, as one that may hold a lock.
class CriticalSection {
 public:
  CriticalSection() : CriticalSection(detail::existing_thread()) {}
  explicit CriticalSection(callback_chainer& next) : CriticalSection(&detail::state_of(next)) {}
  CriticalSection(const CriticalSection&) = delete;
  CriticalSection& operator=(const CriticalSection&) = delete;
  ~CriticalSection() { count(-1); }

 private:
  explicit CriticalSection(detail::ThreadState* thread) : thread_(thread) { count(1); }

  void count(int step) {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (thread_ != nullptr) thread_->critical_sections = thread_->critical_sections + step;
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }

  detail::ThreadState* thread_;  ///< Null on a thread that has sent no event.
};

/// A lock guard within a CriticalSection.
class Lock {
 public:
  explicit Lock(std::mutex& mutex) : guard_(mutex) {}

 private:
  CriticalSection section_;
  std::lock_guard<std::mutex> guard_;
};

/// Whether the current event has interrupted its own thread in a CriticalSection of this overlay.
/// If so, the overlay must not wait for any lock.
inline bool is_interrupted(callback_chainer& next) {
  return detail::state_of(next).critical_sections != 0;
}

}  // namespace kokkos_overlays::experimental
