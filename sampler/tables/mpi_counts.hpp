// What is recorded of MPI calls beyond their sites' counts and times. One thread writes it without
// a lock, and any may read it.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <unordered_map>
#include <vector>

#include "kokkos_overlays/experimental/relaxed.hpp"
#include "profile/mpi.hpp"

namespace kokkos_overlays::sampler {

/// The calls of one site that came after one kernel.
struct MpiPlace {
  experimental::Relaxed<std::uint64_t> calls;
  experimental::Relaxed<double> seconds;  ///< It stays 0 for a poll.
};

/// It belongs to one site.
class MpiCounts {
 public:
  void add(std::optional<std::uint64_t> bytes, double seconds) {
    bytes_ = bytes_ + bytes.value_or(0);
    SizeClass& size = sizes_[bytes ? class_of(*bytes) : unknown];
    size.fastest = std::min<float>(size.fastest, static_cast<float>(seconds));
    size.calls = size.calls + 1;
  }

  /// Sets the row's bytes and sizes.
  void store(profile::MpiCall& row) const;

  /// By the index of the kernel's site. Only the list needs the tree's mutex.
  std::unordered_map<std::uint32_t, MpiPlace> places;
  /// The place of the last call, which the next often has too.
  std::uint32_t last_kernel = UINT32_MAX;
  MpiPlace* last_place = nullptr;

 private:
  // The classes are: unknown, no bytes, and then up to 1, 2, 4... bytes.
  static constexpr std::size_t unknown = 0;
  static constexpr std::size_t one_byte = 2;
  static constexpr std::size_t classes = one_byte + 48;

  static std::size_t class_of(std::uint64_t bytes) {
    if (bytes <= 1) return one_byte - 1 + bytes;
    return std::min(classes - 1, one_byte + 64 - __builtin_clzll(bytes - 1));
  }

  struct SizeClass {
    experimental::Relaxed<std::uint64_t> calls;
    experimental::Relaxed<float> fastest{std::numeric_limits<float>::max()};
  };

  experimental::Relaxed<std::uint64_t> bytes_;
  std::array<SizeClass, classes> sizes_;
};

}  // namespace kokkos_overlays::sampler
