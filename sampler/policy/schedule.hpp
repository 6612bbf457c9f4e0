// Which launches are picked. Launches are numbered from 1.
//
// The next pick is always drawn in advance, so a skipped launch only compares two counters, and a
// pick's chance is fixed before its time is known.
#pragma once

#include <cstdint>
#include <limits>

namespace kokkos_overlays::sampler {

inline constexpr std::uint64_t never = std::numeric_limits<std::uint64_t>::max();

/// Scrambles a number. Random draws are this of a seed and a position, and use no shared state, so
/// ranks that reach the same position draw alike.
std::uint64_t scramble(std::uint64_t seed, std::uint64_t position);

/// The first multiple of `rate` after `launch`.
std::uint64_t next_nth(std::uint64_t launch, std::uint64_t rate);

/// The first pick after `launch`, when each launch is picked with the chance 1 / `period`.
std::uint64_t next_random(std::uint64_t launch, double period, std::uint64_t seed);

/// A run of one kernel's launches, of which one, chosen at random, is picked. Unlike a fixed
/// stride it cannot fall in step with a loop; unlike a coin per launch it follows drifting times.
struct Block {
  std::uint64_t end = 1;  ///< Its last launch.
  std::uint64_t length = 1;
  std::uint64_t pick = 1;

  /// The launch after which the next block begins. A pick that was put off may have passed `end`.
  std::uint64_t left_at(std::uint64_t launch) const { return launch > end ? launch : end; }
};

Block block_after(std::uint64_t launch, std::uint64_t length, std::uint64_t seed);

/// Mode `per-kernel`: the length of the block after `launch`. It grows with the square root of the
/// launches so far, which keeps the weights within a run close to each other.
std::uint64_t thinning_length(std::uint64_t launch, std::uint64_t rate);

/// Mode `budget`: the length for a block after `launch` that should be about `wanted` long. Blocks
/// are powers of two that start at a multiple of their length, so ranks with like rates share
/// picks. None exceeds a quarter of the launches so far, so a poor plan is soon replaced.
std::uint64_t aligned_length(std::uint64_t launch, double wanted);

}  // namespace kokkos_overlays::sampler
