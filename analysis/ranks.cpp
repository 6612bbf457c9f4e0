#include "analysis/ranks.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace kokkos_overlays::analysis {
namespace {

struct Range {
  std::uint64_t first;
  std::uint64_t last;
};

std::string describe(const std::vector<Range>& ranges) {
  constexpr std::size_t most = 20;
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < std::min(most, ranges.size()); ++i) {
    const auto [first, last] = ranges[i];
    parts.push_back(std::to_string(first) + (last > first ? "-" + std::to_string(last) : ""));
  }
  return support::join(parts, ", ") + (ranges.size() > most ? " and more" : "");
}

}  // namespace

std::vector<std::uint64_t> ranks_of(const profile::Header& header) {
  return header.merged_ranks.value_or(std::vector{header.rank});
}

double summed_wall_seconds(const profile::Header& header) {
  // A merged profile of release 0.1 holds only the longest wall time.
  const std::size_t ranks = header.merged_ranks ? header.merged_ranks->size() : 1;
  return header.summed_wall_seconds.value_or(header.wall_seconds * static_cast<double>(ranks));
}

std::optional<profile::Breakdown> summed_breakdown(const profile::Header& header) {
  return header.summed_breakdown ? header.summed_breakdown : header.breakdown;
}

std::string describe_ranks(const std::vector<std::uint64_t>& ranks) {
  std::vector<Range> ranges;
  for (const std::uint64_t rank : ranks) {
    if (ranges.empty() || ranges.back().last + 1 != rank) ranges.push_back({rank, rank});
    ranges.back().last = rank;
  }
  return describe(ranges);
}

std::string describe_missing_ranks(const profile::Header& header) {
  std::vector<Range> gaps;
  std::uint64_t next = 0;
  for (const std::uint64_t rank : ranks_of(header)) {
    if (rank > next) gaps.push_back({next, rank - 1});
    next = rank + 1;
  }
  if (header.ranks > next) gaps.push_back({next, *header.ranks - 1});
  return describe(gaps);
}

}  // namespace kokkos_overlays::analysis
