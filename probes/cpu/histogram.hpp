// Counts samples by their context and address, in bounded memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <random>
#include <utility>

#include "probes/cpu/modules.hpp"

namespace kokkos_overlays::probes::cpu {

/// When it is full, rare addresses of a context are joined in pairs, and chance decides which of
/// the two keeps the sum. The total of a context thus stays exact, and each count is right on
/// average. Neighbours are mostly in one function, so a function's count hardly changes.
class Histogram {
 public:
  /// The first is any value that the caller likes.
  using Key = std::pair<const void*, Address>;
  using Counts = std::map<Key, std::uint64_t>;

  /// It holds more only if there are nearly as many contexts.
  explicit Histogram(std::size_t room = 16384) : room_(room) {}

  void add(const Key& key) {
    ++counts_[key];
    if (counts_.size() > room_) thin();
  }
  const Counts& counts() const { return counts_; }

 private:
  void thin();

  Counts counts_;
  std::size_t room_;
  std::minstd_rand random_;  // NOLINT(cert-msc32-c,cert-msc51-cpp): any sequence will do
};

}  // namespace kokkos_overlays::probes::cpu
