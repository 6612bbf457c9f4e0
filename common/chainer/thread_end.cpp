#include <cxxabi.h>

#include <memory>
#include <utility>

#include "kokkos_overlays/detail/forward.hpp"
#include "kokkos_overlays/detail/plugin.hpp"
#include "kokkos_overlays/experimental/threads.hpp"

namespace kokkos_overlays::experimental {
namespace {

void run(void* erased) {
  const std::unique_ptr<std::function<void()>> work(static_cast<std::function<void()>*>(erased));
  try {
    if (detail::phase.load() == detail::Phase::running) (*work)();
  } catch (...) {
    detail::absorb_exception("the overlay");
  }
}

}  // namespace

/// What the compiler does for a thread_local object, without the thread-local storage. The last
/// argument is any address in this library.
void at_thread_end(std::function<void()> work) {
  abi::__cxa_thread_atexit(run, new std::function<void()>(std::move(work)), &detail::phase);
}

}  // namespace kokkos_overlays::experimental
