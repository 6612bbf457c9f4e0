// One event's way to the next libraries.
#pragma once

#include <cstddef>

#include "chainer/chain.hpp"

namespace kokkos_overlays::detail {

/// Calls `call_branch(index, function)` for each branch that exports `callback`, after a fence if
/// it wants one. What ends something goes out in reverse, so that the tools' own work nests.
template <class CallBranch>
void for_each_branch(callback_chainer& next, Callback callback, std::uint32_t device,
                     CallBranch&& call_branch) {
  constexpr CallbackSet ends =
      kernel_ends | set_of(Callback::finalize_library, Callback::end_fence,
                           Callback::pop_profile_region, Callback::stop_profile_section,
                           Callback::end_deep_copy, Callback::end_context);
  if ((route.exported & set_of(callback)) == 0) return;
  const std::vector<Branch>& branches = chain().branches;
  EventState& event = current_event(next);
  for (std::size_t step = 0; step < branches.size(); ++step) {
    const std::size_t index = (ends & set_of(callback)) != 0 ? branches.size() - 1 - step : step;
    const Branch& branch = branches[index];
    if ((branch.library.exported & set_of(callback)) == 0) continue;
    try {
      if (event.fence == FenceState::pending && (branch.fenced() & set_of(callback)) != 0) {
        fence_for_tool(callback, device);
      }
      const ReentryScope scope(event,
                               branch.overlay == nullptr ? &branch.library.callbacks : nullptr);
      call_branch(index, branch.library.callbacks[callback]);
    } catch (...) {
      absorb_exception(branch.library.path.c_str());
    }
  }
}

}  // namespace kokkos_overlays::detail
