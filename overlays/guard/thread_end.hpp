#pragma once

#include <functional>

namespace kokkos_overlays::guard {

/// Runs `work` when the calling thread ends or calls exit, before the destructors of the
/// thread-local objects that exist by now. Not once the overlay is finalized, nor in a forked
/// child.
void at_thread_end(std::function<void()> work);

}  // namespace kokkos_overlays::guard
