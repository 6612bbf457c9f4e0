// What one thread has open, as the program sees it. Only that thread touches it, with no lock.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kokkos_overlays/events.hpp"
#include "kokkos_overlays/experimental/callbacks.hpp"
#include "kokkos_overlays/experimental/region_stack.hpp"
#include "kokkos_overlays/experimental/threads.hpp"

namespace kokkos_overlays::guard {

enum class Kind : std::uint8_t { region, kernel, copy, fence };

/// The id of a kernel or fence, or our own number for a region or copy.
using Key = std::uint64_t;
/// For a span whose begin we dropped. The chainer never gives out this id.
inline constexpr Key dropped = experimental::no_id;
/// For a pop, or the end of a copy, on a thread that has none open.
inline constexpr Key unpaired = 0;

struct End {
  Kind kind;
  Key key;
};

/// So many regions may be open, and so many other spans.
inline constexpr std::size_t deepest = 256;

class Thread {
 public:
  bool is_home = false;  ///< It initialized Kokkos, and so is likely to stay until the end.
  experimental::CallbackSet watched = 0;  ///< Those after which we asked to be told of its end.

  void adopt() { *this = Thread(); }

  // The ends of regions and copies carry no id, so only these stacks tell which span an end is for.
  bool has_room_for_region() const { return !regions_.full(); }
  Key top_region() const {
    if (const Key* key = regions_.top()) return *key;
    return regions_.depth() > 0 ? dropped : unpaired;
  }

  void begin(const PushRegion&, Key key) { regions_.push(key); }
  /// Copies do not really nest, so the oldest of so many has lost its end.
  void begin(const BeginDeepCopy&, Key key) {
    if (copies_.size() == deepest) copies_.erase(copies_.begin());
    copies_.push_back(key);
  }

  End end(const PopRegion&) {
    const Key key = top_region();
    regions_.pop();
    return {Kind::region, key};
  }
  End end(const EndDeepCopy&) {
    if (copies_.empty()) return {Kind::copy, unpaired};
    const Key key = copies_.back();
    copies_.pop_back();
    return {Kind::copy, key};
  }
  static End end(const EndKernel& event) { return {Kind::kernel, event.id}; }
  static End end(const EndFence& event) { return {Kind::fence, event.id}; }

  // An event that does not reach the tool. An end is owed until this thread next holds the lock.
  void drop(const PushRegion& event) { begin(event, dropped); }
  void drop(const BeginDeepCopy& event) { begin(event, dropped); }
  static void drop(const BeginFence& event) {
    if (event.id != nullptr) *event.id = dropped;
  }
  void drop(const PopRegion& event) { owe(end(event)); }
  void drop(const EndDeepCopy& event) { owe(end(event)); }
  void drop(const EndKernel& event) { owe(end(event)); }
  void drop(const EndFence& event) { owe(end(event)); }
  template <class Event>
  static void drop(const Event&) {}

  std::vector<End> owed;

 private:
  void owe(End end) {
    if (end.key != dropped && owed.size() < 2 * deepest) owed.push_back(end);
  }

  experimental::RegionStack<Key, deepest> regions_;
  std::vector<Key> copies_;
};

}  // namespace kokkos_overlays::guard
