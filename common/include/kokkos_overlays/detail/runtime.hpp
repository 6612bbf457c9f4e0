// From a C callback to an overlay's `on`. Nothing here is virtual, so it all inlines into the
// exported function.
#pragma once

#include <atomic>
#include <cstdint>
#include <new>
#include <type_traits>

#include "kokkos_overlays/detail/chainer.hpp"
#include "kokkos_overlays/detail/messages.hpp"
#include "kokkos_overlays/detail/threads.hpp"

namespace kokkos_overlays::detail {

/// What the compiled part of the SDK needs from the overlay's type.
struct Plugin {
  const char* name;
  std::uint32_t traits;
  void (*construct)();
  void (*setup)(ThreadState&);
  void (*exit)(ThreadState&, int status);
  ThreadState* (*create_thread)();
  void (*adopt_thread)(ThreadState&);
};
/// Defined by KOKKOS_OVERLAY.
[[gnu::visibility("hidden")]] extern const Plugin plugin;

/// Events are handled only while `running`. A forked child handles none: the locks of threads that
/// did not follow it may be held for ever.
enum class Phase : std::uint8_t { unborn, running, finalized, forked };
[[gnu::visibility("hidden")]] extern std::atomic<Phase> phase;

const Downstream* link(const Upstream* upstream);

// The runtime's own duties, whatever the overlay does with these events.
/// False if the overlay has been initialized before.
bool start(const Init& event);
void finish_start();
void take_fence_action(const ProvideToolActions& event);
void print_help();
/// False if the overlay has been finalized before.
bool stop();
/// Whether this thread is within a tool's finalize, which may still call the tool's own exports.
bool finalizing_tool();

void displace_running(ThreadState& thread);
void copy_running_name(ThreadState& thread, const char* name);
bool close_running_elsewhere(std::uint64_t id);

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

/// An overlay may have shortcuts for the events that it mostly drops, at a few nanoseconds each:
///
///     const char* skip(const BeginKernel&, PerThread&)   // the kernel's lasting name, or null
///     bool skip(const PushRegion&, PerThread&)           // and the same for PopRegion
///
/// One that succeeds has done all that the event needs. One that fails has changed nothing, and
/// `on` follows. They may not throw, lock or set errno, and they also run after finalize.
template <class Void, class Overlay, class... Arguments>
inline constexpr bool skips = false;
template <class Overlay, class... Arguments>
inline constexpr bool
    skips<std::void_t<decltype(std::declval<Overlay&>().skip(std::declval<Arguments>()...))>,
          Overlay, Arguments...> = true;

class KeepErrno {
 public:
  explicit KeepErrno(int* location) : location_(location), value_(*location) {}
  KeepErrno(const KeepErrno&) = delete;
  KeepErrno& operator=(const KeepErrno&) = delete;
  ~KeepErrno() { *location_ = value_; }

 private:
  int* location_;
  int value_;
};

template <KernelKind kind>
using KindConstant = std::integral_constant<KernelKind, kind>;

template <class Overlay>
class Runtime {
 public:
  using PerThread = typename PerThreadOf<Overlay>::type;

  static PerThread& local(ThreadState& thread) { return static_cast<Thread&>(thread).local; }

  static constexpr Plugin describe(const char* name) {
    return {name,
            traits_of<Overlay>,
            [] { new (storage_) Overlay; },
            [](ThreadState& thread) { handle(thread, Setup{}); },
            [](ThreadState& thread, int status) { handle(thread, Exit{status}); },
            []() -> ThreadState* { return new Thread; },
            [](ThreadState& thread) { local(thread).adopt(); }};
  }

  /// Takes the event's fields one by one, so that they stay in registers for the general way.
  template <class Event, class... Fields>
  [[gnu::always_inline]] static void enter(Fields... fields) {
    if constexpr (std::is_same_v<Event, EndKernel> || skips<void, Overlay, Event, PerThread&>) {
      ThreadState* thread = cached_thread();
      if (KO_DETAIL_LIKELY(thread != nullptr && take_shortcut(*thread, Event{fields...}))) return;
    }
    enter_generally<Event>(fields...);
  }

 private:
  struct Thread : ThreadState {
    alignas(64) PerThread local;
  };

  static Overlay& overlay() { return *std::launder(reinterpret_cast<Overlay*>(storage_)); }

  [[gnu::always_inline]] static bool take_shortcut(ThreadState& thread, const BeginKernel& event) {
    if (KO_DETAIL_UNLIKELY(thread.event.divert != nullptr || thread.running.occupied() ||
                           event.name == nullptr || event.id == nullptr)) {
      return false;
    }
    const char* lasting_name = overlay().skip(event, local(thread));
    if (KO_DETAIL_UNLIKELY(lasting_name == nullptr)) return false;
    const std::uint64_t id = *event.id = thread.new_kernel_id(event.device);
    thread.running.payload.device = event.device;
    thread.running.payload.name = lasting_name;
    thread.running.occupy(id);
    return true;
  }

  [[gnu::always_inline]] static bool take_shortcut(ThreadState& thread, const EndKernel& event) {
    return (event.id & id_forwarded) == 0 && thread.running.vacate(event.id);
  }

  [[gnu::always_inline]] static bool take_shortcut(ThreadState& thread, const PushRegion& event) {
    return thread.event.divert == nullptr && event.name != nullptr &&
           overlay().skip(event, local(thread));
  }

  [[gnu::always_inline]] static bool take_shortcut(ThreadState& thread, const PopRegion& event) {
    return thread.event.divert == nullptr && overlay().skip(event, local(thread));
  }

  template <class Event, class... Fields>
  [[gnu::noinline]] static void enter_generally(Fields... fields) {
    const Event event{fields...};
    constexpr bool is_init = std::is_same_v<Event, Init>;
    if constexpr (std::is_same_v<Event, RequestToolSettings>) {
      if (event.settings != nullptr) event.settings->requires_global_fencing = false;
    }
    try {
      const bool running = is_init || phase.load(std::memory_order_acquire) == Phase::running;
      if (KO_DETAIL_UNLIKELY(!running) && !finalizing_tool()) return;
      ThreadState& thread = this_thread();
      const KeepErrno keep(thread.errno_location);
      if (KO_DETAIL_UNLIKELY(thread.event.divert != nullptr)) {
        if (const Function tool = (*thread.event.divert)[callback_of(event)]) call(tool, event);
        return;
      }
      thread.event.fence = FenceState::pending;
      receive(thread, event);
    } catch (...) {
      absorb_exception("the overlay");
    }
  }

  template <class Event>
  static void handle(ThreadState& thread, const Event& event) {
    callback_chainer& next = thread;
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

  static void receive(ThreadState& thread, const PushRegion& event) {
    handle(thread, PushRegion{event.name != nullptr ? event.name : ""});
  }

  /// The kernel counts as running only after the overlay has seen its begin, and no longer when
  /// the overlay sees its end: both may be fenced.
  static void receive(ThreadState& thread, const BeginKernel& event) {
    const char* name = event.name != nullptr ? event.name : "";
    std::uint64_t unwanted = 0;
    std::uint64_t* id = event.id != nullptr ? event.id : &unwanted;
    const std::uint64_t before = thread.last_kernel_id;
    thread.lasting_name = nullptr;
    handle(thread, BeginKernel{event.kind, name, event.device, id});
    const std::uint64_t after = thread.last_kernel_id;
    const bool forwarded = after != before && *id > before + id_on_host + id_forwarded &&
                           *id <= after + id_on_host + id_forwarded;
    const std::uint64_t own_id = forwarded ? *id : thread.new_kernel_id(event.device);
    *id = own_id;

    if (KO_DETAIL_UNLIKELY(thread.running.occupied())) displace_running(thread);
    thread.running.payload.device = event.device;
    thread.running.payload.name = thread.lasting_name;
    if (thread.lasting_name == nullptr) copy_running_name(thread, name);
    thread.running.occupy(own_id);
  }

  static void receive(ThreadState& thread, const EndKernel& event) {
    const bool known = thread.running.vacate(event.id) || close_running_elsewhere(event.id);
    if (known && (event.id & id_forwarded) == 0) return;
    handle(thread, event);
  }

  /// Never destroyed: events still come while the program's statics are.
  alignas(Overlay) static inline unsigned char storage_[sizeof(Overlay)];
};

}  // namespace kokkos_overlays::detail

#define KO_DETAIL_EXPORT extern "C" [[gnu::visibility("default")]]

#define KO_DETAIL_EXPORT_EVENT(Event, symbol, pairs)                    \
  KO_DETAIL_EXPORT void kokkosp_##symbol(KO_DETAIL_PARAMETERS(pairs)) { \
    ThisRuntime::enter<Event>(KO_DETAIL_NAMES(pairs));                  \
  }

#define KO_DETAIL_EXPORT_KERNEL(kind, text)                                              \
  KO_DETAIL_EXPORT void kokkosp_begin_##kind(const char* name, std::uint32_t device,     \
                                             std::uint64_t* id) {                        \
    ThisRuntime::enter<BeginKernel>(KindConstant<KernelKind::kind>(), name, device, id); \
  }                                                                                      \
  KO_DETAIL_EXPORT void kokkosp_end_##kind(std::uint64_t id) {                           \
    ThisRuntime::enter<EndKernel>(KindConstant<KernelKind::kind>(), id);                 \
  }

#define KO_DETAIL_DEFINE_PLUGIN(Overlay, name)                                        \
  using KokkosOverlaysRuntime = ::kokkos_overlays::detail::Runtime<Overlay>;          \
  namespace kokkos_overlays::detail {                                                 \
  using ThisRuntime = ::KokkosOverlaysRuntime;                                        \
  const Plugin plugin = ThisRuntime::describe(name);                                  \
  KO_DETAIL_CALLBACKS(KO_DETAIL_EXPORT_EVENT, KO_DETAIL_EXPORT_KERNEL)                \
  KO_DETAIL_EXPORT const Downstream* kokkosp_overlay_link(const Upstream* upstream) { \
    return link(upstream);                                                            \
  }                                                                                   \
  }
