// Access to the state of other threads, and to the calling thread's current kernel.
#pragma once

#include <cstdint>
#include <functional>

#include "kokkos_overlays/detail/thread_state.hpp"

namespace kokkos_overlays::experimental {

/// Calls `visit(PerThread&)` for the state of every thread that has ever sent an event. The type
/// must be the overlay's own PerThread. Those threads may be running.
template <class PerThread, class Visit>
void for_each_thread(Visit&& visit) {
  for (detail::ThreadState* state = detail::first_thread(); state != nullptr; state = state->next) {
    visit(static_cast<detail::ThreadWith<PerThread>*>(state)->local);
  }
}

/// A number that changes whenever a thread begins a launch. Any thread may call it.
inline std::uint64_t launch_activity() {
  std::uint64_t sum = 0;
  for (detail::ThreadState* state = detail::first_thread(); state != nullptr; state = state->next)
    sum += state->last_kernel_id;
  return sum;
}

/// Runs `work` when the calling thread ends or calls exit, before the destructors of the
/// thread-local objects that exist by now. It does not run after Finalize or in a forked child.
/// The call takes the dynamic loader's lock.
void at_thread_end(std::function<void()> work);

/// Gives the calling thread, which the overlay has started, a table of descriptors of its own. Its
/// files then cannot meet the program's, and its messages still arrive.
void leave_program_descriptors();

/// An id that the SDK never gives to a kernel or a fence.
inline constexpr std::uint64_t no_id = detail::id_vacant;

/// The SDK copies each kernel's name in case the kernel never ends. Calling this during BeginKernel
/// avoids the copy. `name` must live as long as the process, or be null.
inline void name_kernel(callback_chainer& next, const char* name) {
  detail::state_of(next).lasting_name = name;
}

/// Whether the kernel that ends was forwarded by this overlay.
inline bool was_forwarded(const EndKernel& event) { return (event.id & detail::id_forwarded) != 0; }

/// Gives a kernel that the overlay does not forward the id that its end will carry.
inline void assign_id(callback_chainer& next, const BeginKernel& event) {
  *event.id = detail::state_of(next).new_kernel_id(event.device);
}

}  // namespace kokkos_overlays::experimental
