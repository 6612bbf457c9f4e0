// Each thread's state, and how a callback finds it.
//
// There is no thread_local here. Its fast form takes static TLS, which a library loaded late into
// a Python process may not get, and its general form costs a call into the dynamic loader.
#pragma once

#include <pthread.h>

#include <array>
#include <atomic>
#include <cstdint>

#include "kokkos_overlays/detail/chainer.hpp"
#include "kokkos_overlays/detail/link.hpp"
#include "kokkos_overlays/detail/spans.hpp"

namespace kokkos_overlays::detail {

/// Never freed: when its thread ends it waits for the next new thread, so their number stays at the
/// most threads that ever lived together.
struct alignas(64) ThreadState : callback_chainer {
  EventState event{};
  int* errno_location = nullptr;
  Relaxed<std::uint64_t> last_kernel_id;
  const char* lasting_name = nullptr;
  SpanSlot<Running> running;

  SpanSlot<Delivered> kernel;
  SpanSlot<Delivered> fence_span;
  std::uint64_t last_fence_id = 0;

  // Seldom written, so other threads read these without taking a cache line from this one.
  alignas(64) Relaxed<bool> uses_host;  ///< Whether it has ever launched a host kernel.
  std::atomic<bool> in_use{true};
  ThreadState* next = nullptr;

  std::uint64_t new_kernel_id(std::uint32_t device) {
    const std::uint64_t id = last_kernel_id + id_step;
    last_kernel_id = id;
    if (!runs_on_host(backend_of(device))) return id;
    if (KO_DETAIL_UNLIKELY(!uses_host)) uses_host = true;
    return id | id_on_host;
  }
};

inline ThreadState& state_of(callback_chainer& next) { return static_cast<ThreadState&>(next); }

/// Spares the runtime a copy of the current kernel's name, which it keeps in case the kernel never
/// ends. `name` must live as long as the process.
inline void name_kernel(callback_chainer& next, const char* name) {
  state_of(next).lasting_name = name;
}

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

inline ThreadCacheEntry& thread_cache_entry(std::uintptr_t identity) {
  return thread_cache[(static_cast<std::uint32_t>(identity >> 6U) * 0x9e3779b1U) >> 22U];
}

ThreadState& find_thread();

/// Null for a thread's first event, and for a thread whose entry another has taken.
inline ThreadState* cached_thread() {
  const std::uintptr_t self = thread_identity();
  const ThreadCacheEntry& entry = thread_cache_entry(self);
  if (KO_DETAIL_UNLIKELY(entry.identity.load(std::memory_order_relaxed) != self)) return nullptr;
  if (entry.state == nullptr) __builtin_unreachable();
  return entry.state;
}

inline ThreadState& this_thread() {
  ThreadState* state = cached_thread();
  return KO_DETAIL_LIKELY(state != nullptr) ? *state : find_thread();
}

}  // namespace kokkos_overlays::detail
