// Lets an overlay act on something that Kokkos does not tell it of, such as an MPI call.
#pragma once

#include "kokkos_overlays/detail/chainer.hpp"
#include "kokkos_overlays/detail/plugin.hpp"

namespace kokkos_overlays::experimental {

/// Calls `handle(callback_chainer&, PerThread&)` as if an event had come on the calling thread. The
/// type must be the overlay's own PerThread. As with an event, no exception escapes and `errno` is
/// kept.
///
/// It does nothing outside the run, in a forked child, and while the thread is within a tool.
template <class PerThread, class Handle>
[[gnu::always_inline]] inline void handle_own_event(Handle&& handle) {
  using namespace detail;
  if (KOKKOS_OVERLAY_UNLIKELY(phase.load(std::memory_order_acquire) != Phase::running)) return;
  try {
    ThreadState& thread = this_thread();
    const KeepErrno keep(thread.errno_location);
    if (KOKKOS_OVERLAY_UNLIKELY(current_event(thread).reentry != nullptr ||
                                thread.critical_sections != 0))
      return;
    handle(static_cast<callback_chainer&>(thread),
           static_cast<ThreadWith<PerThread>&>(thread).local);
  } catch (...) {
    absorb_exception("the overlay");
  }
}

}  // namespace kokkos_overlays::experimental
