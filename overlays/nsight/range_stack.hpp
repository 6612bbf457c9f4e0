// Which ranges are open on one thread. NVTX's pop names nothing and ends the calling thread's
// innermost range, so one stray end or pop would shift every later range.
//
// The rule: when a region or kernel ends, the ranges still open inside its range end with it.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "kokkos_overlays/experimental/region_stack.hpp"
#include "kokkos_overlays/experimental/relaxed.hpp"

namespace kokkos_overlays::nsight {

/// Only `mark_ended` may be called by another thread than the owner.
class RangeStack {
 public:
  /// Regions that a program forgets to pop must leave room for its kernels.
  static constexpr std::size_t deepest_region = 256;
  static constexpr std::size_t capacity = deepest_region + 64;

  std::size_t size() const { return size_; }
  bool full() const { return size_ == capacity; }
  void clear() {
    size_ = 0;
    regions_.clear();
  }

  /// False for a region that is too deep to get a range.
  bool push_region() {
    const std::uint64_t depth = regions_.push();
    if (size_ >= deepest_region) return false;
    push(depth, no_kernel);
    return true;
  }

  /// Where the innermost region's range is, if it has one.
  std::optional<std::size_t> end_region() {
    const std::uint64_t depth = regions_.pop();
    if (depth == 0) return std::nullopt;
    return find([&](const Range& range) { return range.region_depth == depth; });
  }

  /// The stack must not be full.
  void push_kernel(std::uint64_t id) { push(0, id); }

  std::optional<std::size_t> find_kernel(std::uint64_t id) const {
    if (id == no_kernel) return std::nullopt;
    return find([&](const Range& range) { return range.kernel.load(relaxed) == id; });
  }

  /// For a kernel that ended on another thread, which cannot pop this one's ranges.
  void mark_ended(std::uint64_t id) {
    const std::optional<std::size_t> place = find_kernel(id);
    if (place) ranges_[*place].kernel.compare_exchange_strong(id, no_kernel);
  }

  bool innermost_has_ended() const {
    if (size_ == 0) return false;
    const Range& range = ranges_[size_ - 1];
    return range.region_depth == 0 && range.kernel.load(relaxed) == no_kernel;
  }

  /// Removes the innermost range. Returns the id of its kernel, unless that was marked as ended.
  std::optional<std::uint64_t> pop() {
    size_ = size_ - 1;
    const std::uint64_t id = ranges_[size_].kernel.load(relaxed);
    return id != no_kernel ? std::optional(id) : std::nullopt;
  }

 private:
  static constexpr std::uint64_t no_kernel = 0;  // The chainer never gives out this id.
  static constexpr std::memory_order relaxed = std::memory_order_relaxed;

  struct Range {
    std::uint64_t region_depth = 0;  ///< From 1; 0 for a kernel.
    std::atomic<std::uint64_t> kernel{no_kernel};
  };

  void push(std::uint64_t region_depth, std::uint64_t kernel) {
    ranges_[size_].region_depth = region_depth;
    ranges_[size_].kernel.store(kernel, relaxed);
    size_ = size_ + 1;
  }

  template <class Matches>
  std::optional<std::size_t> find(Matches matches) const {
    for (std::size_t place = size_; place-- > 0;) {
      if (matches(ranges_[place])) return place;
    }
    return std::nullopt;
  }

  std::array<Range, capacity> ranges_;
  experimental::Relaxed<std::size_t> size_;
  experimental::RegionDepth regions_;  ///< Pushed and not popped, with or without a range.
};

}  // namespace kokkos_overlays::nsight
