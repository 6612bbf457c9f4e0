// Counts which kernel follows which on one thread, and which fence, copy or MPI call stood between
// them.
//
// Only that thread changes the table. Another may read it, and takes a lock that the owner needs
// only to move the entries.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <mutex>
#include <optional>
#include <vector>

#include "kokkos_overlays/experimental/relaxed.hpp"
#include "kokkos_overlays/experimental/site_cache.hpp"
#include "profile/span_kinds.hpp"

namespace kokkos_overlays::sampler {

/// Sites are given by their index in the thread's tree. Index 0, the root, stands for none.
class Successors {
 public:
  /// When one more pair comes, the less frequent half is forgotten.
  static constexpr std::size_t most_pairs = 4096;

  struct Pair {
    std::uint32_t kernel = 0;
    std::uint32_t barrier = 0;
    std::uint32_t next = 0;
    std::uint64_t count = 0;
    std::optional<double> least_gap;
  };

  /// Counts a launch if its pair is the one that last came with this `history` of the thread's
  /// SiteCache, and its gap is not being timed.
  [[gnu::always_inline]] bool try_count(std::uint32_t kernel, std::uint32_t history) {
    Entry& entry = entries_[guesses_[history]];
    if (KOKKOS_OVERLAY_UNLIKELY(entry.state != state_ || entry.next != kernel)) return false;
    entry.count = entry.count + 1;
    state_ = std::uint64_t{kernel} << kernel_shift;
    return true;
  }
  void count(std::uint32_t kernel, std::uint32_t history);

  [[gnu::always_inline]] void note_barrier(profile::Barrier kind, std::uint32_t site) {
    const auto rank = static_cast<std::uint32_t>(kind);
    std::uint64_t state = state_;
    // A fence on the host does not wait, so a gap goes on through it.
    if (kind != profile::Barrier::idle) state &= ~timing_gap;
    if (rank > static_cast<std::uint32_t>(state) >> rank_shift)
      state = (state & ~barrier_bits) | rank << rank_shift | site << 1U;
    state_ = state;
  }

  /// A gap is the host's time from the end of a kernel, fence or copy to the next launch. Asked at
  /// the end of a timed call, this says whether to time the gap that follows.
  static bool wants_gap(std::uint64_t call);
  void begin_gap(double now);
  bool is_timing_gap() const { return (state_ & timing_gap) != 0; }
  /// `count` follows.
  void end_gap(double now) { gap_ = static_cast<float>(std::max(0.0, now - gap_start_)); }

  /// The next launch follows no kernel.
  void restart() { state_ = 0; }

  // Any thread may call these.
  std::vector<Pair> pairs() const;
  std::uint32_t last_kernel() const { return static_cast<std::uint32_t>(state_ >> kernel_shift); }

 private:
  // A state is, from the top: the last kernel, the kind and the site of the barrier since then, and
  // whether the gap is being timed. No entry has that flag, so it ends the fast path at no cost.
  static constexpr unsigned kernel_shift = 32;
  static constexpr unsigned rank_shift = 30;
  static_assert(static_cast<unsigned>(profile::Barrier::transfer) < 1U << (32 - rank_shift));
  static constexpr std::uint64_t barrier_bits = 0xfffffffe;
  static constexpr std::uint64_t timing_gap = 1;
  static constexpr float no_gap = std::numeric_limits<float>::infinity();
  static constexpr std::size_t fewest_entries = 64;

  struct Entry {
    experimental::Relaxed<std::uint64_t> state;
    experimental::Relaxed<std::uint64_t> count;  ///< It is 0 in a free entry.
    experimental::Relaxed<std::uint32_t> next;
    experimental::Relaxed<float> least_gap{no_gap};
  };

  /// The pair's entry, or the free one where it belongs.
  Entry& entry_for(std::uint64_t state, std::uint32_t next);
  void make_room();

  experimental::Relaxed<std::uint64_t> state_;
  std::vector<Entry> entries_ = std::vector<Entry>(fewest_entries);
  /// Indices of `entries_`, which never shrinks. An outdated one is only a wrong guess.
  std::array<std::uint16_t, experimental::SiteCache::guess_count> guesses_{};
  static_assert(2 * most_pairs <= UINT16_MAX);
  std::size_t size_ = 0;
  double gap_start_ = 0;
  float gap_ = no_gap;
  mutable std::mutex mutex_;
};

}  // namespace kokkos_overlays::sampler
