// Gives a thread its state at its first event. This is apart from the registry because it needs the
// overlay's type, which code that only takes locks does not.
#include <cerrno>

#include "chainer/thread_registry.hpp"
#include "kokkos_overlays/detail/plugin.hpp"

namespace kokkos_overlays::detail {

ThreadState& find_or_adopt_thread() {
  if (ThreadState* known = find_thread()) return *known;
  const KeepErrno keep(&errno);
  ThreadState* state = claim_free_state();
  if (state == nullptr) {
    state = plugin.create_thread();
    add_state(*state);
  }
  state->event = {};
  state->errno_location = &errno;
  state->critical_sections = 0;
  plugin.adopt_thread(*state);
  bind_state(*state);
  return *state;
}

}  // namespace kokkos_overlays::detail
