// The longest few of many rows, as lines of the summary's table.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "profile/span_kinds.hpp"
#include "profile/tally.hpp"

namespace kokkos_overlays::sampler {

class Ranking {
 public:
  Ranking(profile::SpanKind kind, std::size_t most_shown) : kind_(kind), most_shown_(most_shown) {}

  /// Consecutive rows of one name are summed. The first one's `remark` follows the name.
  void add(const std::string& name, const profile::Tally& tally, const std::string& remark = {});

  /// Appends the table, unless it has no row that took at least `least_seconds`. Shares are of
  /// `wall_seconds`.
  void print(std::vector<std::string>& lines, double wall_seconds, double least_seconds = 0);

  /// A sentence about the longest row, or nothing.
  std::string describe_first(double wall_seconds);

  // These are about the rows that `print` has shown.
  bool shows_partial() const;
  bool shows_latency_bound() const;

 private:
  struct Entry {
    std::string name;
    std::string remark;
    profile::Tally tally;
  };

  void rank_last();

  profile::SpanKind kind_;
  std::size_t most_shown_;
  std::size_t count_ = 0;
  std::vector<Entry> entries_;  ///< The longest come first, except for the one being summed.
};

}  // namespace kokkos_overlays::sampler
