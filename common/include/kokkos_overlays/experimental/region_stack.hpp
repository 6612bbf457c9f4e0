// The open regions of one thread.
//
// Real programs send pops that have no push, and forget pops for hours. A pop carries no name, so
// only a count can tell which push it belongs to.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "kokkos_overlays/experimental/relaxed.hpp"

namespace kokkos_overlays::experimental {

/// Counts the open regions, for an overlay that keeps nothing else about them.
class RegionDepth {
 public:
  std::uint64_t depth() const { return depth_; }
  /// Returns the new region's depth, from 1.
  std::uint64_t push() { return ++depth_; }
  /// Returns the depth of the region that ends, or 0 for a pop that has no push.
  std::uint64_t pop() { return KOKKOS_OVERLAY_LIKELY(depth_ > 0) ? depth_-- : 0; }
  void clear() { depth_ = 0; }

 private:
  std::uint64_t depth_ = 0;
};

/// Keeps an Entry for each of the outermost `limit` regions, and only counts deeper ones.
template <class Entry, std::size_t limit>
class RegionStack {
 public:
  /// The number of open regions, including those that have no entry.
  std::uint64_t depth() const { return count_.depth(); }
  /// The number of entries.
  std::size_t size() const { return std::min<std::uint64_t>(depth(), limit); }
  bool full() const { return depth() >= limit; }
  /// The entry at `level`, where 0 is the outermost.
  const Entry& operator[](std::size_t level) const { return entries_[level]; }

  /// The innermost region's entry. It is null if no region is open or that one has no entry.
  const Entry* top() const { return entry_at(depth()); }

  void push(const Entry& entry) {
    if (KOKKOS_OVERLAY_LIKELY(!full())) entries_[depth()] = entry;
    count_.push();
  }
  /// Returns what `top` did. The entry stays valid until the next push.
  const Entry* pop() { return entry_at(count_.pop()); }
  void clear() { count_.clear(); }

 private:
  const Entry* entry_at(std::uint64_t depth) const {
    return KOKKOS_OVERLAY_LIKELY(depth - 1 < limit) ? &entries_[depth - 1] : nullptr;
  }

  RegionDepth count_;
  std::array<Entry, limit> entries_{};
};

/// The warning for a full stack: "more than N regions are open, and <consequence>. A pop is
/// probably missing for one of: ...". Any region that was pushed lately may be the one, so
/// `suspects` lists such regions, the likeliest first. Repeated names are shown once.
std::string describe_missing_pop(std::size_t limit, const std::string& consequence,
                                 const std::vector<std::string>& suspects);

}  // namespace kokkos_overlays::experimental
