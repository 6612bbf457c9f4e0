// callback_chainer: plays Kokkos's part toward the next library. docs/architecture.md has its
// rules.
#pragma once

#include <cstdint>

#include "kokkos_overlays/detail/events.hpp"
#include "kokkos_overlays/detail/link.hpp"
#include "kokkos_overlays/detail/relaxed.hpp"

namespace kokkos_overlays {

/// The rest of the list. It belongs to the calling thread: use it during the call, do not keep it.
class callback_chainer {
 public:
  /// Forwards `event`, after a fence if a tool that requires global fencing is about to get it.
  template <class Event>
  void operator()(const Event& event);

  /// Forwards `event`, and no later overlay fences it on a tool's behalf.
  template <class Event>
  void unfenced(const Event& event);

  /// Fences, unless the current event has been. False where that is not possible: while a host
  /// kernel is open, or behind an overlay that does not hand on Kokkos's fence action.
  bool fence(std::uint32_t device = 0);

  callback_chainer(const callback_chainer&) = delete;
  callback_chainer& operator=(const callback_chainer&) = delete;

 protected:
  callback_chainer() = default;
  ~callback_chainer() = default;
};

namespace detail {

/// What at least one next library exports; nothing before start-up and after finalizing.
[[gnu::visibility("hidden")]] extern Relaxed<CallbackSet> exported;

using Caller = void (*)(Function function, const void* event);
void deliver(callback_chainer& next, Callback callback, Caller caller, const void* event);

template <class Event>
void forward(callback_chainer& next, const Event& event) {
  if ((exported & set_of(callback_of(event))) == 0) return;
  const Caller caller = [](Function function, const void* erased) {
    call(function, *static_cast<const Event*>(erased));
  };
  deliver(next, callback_of(event), caller, &event);
}

// These carry an id, or something else that each next library needs its own of.
void forward(callback_chainer& next, const Init& event);
void forward(callback_chainer& next, const Finalize& event);
void forward(callback_chainer& next, const RequestToolSettings& event);
void forward(callback_chainer& next, const ProvideToolActions& event);
void forward(callback_chainer& next, const BeginKernel& event);
void forward(callback_chainer& next, const EndKernel& event);
void forward(callback_chainer& next, const BeginFence& event);
void forward(callback_chainer& next, const EndFence& event);
void forward(callback_chainer& next, const CreateSection& event);
void forward(callback_chainer& next, const StartSection& event);
void forward(callback_chainer& next, const StopSection& event);
void forward(callback_chainer& next, const DestroySection& event);
void forward(callback_chainer& next, const Exit& event);
inline void forward(callback_chainer&, const Setup&) {}

/// The owner's record of the calling thread's current event.
EventState& current_event(callback_chainer& next);

/// While it lives, the current event is not fenced for a tool. It ends with its scope, because
/// another branch of a tee may still want the fence.
class UnfencedScope {
 public:
  explicit UnfencedScope(callback_chainer& next)
      : event_(current_event(next)), before_(event_.fence) {
    if (before_ == FenceState::pending) event_.fence = FenceState::unfenced_on_purpose;
  }
  UnfencedScope(const UnfencedScope&) = delete;
  UnfencedScope& operator=(const UnfencedScope&) = delete;
  ~UnfencedScope() {
    if (event_.fence == FenceState::unfenced_on_purpose) event_.fence = before_;
  }

 private:
  EventState& event_;
  FenceState before_;
};

}  // namespace detail

template <class Event>
void callback_chainer::operator()(const Event& event) {
  detail::forward(*this, event);
}

template <class Event>
void callback_chainer::unfenced(const Event& event) {
  const detail::UnfencedScope scope(*this);
  detail::forward(*this, event);
}

}  // namespace kokkos_overlays
