// callback_chainer: plays Kokkos's part toward the next library. docs/architecture.md has its
// rules. Each thread's state derives from it, so its templates are defined in chainer.hpp.
#pragma once

#include <cstdint>

namespace kokkos_overlays {

/// The rest of the list. It belongs to the calling thread: use it during the call, do not keep it.
class callback_chainer {
 public:
  /// Forwards `event`, after a fence if a tool that requires global fencing is about to get it.
  template <class Event>
  void operator()(const Event& event);

  /// Forwards `event`, and no later overlay fences it on a tool's behalf.
  template <class Event>
  void unfenced(const Event& event);

  /// Fences, unless the current event has been. False where that is not possible: while a host
  /// kernel is open, or behind an overlay that does not hand on Kokkos's fence action.
  bool fence(std::uint32_t device = 0);

  callback_chainer(const callback_chainer&) = delete;
  callback_chainer& operator=(const callback_chainer&) = delete;

 protected:
  callback_chainer() = default;
  ~callback_chainer() = default;
};

}  // namespace kokkos_overlays
