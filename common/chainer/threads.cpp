#include "kokkos_overlays/detail/threads.hpp"

#include <cerrno>
#include <system_error>

#include "kokkos_overlays/detail/runtime.hpp"

namespace kokkos_overlays::detail {

std::array<ThreadCacheEntry, 1024> thread_cache{};

namespace {

std::atomic<ThreadState*> threads{nullptr};
std::atomic<std::uint32_t> thread_count{0};
pthread_once_t key_once = PTHREAD_ONCE_INIT;
pthread_key_t key;
int key_error = 0;

void release(void* state) {
  ThreadCacheEntry& entry = thread_cache_entry(thread_identity());
  if (entry.identity.load(std::memory_order_relaxed) == thread_identity()) {
    entry.identity.store(0, std::memory_order_release);
  }
  static_cast<ThreadState*>(state)->in_use.store(false, std::memory_order_release);
}

ThreadState& acquire() {
  for (ThreadState* state = first_thread(); state != nullptr; state = state->next) {
    if (!state->in_use.load(std::memory_order_relaxed) && !state->in_use.exchange(true)) {
      return *state;
    }
  }
  ThreadState* state = plugin.create_thread();
  state->last_fence_id = std::uint64_t{++thread_count} << id_thread_shift;
  state->last_kernel_id = state->last_fence_id;
  state->next = first_thread();
  while (!threads.compare_exchange_weak(state->next, state)) {
  }
  return *state;
}

}  // namespace

ThreadState* first_thread() { return threads.load(std::memory_order_acquire); }

ThreadState& find_thread() {
  const KeepErrno keep(&errno);
  pthread_once(&key_once, [] { key_error = pthread_key_create(&key, release); });
  if (key_error != 0) throw std::system_error(key_error, std::generic_category(), "thread key");
  auto* state = static_cast<ThreadState*>(pthread_getspecific(key));
  if (state == nullptr) {
    state = &acquire();
    state->event = {};
    state->errno_location = &errno;
    plugin.adopt_thread(*state);
    pthread_setspecific(key, state);
  }
  // A thread whose entry is taken comes this way each time, which costs a few nanoseconds.
  ThreadCacheEntry& entry = thread_cache_entry(thread_identity());
  std::uintptr_t vacant = 0;
  if (entry.identity.load(std::memory_order_relaxed) == vacant &&
      entry.identity.compare_exchange_strong(vacant, thread_identity())) {
    entry.state = state;
  }
  return *state;
}

}  // namespace kokkos_overlays::detail
