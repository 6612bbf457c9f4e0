// Each thread's state, and how a callback finds it.
//
// There is no thread_local here. Its fast form takes static TLS, which a library loaded late into
// a Python process may not get, and its general form costs a call into the dynamic loader.
#pragma once

#include <pthread.h>

#include <array>
#include <atomic>
#include <cstdint>

#include "kokkos_overlays/detail/chainer_class.hpp"
#include "kokkos_overlays/detail/link.hpp"
#include "kokkos_overlays/detail/spans.hpp"
#include "kokkos_overlays/experimental/device.hpp"

namespace kokkos_overlays::detail {

/// Never freed: when its thread ends it waits for the next new thread, so their number stays at the
/// most threads that ever lived together.
struct alignas(64) ThreadState : callback_chainer {
  EventState event{};
  int* errno_location = nullptr;
  Relaxed<std::uint64_t> last_kernel_id;
  const char* lasting_name = nullptr;
  Relaxed<int> critical_sections;
  SpanSlot<Running> running;

  SpanSlot<Delivered> kernel;
  SpanSlot<Delivered> fence_span;
  std::uint64_t last_fence_id = 0;
  bool finalizing = false;  ///< Kokkos has called Finalize on this thread, and can still fence.

  // Seldom written, so other threads read these without taking a cache line from this one.
  alignas(64) Relaxed<bool> uses_host;  ///< Whether it has ever launched a host kernel.
  std::atomic<bool> in_use{true};
  ThreadState* next = nullptr;
  void (*at_end)(ThreadState&) = nullptr;  ///< Called by the thread when it ends.

  std::uint64_t next_kernel_id(std::uint32_t device) const {
    return (last_kernel_id + id_step) | (runs_on_host(backend_of(device)) ? id_on_host : 0);
  }

  std::uint64_t take_kernel_id(std::uint64_t id) {
    last_kernel_id = id & ~id_on_host;
    if ((id & id_on_host) != 0 && KOKKOS_OVERLAY_UNLIKELY(!uses_host)) uses_host = true;
    return id;
  }

  std::uint64_t new_kernel_id(std::uint32_t device) {
    return take_kernel_id(next_kernel_id(device));
  }
};

/// The state together with the overlay's own part.
template <class PerThread>
struct ThreadWith : ThreadState {
  alignas(64) PerThread local;
};

inline ThreadState& state_of(callback_chainer& next) { return static_cast<ThreadState&>(next); }

/// The list of all states, linked by `next`. Safe to walk at any time.
ThreadState* first_thread();

inline std::uintptr_t thread_identity() {
#if defined(__x86_64__)
  std::uintptr_t self = 0;
  __asm__("mov %%fs:0, %0" : "=r"(self));
  return self;
#else
  return static_cast<std::uintptr_t>(pthread_self());
#endif
}

struct ThreadCacheEntry {
  std::atomic<std::uintptr_t> identity;
  ThreadState* state;
};
[[gnu::visibility("hidden")]] extern std::array<ThreadCacheEntry, 1024> thread_cache;

/// The entry of the first thread, which in most programs is the only one. It needs no hash.
[[gnu::visibility("hidden")]] extern ThreadCacheEntry first_thread_entry;

inline ThreadCacheEntry& thread_cache_entry(std::uintptr_t identity) {
  return thread_cache[(static_cast<std::uint32_t>(identity >> 6U) * 0x9e3779b1U) >> 22U];
}

/// Returns null if the calling thread has no state yet.
ThreadState* find_thread();
/// Finds the calling thread's state, or gives it one.
ThreadState& find_or_adopt_thread();

/// Null for a thread's first event, and for a thread whose entry another has taken.
inline ThreadState* cached_thread() {
  const std::uintptr_t self = thread_identity();
  const ThreadCacheEntry* entry = &first_thread_entry;
  if (KOKKOS_OVERLAY_UNLIKELY(entry->identity.load(std::memory_order_relaxed) != self)) {
    entry = &thread_cache_entry(self);
    if (entry->identity.load(std::memory_order_relaxed) != self) return nullptr;
  }
  if (entry->state == nullptr) __builtin_unreachable();
  return entry->state;
}

inline ThreadState& this_thread() {
  ThreadState* state = cached_thread();
  return KOKKOS_OVERLAY_LIKELY(state != nullptr) ? *state : find_or_adopt_thread();
}

inline ThreadState* existing_thread() {
  ThreadState* state = cached_thread();
  return KOKKOS_OVERLAY_LIKELY(state != nullptr) ? state : find_thread();
}

}  // namespace kokkos_overlays::detail
