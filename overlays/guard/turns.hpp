// Lets one thread at a time call the tool, and keeps none waiting for ever.
#pragma once

#include <cstdint>
#include <mutex>

#include "kokkos_overlays/detail/relaxed.hpp"

namespace kokkos_overlays::guard {

/// A call of the tool may never return to us. It may be in a fence, waiting for the very host
/// kernel that the next caller is part of; or it, or a signal handler, has called exit. So threads
/// give up on a call that lasts too long: better to lose events than the job.
class Turns {
 public:
  bool take() {
    if (!mutex_.try_lock() && !wait()) return false;
    number_ = number_ + 1;
    return true;
  }
  void give_back() { mutex_.unlock(); }
  /// The program is exiting, and should not be held up.
  void hurry() { hurried_ = true; }

 private:
  bool wait();

  std::timed_mutex mutex_;
  detail::Relaxed<std::uint64_t> number_;
  detail::Relaxed<std::uint64_t> given_up_on_{UINT64_MAX};
  detail::Relaxed<bool> hurried_;
};

/// The right to call the tool, for a scope. `in_turn` is the calling thread's own flag.
class Turn {
 public:
  Turn(Turns& turns, bool& in_turn) : turns_(turns), in_turn_(in_turn) { take(); }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() { give_back(); }

  explicit operator bool() const { return taken_; }

  /// Lets others have their turns during `work()`.
  template <class Work>
  void pause(Work&& work) {
    give_back();
    work();
    take();
  }

 private:
  void take() {
    taken_ = !in_turn_ && turns_.take();
    if (taken_) in_turn_ = true;
  }
  void give_back() {
    if (!taken_) return;
    taken_ = in_turn_ = false;
    turns_.give_back();
  }

  Turns& turns_;
  bool& in_turn_;
  bool taken_ = false;
};

}  // namespace kokkos_overlays::guard
