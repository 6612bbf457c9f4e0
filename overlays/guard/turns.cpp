#include "overlays/guard/turns.hpp"

#include <chrono>

#include "chainer/chain.hpp"

namespace kokkos_overlays::guard {

/// Counts short waits, so that a suspended job or a step of the clock costs only one of them. The
/// system clock, because ThreadSanitizer does not see a lock taken with the steady one.
bool Turns::wait() {
  using namespace std::chrono_literals;
  constexpr auto slice = 100ms;
  int slices = 0;
  for (std::uint64_t turn = number_; turn != given_up_on_; turn = number_) {
    if (mutex_.try_lock_until(std::chrono::system_clock::now() + slice)) return true;
    slices = number_ == turn ? slices + 1 : 0;
    // With no sign of a deadlock, the call may well be in the fence for a long device kernel.
    const bool suspect = hurried_ || detail::chain().owner().host_kernel_open();
    if (slices * slice >= (suspect ? 2s : 60s)) given_up_on_ = turn;
  }
  return false;
}

}  // namespace kokkos_overlays::guard
