// Kernels and fences between their begin and their end.
//
// A thread keeps its newest open span in a slot of its own, so the usual begin and end take no
// lock. Older ones (nested, or left open by an exception) move to a shared, bounded table.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <cstring>

#include "kokkos_overlays/detail/link.hpp"
#include "kokkos_overlays/experimental/relaxed.hpp"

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
  Relaxed<const char*> name;      ///< Lives as long as the process; null where `copy` has the name.
  Relaxed<std::uint32_t> length;  ///< Of the copy.
  /// The start of the name. It is kept in atomic words, because another thread may read it at exit.
  std::array<Relaxed<std::uint64_t>, 10> copy;

  void copy_name(const char* text) {
    constexpr std::size_t word_size = sizeof(std::uint64_t);
    const std::size_t size = strnlen(text, sizeof copy);
    length = static_cast<std::uint32_t>(size);
    std::uint64_t word = 0;
    if (KOKKOS_OVERLAY_UNLIKELY(size < word_size)) {
      for (std::size_t i = 0; i < size; ++i) word |= std::uint64_t{std::uint8_t(text[i])} << 8 * i;
      copy[0] = word;
      return;
    }
    // The last word holds the last eight bytes, so that nothing is read past the name's end.
    const std::size_t last = (size - 1) / word_size;
    for (std::size_t i = 0; i < last; ++i) {
      std::memcpy(&word, text + i * word_size, word_size);
      copy[i] = word;
    }
    std::memcpy(&word, text + size - word_size, word_size);
    copy[last] = word;
  }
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
  bool holds(std::uint64_t wanted) const { return id.load(std::memory_order_relaxed) == wanted; }
  void clear() { id.store(id_vacant, std::memory_order_release); }
  bool vacate(std::uint64_t ended) {
    if (KOKKOS_OVERLAY_UNLIKELY(!holds(ended))) return false;
    clear();
    return true;
  }
};

}  // namespace kokkos_overlays::detail
