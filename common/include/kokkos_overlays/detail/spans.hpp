// Kernels and fences between their begin and their end.
//
// A thread keeps its newest open span in a slot of its own, so the usual begin and end take no
// lock. Older ones (nested, or left open by an exception) move to a shared, bounded table.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "kokkos_overlays/detail/events.hpp"
#include "kokkos_overlays/detail/relaxed.hpp"

namespace kokkos_overlays::detail {

// The ids that we give Kokkos: from the top, the thread's number, its serial number, two flags.
inline constexpr std::uint64_t id_forwarded = 1;
inline constexpr std::uint64_t id_on_host = 2;
inline constexpr std::uint64_t id_step = 4;
inline constexpr unsigned id_thread_shift = 46;
/// An empty slot. Not 0, which is the likeliest id of an end that has no begin.
inline constexpr std::uint64_t id_vacant = 0x5a5a5a58;

inline constexpr std::size_t max_branches = 16;

/// A kernel that the program is running, whether or not we forwarded it.
struct Running {
  Relaxed<std::uint32_t> device;
  Relaxed<const char*> name;  ///< Lives as long as the process; null where `copy` has the name.
  std::array<Relaxed<std::uint64_t>, 10> copy;
};

/// A kernel or fence whose begin went to the next libraries.
struct Delivered {
  Callback end;
  std::uint32_t device;
  std::array<std::uint64_t, max_branches> ids;  ///< What each of them wrote.
};

template <class Payload>
struct SpanSlot {
  std::atomic<std::uint64_t> id{id_vacant};
  Payload payload{};

  bool occupied() const { return id.load(std::memory_order_acquire) != id_vacant; }
  void occupy(std::uint64_t new_id) { id.store(new_id, std::memory_order_release); }
  bool vacate(std::uint64_t ended) {
    if (KO_DETAIL_UNLIKELY(id.load(std::memory_order_relaxed) != ended)) return false;
    id.store(id_vacant, std::memory_order_release);
    return true;
  }
};

}  // namespace kokkos_overlays::detail
