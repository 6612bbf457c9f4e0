#include "chainer/delivery.hpp"

#include <atomic>

#include "kokkos_overlays/detail/threads.hpp"

namespace kokkos_overlays {
namespace detail {

Relaxed<CallbackSet> exported;

namespace {

/// A host kernel needs no fence, nor a region that lies within its own thread's kernel.
void warn_if_fence_is_missed(Callback callback, std::uint32_t device) {
  static std::atomic<bool> warned{false};
  const Owner& owner = chain().owner();
  if (warned.load() || !owner.has_fence() || !owner.host_kernel_open()) return;
  const bool region = (set_of(callback) & region_callbacks) != 0;
  if (region ? !owner.host_kernel_open_elsewhere() : is_synchronous(backend_of(device))) return;
  if (warned.exchange(true)) return;
  warn(std::string(region ? "a region" : "a device kernel") +
       " reached the tool unfenced, because a host kernel was open and a fence could have hung. "
       "The tool's time for it may be too short. This is said once.");
}

}  // namespace

EventState& current_event(callback_chainer& next) {
  const Chain& own = chain();
  return own.owns_fence() ? state_of(next).event : *own.owner().event();
}

void fence_for_branch(const Branch& branch, const EventState& event, Callback callback,
                      std::uint32_t device) {
  const bool wanted =
      branch.wants_fences && (branch.library.exported & fenced_callbacks & set_of(callback)) != 0;
  if (wanted && event.fence == FenceState::pending && !chain().owner().fence(device)) {
    warn_if_fence_is_missed(callback, device);
  }
}

bool tools_want_fence(callback_chainer& next, Callback callback) {
  return current_event(next).fence == FenceState::pending &&
         (exported & chain().wanted() & fenced_callbacks & set_of(callback)) != 0 &&
         (chain().traits_behind() & Traits::fences_every_launch) != 0;
}

void fence_for_tools(callback_chainer& next, Callback callback, std::uint32_t device) {
  if (tools_want_fence(next, callback)) next.fence(device);
}

void deliver(callback_chainer& next, Callback callback, Caller caller, const void* event) {
  for_each_branch(next, callback, 0,
                  [&](std::size_t, Function function) { caller(function, event); });
}

}  // namespace detail

bool callback_chainer::fence(std::uint32_t device) { return detail::chain().owner().fence(device); }

}  // namespace kokkos_overlays
