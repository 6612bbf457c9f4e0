// Merges one table of the schema over the parts of a run. A part is the profile of one rank, or a
// merged profile of several.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <vector>

#include "profile/json_text.hpp"
#include "profile/profile.hpp"
#include "profile/tally.hpp"

namespace kokkos_overlays::analysis {

/// The least and the most that a rank spent in one row.
class SpreadMerger {
 public:
  /// Adds a row of the current part. Returns whether it is the part's first.
  bool add(const std::optional<double>& seconds, const profile::RankSpread& spread) {
    profile::merge::sum(part_seconds_, seconds);
    part_spread_ = spread;
    return part_rows_++ == 0;
  }

  /// Ends a part that has added rows. It holds `ranks` ranks, of which `rank` is the lowest.
  void end_part(std::size_t ranks, std::uint64_t rank) {
    const std::optional<double> seconds = std::exchange(part_seconds_, std::nullopt);
    // The extremes of several merged rows may be on different ranks, so they cannot be summed.
    if (std::exchange(part_rows_, 0) > 1) part_spread_ = {};
    if (ranks == 1) part_spread_ = {seconds, seconds, rank};
    const auto& [min, max, slowest] = part_spread_;
    known_ = known_ && min && max && slowest;
    if (!known_) return;
    min_ = ranks_ == 0 ? *min : std::min(min_, *min);
    if (ranks_ == 0 || *max > max_ || (*max == max_ && *slowest < slowest_rank_)) {
      max_ = *max;
      slowest_rank_ = *slowest;
    }
    ranks_ += ranks;
  }

  /// A rank without the row has spent no time in it.
  profile::RankSpread result(std::size_t all_ranks) const {
    if (all_ranks < 2 || !known_) return {};
    return {ranks_ < all_ranks ? 0 : min_, max_, slowest_rank_};
  }

 private:
  std::size_t part_rows_ = 0;
  std::optional<double> part_seconds_;
  profile::RankSpread part_spread_;

  bool known_ = true;  ///< It is false once a rank has had the row without a time.
  std::size_t ranks_ = 0;
  double min_ = 0;
  double max_ = 0;
  std::uint64_t slowest_rank_ = 0;
};

template <class RowType>
class TableMerger {
 public:
  void add(const RowType& row) {
    if constexpr (std::is_base_of_v<profile::Timed, RowType> ||
                  std::is_same_v<profile::WorkSpread, RowType>) {
      add(row, row.seconds);
    } else {
      add(row, std::nullopt);
    }
  }

  /// `seconds` is the time that the row adds to its rank, for the spread.
  void add(const RowType& row, const std::optional<double>& seconds) {
    key_.clear();
    RowType::columns([&](const char*, auto member, profile::Need, auto rule) {
      if constexpr (std::is_same_v<decltype(rule), profile::merge::Key>) {
        profile::append_json(key_, row.*member);
      }
    });
    Entry& entry = entries_[key_];
    entry.sum.add(row);
    if constexpr (has_spread) {
      if (entry.spread.add(seconds, row)) in_part_.push_back(&entry);
    }
  }

  void end_part(std::size_t ranks, std::uint64_t rank) {
    for (Entry* entry : in_part_) entry->spread.end_part(ranks, rank);
    in_part_.clear();
  }

  /// The longest rows come first, and equally long ones are in the order of their keys.
  std::vector<RowType> rows(std::size_t all_ranks) const {
    std::vector<const typename Entries::value_type*> order;
    order.reserve(entries_.size());
    for (const auto& entry : entries_) order.push_back(&entry);
    std::sort(order.begin(), order.end(), [](const auto* a, const auto* b) {
      const auto left = a->second.size();
      const auto right = b->second.size();
      return std::tie(right, a->first) < std::tie(left, b->first);
    });
    std::vector<RowType> result;
    result.reserve(order.size());
    for (const auto* entry : order) {
      result.push_back(entry->second.sum.row());
      if constexpr (has_spread) {
        static_cast<profile::RankSpread&>(result.back()) = entry->second.spread.result(all_ranks);
      }
    }
    return result;
  }

 private:
  static constexpr bool has_spread = std::is_base_of_v<profile::RankSpread, RowType>;

  struct Entry {
    profile::RowSum<RowType> sum;
    SpreadMerger spread;

    auto size() const { return std::pair(sum.tally().seconds(), sum.tally().launches()); }
  };
  using Entries = std::unordered_map<std::string, Entry>;

  Entries entries_;
  std::vector<Entry*> in_part_;  ///< The entries to which the current part has added.
  std::string key_;              ///< It is a member so that its memory is reused.
};

}  // namespace kokkos_overlays::analysis
