// Sends an event to the next libraries.
//
// Every overlay but the tee has at most one next library. That case is inlined here, and costs one
// indirect call. The general case is compiled in the SDK.
#pragma once

#include <cstdint>

#include "kokkos_overlays/detail/link.hpp"
#include "kokkos_overlays/detail/thread_state.hpp"

namespace kokkos_overlays::detail {

#define KO_DETAIL_CALL(Event, symbol, pairs)                                                    \
  inline void call(Function function, [[maybe_unused]] const Event& event) {                    \
    reinterpret_cast<void (*)(KO_DETAIL_PARAMETERS(pairs))>(function)(KO_DETAIL_FIELDS(pairs)); \
  }
KO_DETAIL_CALLBACKS(KO_DETAIL_CALL, KO_DETAIL_IGNORE)

inline void call(Function function, const BeginKernel& event) {
  call(function, BeginFence{event.name, event.device, event.id});
}
inline void call(Function function, const EndKernel& event) { call(function, EndFence{event.id}); }

/// What forwarding needs to know about the chain, in one place that takes no pointer to reach.
struct Route {
  /// The callbacks that some next library exports. It is empty before start-up and after Finalize.
  Relaxed<CallbackSet> exported;
  /// The same, but only where there is exactly one next library.
  Relaxed<CallbackSet> direct;
  /// The callbacks before which that library requires a fence.
  CallbackSet fenced = 0;
  /// The callbacks before which some tool at the end of the list is certain to get a fence.
  CallbackSet fenced_behind = 0;
  /// Finds the first overlay's record of the current event. It is null in the first overlay.
  EventState* (*owner_event)() = nullptr;
  /// Where the events go that the next library causes. It is null for an overlay.
  const CallbackTable* reentry = nullptr;
  const char* path = nullptr;
  CallbackTable callbacks{};
};
[[gnu::visibility("hidden")]] extern Route route;

/// The first overlay's record of the calling thread's current event.
inline EventState& current_event(callback_chainer& next) {
  return KOKKOS_OVERLAY_LIKELY(route.owner_event == nullptr) ? state_of(next).event
                                                             : *route.owner_event();
}

/// Sets, for a scope, where the events go that re-enter the first overlay.
class ReentryScope {
 public:
  ReentryScope(EventState& event, const CallbackTable* table)
      : event_(event), before_(event.reentry) {
    event.reentry = table;
  }
  ReentryScope(const ReentryScope&) = delete;
  ReentryScope& operator=(const ReentryScope&) = delete;
  ~ReentryScope() { event_.reentry = before_; }

 private:
  EventState& event_;
  const CallbackTable* before_;
};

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

/// Call it in a `catch (...)`. It reports the first exception, and rethrows only the cancellation
/// of a thread.
void absorb_exception(const char* thrower);

/// Fences for a tool that requires it, and warns once where that is not possible.
void fence_for_tool(Callback callback, std::uint32_t device);

inline bool is_direct(Callback callback) { return (route.direct & set_of(callback)) != 0; }

/// Calls the only next library, which must export `callback`.
template <class Event>
[[gnu::always_inline]] inline void call_direct(callback_chainer& next, Callback callback,
                                               std::uint32_t device, const Event& event) {
  EventState& state = current_event(next);
  try {
    if (KOKKOS_OVERLAY_UNLIKELY((route.fenced & set_of(callback)) != 0) &&
        state.fence == FenceState::pending) {
      fence_for_tool(callback, device);
    }
    const ReentryScope scope(state, route.reentry);
    call(route.callbacks[callback], event);
  } catch (...) {
    absorb_exception(route.path);
  }
}

using Caller = void (*)(Function function, const void* event);
void deliver(callback_chainer& next, Callback callback, Caller caller, const void* event);

template <class Event>
[[gnu::noinline]] void forward_to_branches(callback_chainer& next, Event event) {
  const Caller caller = [](Function function, const void* erased) {
    call(function, *static_cast<const Event*>(erased));
  };
  deliver(next, callback_of(event), caller, &event);
}

template <class Event>
[[gnu::always_inline]] inline void forward(callback_chainer& next, const Event& event) {
  if (KOKKOS_OVERLAY_LIKELY(is_direct(callback_of(event)))) {
    call_direct(next, callback_of(event), 0, event);
  } else if ((route.exported & set_of(callback_of(event))) != 0) {
    forward_to_branches(next, event);
  }
}

void begin_kernel_in_branches(callback_chainer& next, KernelKind kind, const char* name,
                              std::uint32_t device, std::uint64_t* id);
void end_kernel_in_branches(callback_chainer& next, std::uint64_t id);

[[gnu::always_inline]] inline void forward(callback_chainer& next, const BeginKernel& event) {
  ThreadState& thread = state_of(next);
  if (KOKKOS_OVERLAY_UNLIKELY(!is_direct(callback_of(event)) || thread.kernel.occupied() ||
                              event.id == nullptr)) {
    return begin_kernel_in_branches(next, event.kind, event.name, event.device, event.id);
  }
  const std::uint64_t own_id = thread.new_kernel_id(event.device) | id_forwarded;
  Delivered& span = thread.kernel.payload;
  span.end = kind_info(event.kind).end;
  span.device = event.device;
  span.ids[0] = *event.id;  // A tool that writes no id gets back what Kokkos had put there.
  call_direct(next, callback_of(event), event.device,
              BeginKernel{event.kind, event.name, event.device, span.ids.data()});
  thread.kernel.occupy(own_id);
  *event.id = own_id;
}

/// The end goes to the callback that matches the begin, whichever kind Kokkos ended it with.
[[gnu::always_inline]] inline void forward(callback_chainer& next, const EndKernel& event) {
  if ((event.id & id_forwarded) == 0) return;
  SpanSlot<Delivered>& slot = state_of(next).kernel;
  const Callback end = slot.payload.end;
  if (KOKKOS_OVERLAY_LIKELY(is_direct(end) && slot.vacate(event.id))) {
    call_direct(next, end, slot.payload.device, EndKernel{event.kind, slot.payload.ids[0]});
  } else {
    end_kernel_in_branches(next, event.id);
  }
}

// These carry an id, or something else of which each next library needs its own.
void forward(callback_chainer& next, const Init& event);
void forward(callback_chainer& next, const Finalize& event);
void forward(callback_chainer& next, const RequestToolSettings& event);
void forward(callback_chainer& next, const ProvideToolActions& event);
void forward(callback_chainer& next, const BeginFence& event);
void forward(callback_chainer& next, const EndFence& event);
void forward(callback_chainer& next, const CreateSection& event);
void forward(callback_chainer& next, const StartSection& event);
void forward(callback_chainer& next, const StopSection& event);
void forward(callback_chainer& next, const DestroySection& event);
void forward(callback_chainer& next, const Exit& event);
inline void forward(callback_chainer&, const Setup&) {}

}  // namespace kokkos_overlays::detail
