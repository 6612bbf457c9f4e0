#include "sampler/policy/schedule.hpp"

#include <algorithm>
#include <cmath>

namespace kokkos_overlays::sampler {

std::uint64_t scramble(std::uint64_t seed, std::uint64_t position) {
  // The output function of SplitMix64.
  std::uint64_t bits = seed + (position + 1) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

std::uint64_t next_nth(std::uint64_t launch, std::uint64_t rate) {
  return (launch / rate + 1) * rate;
}

std::uint64_t next_random(std::uint64_t launch, double period, std::uint64_t seed) {
  if (period <= 1) return launch + 1;
  const double uniform = static_cast<double>((scramble(seed, launch) >> 11U) + 1) * 0x1p-53;
  const double skipped = std::log(uniform) / std::log1p(-1 / period);
  return skipped < 0x1p62 ? launch + 1 + static_cast<std::uint64_t>(skipped) : never;
}

Block block_after(std::uint64_t launch, std::uint64_t length, std::uint64_t seed) {
  return {launch + length, length, launch + 1 + scramble(seed, launch) % length};
}

std::uint64_t thinning_length(std::uint64_t launch, std::uint64_t rate) {
  constexpr std::uint64_t all_timed = 32;
  const auto root = static_cast<std::uint64_t>(std::sqrt(static_cast<double>(launch) / 2));
  return launch < all_timed ? 1 : std::min({rate, root, 1 + launch / all_timed});
}

std::uint64_t aligned_length(std::uint64_t launch, double wanted) {
  constexpr std::uint64_t longest = 1U
                                    << 20U;  // Without the watch thread, picks check for flushes.
  std::uint64_t length = 1;
  while (static_cast<double>(length) < wanted && length < longest && 2 * length <= launch / 4 &&
         launch % (2 * length) == 0) {
    length *= 2;
  }
  return length;
}

}  // namespace kokkos_overlays::sampler
