// A hash table of addresses, in one array.
//
// A std::unordered_map would put a node between each two of the program's allocations, which slows
// its malloc, and would miss the cache several times for each of them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "sampler/tables/page_allocator.hpp"

namespace kokkos_overlays::sampler {

template <class Value>
class AddressMap {
 public:
  /// Returns the value that it replaces.
  std::optional<Value> put(const void* address, Value value) {
    if (8 * (size_ + 1) > 5 * slots_.size()) grow();
    Slot& slot = slots_[place_of(key_of(address))];
    const Slot old = std::exchange(slot, {key_of(address), value});
    if (old.key != 0) return old.value;
    ++size_;
    return std::nullopt;
  }

  /// Removes the address, and returns its value.
  std::optional<Value> take(const void* address) {
    if (size_ == 0) return std::nullopt;
    std::size_t gap = place_of(key_of(address));
    if (slots_[gap].key == 0) return std::nullopt;
    const Value value = slots_[gap].value;
    // An entry that had to pass the gap moves into it.
    for (std::size_t i = wrap(gap + 1); slots_[i].key != 0; i = wrap(i + 1)) {
      if (wrap(i - home_of(slots_[i].key)) >= wrap(i - gap))
        slots_[std::exchange(gap, i)] = slots_[i];
    }
    slots_[gap].key = 0;
    --size_;
    return value;
  }

 private:
  struct Slot {
    std::uintptr_t key;  ///< It is 0 in a free slot.
    Value value;
  };

  static std::uintptr_t key_of(const void* address) {
    return ~reinterpret_cast<std::uintptr_t>(address);
  }

  std::size_t wrap(std::size_t place) const { return place & (slots_.size() - 1); }

  /// Allocations within 4 kB get neighbouring slots. Kokkos puts them at least 128 bytes apart.
  std::size_t home_of(std::uintptr_t key) const {
    constexpr std::uint64_t within_page = 0xf80;
    const std::uint64_t mixed = (key & ~within_page) * 0x9e3779b97f4a7c15U;
    return wrap((mixed >> 40U) + ((key & within_page) >> 7U));
  }

  /// The key's slot, or the free one where it belongs.
  std::size_t place_of(std::uintptr_t key) const {
    std::size_t place = home_of(key);
    while (slots_[place].key != 0 && slots_[place].key != key) place = wrap(place + 1);
    return place;
  }

  void grow() {
    PageVector<Slot> old(std::max<std::size_t>(256, 2 * slots_.size()));
    old.swap(slots_);
    for (const Slot& slot : old) {
      if (slot.key != 0) slots_[place_of(slot.key)] = slot;
    }
  }

  PageVector<Slot> slots_;
  std::size_t size_ = 0;
};

}  // namespace kokkos_overlays::sampler
