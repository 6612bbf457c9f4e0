// From a C callback to an overlay's `on`. Nothing here is virtual, so it all inlines into the
// exported function.
#pragma once

#include <atomic>
#include <cstdint>
#include <new>
#include <type_traits>

#include "kokkos_overlays/detail/chainer.hpp"
#include "kokkos_overlays/detail/plugin.hpp"

namespace kokkos_overlays::detail {

/// An overlay with a type `PerThread` gets each thread's own as a third argument of `on`. Its
/// `adopt()` is called whenever a new thread takes it over.
template <class Overlay, class = void>
struct PerThreadOf {
  struct type {
    void adopt() {}
  };
};
template <class Overlay>
struct PerThreadOf<Overlay, std::void_t<typename Overlay::PerThread>> {
  using type = typename Overlay::PerThread;
};

template <class Overlay, class = void>
inline constexpr std::uint32_t traits_of = 0;
template <class Overlay>
inline constexpr std::uint32_t traits_of<Overlay, std::void_t<decltype(Overlay::link_traits)>> =
    Overlay::link_traits;

template <class Void, class Overlay, class... Arguments>
inline constexpr bool handles = false;
template <class Overlay, class... Arguments>
inline constexpr bool
    handles<std::void_t<decltype(std::declval<Overlay&>().on(std::declval<Arguments>()...))>,
            Overlay, Arguments...> = true;

/// A template for all events cannot take a braced argument, so only an `on` for this very event
/// counts.
template <class Void, class Overlay, class... Rest>
inline constexpr bool answers_requests = false;
template <class Overlay, class... Rest>
inline constexpr bool
    answers_requests<std::void_t<decltype(std::declval<Overlay&>().on(
                         {std::declval<const RequestValues&>()}, std::declval<Rest>()...))>,
                     Overlay, Rest...> = true;

template <class Void, class Overlay, class PerThread>
inline constexpr bool minds_thread_end = false;
template <class Overlay, class PerThread>
inline constexpr bool minds_thread_end<
    std::void_t<decltype(std::declval<Overlay&>().on_thread_end(std::declval<PerThread&>()))>,
    Overlay, PerThread> = true;

/// Whether the overlay has a `skip` for an event; docs/writing-an-overlay.md has its contract.
template <class Void, class Overlay, class... Arguments>
inline constexpr bool skips = false;
template <class Overlay, class... Arguments>
inline constexpr bool
    skips<std::void_t<decltype(std::declval<Overlay&>().skip(std::declval<Arguments>()...))>,
          Overlay, Arguments...> = true;

/// An overlay sees an empty text in place of a null name, label, key or value.
inline const char* never_null(const char* text) { return text != nullptr ? text : ""; }
template <class Field>
const Field& never_null(const Field& field) {
  return field;  // NOLINT(bugprone-return-const-ref-from-parameter): it is copied at once.
}

template <KernelKind kind>
using KindConstant = std::integral_constant<KernelKind, kind>;

template <class Overlay>
class Runtime {
 public:
  using PerThread = typename PerThreadOf<Overlay>::type;

  static constexpr Plugin describe(const char* name) {
    return {name,
            traits_of<Overlay>,
            answers_requests<void, Overlay, callback_chainer&> ||
                answers_requests<void, Overlay, callback_chainer&, PerThread&>,
            construct,
            [](ThreadState& thread) { handle(thread, Setup{}); },
            [](ThreadState& thread, int status) { handle(thread, Exit{status}); },
            [](ThreadState& thread) { receive(thread, Finalize{}); },
            []() -> ThreadState* { return new Thread; },
            adopt};
  }

  /// Takes the event's fields one by one, so that they stay in registers for the general way.
  template <class Event, class... Fields>
  [[gnu::always_inline]] static void enter(Fields... fields) {
    if constexpr (std::is_same_v<Event, Init>) {
      if (refuse_static_program()) return;
    }
    if constexpr (std::is_same_v<Event, EndKernel> || skips<void, Overlay, Event, PerThread&>) {
      if (KOKKOS_OVERLAY_LIKELY(try_shortcut(Event{fields...}))) return;
    }
    enter_generally<Event>(fields...);
  }

 private:
  using Thread = ThreadWith<PerThread>;
  static constexpr bool sees_dropped_ends = skips<void, Overlay, EndKernel, PerThread&>;

  static PerThread& local(ThreadState& thread) { return static_cast<Thread&>(thread).local; }
  static Overlay& overlay() { return *std::launder(reinterpret_cast<Overlay*>(storage_)); }

  /// Under ON_ERROR=warn it may be called again after a failed Setup.
  static void construct() {
    static bool exists = false;
    if constexpr (std::is_destructible_v<Overlay>) {
      if (exists) overlay().~Overlay();
    }
    exists = false;
    new (storage_) Overlay;
    exists = true;
  }

  static void adopt(ThreadState& thread) {
    local(thread).adopt();
    if constexpr (minds_thread_end<void, Overlay, PerThread>) {
      thread.at_end = [](ThreadState& ending) {
        try {
          if (phase.load() == Phase::running && !bypassed) overlay().on_thread_end(local(ending));
        } catch (...) {
          absorb_exception("the overlay");
        }
      };
    }
  }

  template <class Event>
  [[gnu::always_inline]] static bool try_shortcut(const Event& event) {
    if constexpr (std::is_same_v<Event, EndKernel>) {
      // An overlay with no `skip` for the begin mostly forwards.
      constexpr bool mostly_drops = skips<void, Overlay, BeginKernel, PerThread&>;
      if (__builtin_expect((event.id & id_forwarded) != 0, !mostly_drops)) return false;
    }
    ThreadState* thread = cached_thread();
    return KOKKOS_OVERLAY_LIKELY(thread != nullptr) && take_shortcut(*thread, event);
  }

  [[gnu::always_inline]] static bool take_shortcut(ThreadState& thread, const BeginKernel& event) {
    // Separate tests compile to fewer instructions than one combined test.
    if (KOKKOS_OVERLAY_UNLIKELY(event.name == nullptr)) return false;
    if (KOKKOS_OVERLAY_UNLIKELY(thread.event.reentry != nullptr)) return false;
    if (KOKKOS_OVERLAY_UNLIKELY(thread.running.occupied())) return false;
    if (KOKKOS_OVERLAY_UNLIKELY(event.id == nullptr)) return false;
    std::uint64_t id = thread.next_kernel_id(event.device);
    const char* lasting_name =
        overlay().skip(BeginKernel{event.kind, event.name, event.device, &id}, local(thread));
    if (KOKKOS_OVERLAY_UNLIKELY(lasting_name == nullptr)) return false;
    *event.id = thread.take_kernel_id(id);
    thread.running.payload.device = event.device;
    thread.running.payload.name = lasting_name;
    thread.running.occupy(id);
    return true;
  }

  [[gnu::always_inline]] static bool take_shortcut(ThreadState& thread, const EndKernel& event) {
    if constexpr (sees_dropped_ends) {
      if (KOKKOS_OVERLAY_UNLIKELY(!thread.running.holds(event.id))) return false;
      if (KOKKOS_OVERLAY_UNLIKELY(!overlay().skip(event, local(thread)))) return false;
      thread.running.clear();
      return true;
    } else {
      return thread.running.vacate(event.id);
    }
  }

  template <class Event>
  [[gnu::always_inline]] static bool take_shortcut(ThreadState& thread, const Event& event) {
    if constexpr (std::is_same_v<Event, PushRegion> || std::is_same_v<Event, BeginFence>) {
      if (KOKKOS_OVERLAY_UNLIKELY(event.name == nullptr)) return false;
    }
    if constexpr (std::is_same_v<Event, BeginDeepCopy>) {
      if (KOKKOS_OVERLAY_UNLIKELY(event.to_label == nullptr || event.from_label == nullptr))
        return false;
    }
    if (KOKKOS_OVERLAY_UNLIKELY(thread.event.reentry != nullptr)) return false;
    return overlay().skip(event, local(thread));
  }

  template <class Event, class... Fields>
  [[gnu::noinline]] static void enter_generally(Fields... fields) {
    const Event event{never_null(fields)...};
    constexpr bool is_init = std::is_same_v<Event, Init>;
    if constexpr (std::is_same_v<Event, RequestToolSettings>) {
      if (event.settings != nullptr) event.settings->requires_global_fencing = false;
    }
    try {
      const bool running = is_init || phase.load(std::memory_order_acquire) == Phase::running;
      if (KOKKOS_OVERLAY_UNLIKELY(!running) && !finalizing_tool()) {
        if constexpr (std::is_same_v<Event, BeginKernel>) note_unhandled(false);
        if constexpr (std::is_same_v<Event, Finalize>) note_unhandled(true);
        return;
      }
      ThreadState& thread = this_thread();
      const KeepErrno keep(thread.errno_location);
      if (KOKKOS_OVERLAY_UNLIKELY(thread.event.reentry != nullptr)) {
        if (const Function tool = (*thread.event.reentry)[callback_of(event)]) call(tool, event);
        return;
      }
      // A signal handler has called exit while this thread held a lock, and the program's
      // destructors are sending events. Handling one could wait for that lock for ever.
      constexpr bool must_arrive = is_init || std::is_same_v<Event, Finalize>;
      if (!must_arrive && KOKKOS_OVERLAY_UNLIKELY(thread.critical_sections != 0)) return;
      thread.event.fence = FenceState::pending;
      if constexpr (std::is_same_v<Event, Finalize>) thread.finalizing = true;
      receive(thread, event);
      if constexpr (std::is_same_v<Event, Finalize>) thread.finalizing = false;
    } catch (...) {
      absorb_exception("the overlay");
    }
  }

  template <class Event>
  [[gnu::always_inline]] static void handle(ThreadState& thread, const Event& event) {
    callback_chainer& next = thread;
    if constexpr (!std::is_same_v<Event, Setup>) {
      if (KOKKOS_OVERLAY_UNLIKELY(bypassed)) return next(event);
    }
    if constexpr (handles<void, Overlay, const Event&, callback_chainer&, PerThread&>) {
      overlay().on(event, next, local(thread));
    } else if constexpr (handles<void, Overlay, const Event&, callback_chainer&>) {
      overlay().on(event, next);
    } else {
      next(event);
    }
  }

  template <class Event>
  static void receive(ThreadState& thread, const Event& event) {
    if constexpr (std::is_same_v<Event, ProvideToolActions>) take_fence_action(event);
    if constexpr (std::is_same_v<Event, PrintHelp>) print_help();
    handle(thread, event);
  }

  static void receive(ThreadState& thread, const Init& event) {
    if (!start(event)) return;
    handle(thread, event);
    finish_start();
  }

  static void receive(ThreadState& thread, const Finalize& event) {
    thread.event.fence = FenceState::unfenced_on_purpose;
    if (stop()) handle(thread, event);
  }

  /// The kernel counts as running only after the overlay has seen its begin, and no longer when
  /// the overlay sees its end: both may be fenced.
  [[gnu::always_inline]] static void receive(ThreadState& thread, const BeginKernel& event) {
    std::uint64_t unwanted = 0;
    std::uint64_t* id = event.id != nullptr ? event.id : &unwanted;
    const std::uint64_t before = thread.last_kernel_id;
    thread.lasting_name = nullptr;
    handle(thread, BeginKernel{event.kind, event.name, event.device, id});
    // Forwarding or `assign_id` may have put one of the ids since `before` there.
    const bool has_id = *id - (before + id_step) < thread.last_kernel_id - before;
    const std::uint64_t own_id =
        KOKKOS_OVERLAY_LIKELY(has_id) ? *id : thread.new_kernel_id(event.device);
    *id = own_id;

    if (KOKKOS_OVERLAY_UNLIKELY(thread.running.occupied())) displace_running(thread);
    thread.running.payload.device = event.device;
    thread.running.payload.name = thread.lasting_name;
    // Only the first overlay reports open kernels.
    if (KOKKOS_OVERLAY_LIKELY(thread.lasting_name == nullptr && route.owner_event == nullptr)) {
      thread.running.payload.copy_name(event.name);
    }
    thread.running.occupy(own_id);
  }

  [[gnu::always_inline]] static void receive(ThreadState& thread, const EndKernel& event) {
    const bool known =
        KOKKOS_OVERLAY_LIKELY(thread.running.vacate(event.id)) || close_running_elsewhere(event.id);
    if (!sees_dropped_ends && known && (event.id & id_forwarded) == 0) return;
    handle(thread, event);
  }

  /// Never destroyed: events still come while the program's statics are.
  alignas(Overlay) static inline unsigned char storage_[sizeof(Overlay)];
};

}  // namespace kokkos_overlays::detail
