// Keeps copies of names in a form that can be compared without a call.
//
// A call of strcmp is a third of a skipped launch, mostly because the callback has to save its
// registers around it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <deque>
#include <string_view>
#include <vector>

#if defined(__SSE2__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define KO_DETAIL_COMPARE_BLOCKS
#if defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#undef KO_DETAIL_COMPARE_BLOCKS
#endif
#endif
#endif

#ifdef KO_DETAIL_COMPARE_BLOCKS
#include <emmintrin.h>
#endif

namespace kokkos_overlays::experimental {

class NameStore {
 public:
  /// Returns a terminated copy, which stays valid until `clear`.
  std::string_view store(std::string_view name) {
    if (chunks_.empty() || used_ + name.size() + 1 + block > chunks_.back().size()) {
      chunks_.emplace_back(std::max(chunk_size, name.size() + 1 + 2 * block));
      used_ = block;
    }
    char* copy = chunks_.back().data() + used_;
    used_ += name.copy(copy, name.size()) + 1;
    return {copy, name.size()};
  }

  void clear() { chunks_.clear(); }

  /// Whether `name` equals `stored`, which must come from a NameStore.
  [[gnu::always_inline]] static bool equals(const char* stored, const char* name) {
#ifdef KO_DETAIL_COMPARE_BLOCKS
    // Like the C library, it reads `name` in aligned blocks, each of which holds at least one of
    // its bytes and so cannot fault. A stored name has a block of readable memory on either side.
    const auto address = reinterpret_cast<std::uintptr_t>(name);
    const auto offset = static_cast<unsigned>(address % block);
    const std::uintptr_t distance = reinterpret_cast<std::uintptr_t>(stored) - address;
    unsigned wanted = 0xffffU << offset & 0xffffU;
    for (std::uintptr_t theirs = address - offset;; theirs += block, wanted = 0xffffU) {
      const __m128i ours = _mm_loadu_si128(reinterpret_cast<const __m128i*>(theirs + distance));
      const __m128i same =
          _mm_cmpeq_epi8(ours, _mm_load_si128(reinterpret_cast<const __m128i*>(theirs)));
      // A byte of this is 0 where the names differ, or where ours ends.
      const unsigned stops = zero_bytes(_mm_min_epu8(ours, same)) & wanted;
      if (stops != 0) return (_mm_movemask_epi8(same) >> __builtin_ctz(stops) & 1) != 0;
    }
#else
    return std::strcmp(stored, name) == 0;
#endif
  }

 private:
  static constexpr std::size_t block = 16;
  static constexpr std::size_t chunk_size = 16384;

#ifdef KO_DETAIL_COMPARE_BLOCKS
  static unsigned zero_bytes(__m128i bytes) {
    return static_cast<unsigned>(_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_setzero_si128())));
  }
#endif

  std::deque<std::vector<char>> chunks_;
  std::size_t used_ = 0;  ///< Of the last chunk.
};

}  // namespace kokkos_overlays::experimental
