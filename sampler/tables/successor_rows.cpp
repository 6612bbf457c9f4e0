// The snapshot's table of successors: the threads' pairs of sites, as pairs of rows.
#include <array>
#include <map>
#include <unordered_map>

#include "kokkos_overlays/experimental/callbacks.hpp"
#include "sampler/tables/snapshot.hpp"

namespace kokkos_overlays::sampler {

void Snapshot::visit(const Visitor<profile::Successor>& visitor) const {
  // For each site of a pair, the first share of its row. A fence inside a copy has none.
  std::vector<std::unordered_map<std::uint32_t, const Share*>> row_of(pairs_.size());
  for (std::size_t thread = 0; thread < pairs_.size(); ++thread) {
    for (const Successors::Pair& pair : pairs_[thread]) {
      for (const std::uint32_t site : {pair.kernel, pair.barrier, pair.next})
        row_of[thread][site] = nullptr;
    }
  }
  index_.for_each_row([&](const Shares& shares) {
    for (const Share& share : shares) {
      const auto site = row_of[share.thread].find(share.site().index);
      if (site != row_of[share.thread].end()) site->second = shares.first;
    }
  });

  std::map<std::array<const Share*, 3>, Successors::Pair> sums;
  for (std::size_t thread = 0; thread < pairs_.size(); ++thread) {
    auto& rows = row_of[thread];
    for (const Successors::Pair& pair : pairs_[thread]) {
      const std::array key{rows[pair.kernel], rows[pair.barrier], rows[pair.next]};
      if (key[0] == nullptr || key[2] == nullptr || (key[1] == nullptr) != (pair.barrier == 0))
        continue;
      // A kernel within another does not follow it, and is not followed by what comes after it.
      const auto& spans = threads_[thread].spans;
      if (pair.barrier == 0 && spans[pair.kernel].site->nesting != spans[pair.next].site->nesting)
        continue;
      Successors::Pair& sum = sums[key];
      sum.count += pair.count;
      profile::merge::min(sum.least_gap, pair.least_gap);
    }
  }

  const auto describe_kernel = [&](const Share& share, std::string& name, std::string& kind,
                                   std::string& backend, profile::Path& regions) {
    const SpanTag tag = share.site().tag();
    name = share.name->readable;
    kind = experimental::kind_info(tag.kernel_kind()).name;
    backend = experimental::backend_name(tag.backend());
    regions = index_.names_of(share.path);
  };
  for (const auto& [key, sum] : sums) {
    // Start-up code has many pairs that occur once, and they would double the size of the file.
    if (sum.count < 2) continue;
    const auto [kernel, barrier, next] = key;
    profile::Successor row;
    describe_kernel(*kernel, row.name, row.kind, row.backend, row.regions);
    describe_kernel(*next, row.next_name, row.next_kind, row.next_backend, row.next_regions);
    if (barrier != nullptr) {
      row.between = info_of(barrier->site().kind()).name;
      row.between_name = barrier->name->text;
      row.between_regions = index_.names_of(barrier->path);
    }
    row.count = sum.count;
    row.least_gap_seconds = sum.least_gap;
    visitor(row);
  }
}

}  // namespace kokkos_overlays::sampler
