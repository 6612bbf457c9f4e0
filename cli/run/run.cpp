#include "cli/run/run.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace kokkos_overlays::cli {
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

void visit_rows(const Node& region, std::vector<std::string>& path, const RowVisitor& visit) {
  for (const Node& child : region.children) {
    if (child.is_kernel) {
      visit(child, path);
    } else {
      path.push_back(child.name);
      visit_rows(child, path, visit);
      path.pop_back();
    }
  }
}

}  // namespace

std::optional<double> Run::share(const Node& node) const {
  const double total = root.tally.seconds().value_or(0);
  const std::optional<double> seconds = node.tally.seconds();
  return seconds && total > 0 ? std::optional(*seconds / total) : std::nullopt;
}

std::string Run::missing_ranks() const {
  std::vector<Range> gaps;
  std::uint64_t next = 0;
  for (const auto& [rank, seconds] : rank_seconds) {
    if (rank > next) gaps.push_back({next, rank - 1});
    next = rank + 1;
  }
  if (header.ranks > next) gaps.push_back({next, *header.ranks - 1});
  return describe(gaps);
}

std::string describe_ranks(const std::vector<std::uint64_t>& ranks) {
  std::vector<Range> ranges;
  for (const std::uint64_t rank : ranks) {
    if (ranges.empty() || ranges.back().last + 1 != rank) ranges.push_back({rank, rank});
    ranges.back().last = rank;
  }
  return describe(ranges);
}

void for_each_row(const Run& run, const RowVisitor& visit) {
  std::vector<std::string> path;
  visit_rows(run.root, path, visit);
}

}  // namespace kokkos_overlays::cli
