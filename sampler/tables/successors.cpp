#include "sampler/tables/successors.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "kokkos_overlays/experimental/locks.hpp"
#include "sampler/policy/schedule.hpp"

namespace kokkos_overlays::sampler {

Successors::Entry& Successors::entry_for(std::uint64_t state, std::uint32_t next) {
  for (std::size_t i = (state + next) * 0x9e3779b97f4a7c15U >> 48U;; ++i) {
    Entry& entry = entries_[i & (entries_.size() - 1)];
    if (entry.count == 0 || (entry.state == state && entry.next == next)) return entry;
  }
}

void Successors::count(std::uint32_t kernel, std::uint32_t history) {
  const std::uint64_t state = state_ & ~timing_gap;
  Entry* entry = &entry_for(state, kernel);
  if (entry->count == 0) {
    if (2 * size_ == entries_.size()) {
      make_room();
      entry = &entry_for(state, kernel);
    }
    entry->state = state;
    entry->next = kernel;
    ++size_;
  }
  guesses_[history] = static_cast<std::uint16_t>(entry - entries_.data());
  entry->count = entry->count + 1;
  entry->least_gap = std::min<float>(entry->least_gap, std::exchange(gap_, no_gap));
  state_ = std::uint64_t{kernel} << kernel_shift;
}

void Successors::make_room() {
  std::vector<Entry> kept;
  kept.reserve(size_);
  std::copy_if(entries_.begin(), entries_.end(), std::back_inserter(kept),
               [](const Entry& entry) { return entry.count > 0; });
  if (size_ == most_pairs) {
    std::nth_element(kept.begin(), kept.begin() + most_pairs / 2, kept.end(),
                     [](const Entry& a, const Entry& b) { return a.count > b.count; });
    kept.resize(most_pairs / 2);
  }
  const experimental::Lock lock(mutex_);
  entries_.assign(4 * kept.size(), Entry());
  size_ = kept.size();
  for (const Entry& entry : kept) entry_for(entry.state, entry.next) = entry;
}

/// A gap costs two more clock readings, so after the first calls only one timed call in 8 has one.
/// The choice is random, because a kernel's successors often take turns.
bool Successors::wants_gap(std::uint64_t call) { return call <= 16 || scramble(call, 0) % 8 == 0; }

void Successors::begin_gap(double now) {
  gap_start_ = now;
  state_ = state_ | timing_gap;
}

std::vector<Successors::Pair> Successors::pairs() const {
  const experimental::Lock lock(mutex_);
  std::vector<Pair> pairs;
  for (const Entry& entry : entries_) {
    const std::uint64_t state = entry.state;
    const Pair pair{static_cast<std::uint32_t>(state >> kernel_shift),
                    static_cast<std::uint32_t>(state % (1U << rank_shift) >> 1U), entry.next,
                    entry.count, std::nullopt};
    // This also leaves out an entry that its thread is still filling in.
    if (pair.kernel == 0 || pair.next == 0 || pair.count == 0) continue;
    pairs.push_back(pair);
    if (const float gap = entry.least_gap; gap != no_gap) pairs.back().least_gap = gap;
  }
  return pairs;
}

}  // namespace kokkos_overlays::sampler
