#include "chainer/delivery.hpp"

#include "chainer/stream_capture.hpp"
#include "kokkos_overlays/messages.hpp"

namespace kokkos_overlays {
namespace detail {

namespace {

/// A host kernel needs no fence, nor a region that lies within its own thread's kernel.
void warn_if_fence_is_missed(Callback callback, std::uint32_t device) {
  static Once once;
  const Owner& owner = chain().owner();
  if (once.done() || !owner.has_fence()) return;
  const bool region = (set_of(callback) & region_callbacks) != 0;
  if (!region && experimental::is_synchronous_id(device)) return;
  const bool host_kernel = region ? owner.host_kernel_open_elsewhere() : owner.host_kernel_open();
  if ((!host_kernel && !driver_is_capturing(device)) || !once.first()) return;
  warn(std::string(region ? "a region" : "a device kernel") +
       " reached the tool unfenced, because " +
       (host_kernel ? "a host kernel was open and a fence could have hung"
                    : "a stream capture was under way, which a fence would have broken") +
       ". The tool's time for it may be too short. This is said once.");
}

}  // namespace

void fence_for_tool(Callback callback, std::uint32_t device) {
  if (!chain().owner().fence(device)) warn_if_fence_is_missed(callback, device);
}

void deliver(callback_chainer& next, Callback callback, Caller caller, const void* event) {
  for_each_branch(next, callback, 0,
                  [&](std::size_t, Function function) { caller(function, event); });
}

}  // namespace detail

bool callback_chainer::fence(std::uint32_t device) { return detail::chain().owner().fence(device); }

}  // namespace kokkos_overlays
