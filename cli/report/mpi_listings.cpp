// The listings that only a run with MPI has.
#include <algorithm>
#include <map>

#include "cli/report/listings.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {

Listing mpi_place_listing(const Run& run, const RowLimit& limit) {
  constexpr double least_share = 0.001;
  Listing listing{"MPI outside regions", {{"Time"}, {"Share", 2}, {"Calls", 1}}, {}};
  const std::vector<profile::MpiPlace>& places = run.merged.mpi_places;
  if (!run.merged.mpi_seconds || places.empty() ||
      (limit.most != 0 && run.share(places.front().seconds) < least_share)) {
    return listing;
  }
  const std::size_t shown = shown_of(places.size(), limit);
  for (std::size_t i = 0; i < shown; ++i) {
    const profile::MpiPlace& place = places[i];
    listing.lines.push_back({place.name + (place.source ? " at " + place.source->text() : ""),
                             {support::format_duration(place.seconds),
                              share_text(place.seconds, run), std::to_string(place.calls)}});
    // Two names of kernels would not fit on the line.
    listing.lines.push_back(
        {place.after.empty() ? "before the first kernel" : "after " + place.after, {}, 2});
    if (!place.before.empty()) listing.lines.push_back({"before " + place.before, {}, 2});
  }
  if (shown < places.size()) listing.lines.push_back({more_text(places.size() - shown, limit), {}});
  return listing;
}

Listing efficiency_listing(const Run& run, const RowLimit& limit) {
  Listing listing{
      "Efficiency", {{"Parallel"}, {"Load balance"}, {"Communication"}, {"Most work", 1}}, {}};
  if (!run.merged.efficiency) return listing;
  std::map<profile::Path, std::optional<std::uint64_t>> busiest;
  for (const profile::WorkSpread& work : run.merged.work_spreads)
    busiest[work.path] = work.slowest_rank;
  const auto add = [&](std::string name, const profile::Path& path, const profile::Efficiency& of) {
    const std::optional<std::uint64_t> rank = busiest[path];
    listing.lines.push_back(
        {std::move(name),
         {support::percent(of.parallel), support::percent(of.load_balance),
          support::percent(of.communication), rank ? "rank " + std::to_string(*rank) : "-"}});
  };
  add(run.root.name, {}, *run.merged.efficiency);

  std::vector<const profile::Region*> regions;
  for (const profile::Region& region : run.merged.regions) {
    if (region.efficiency) regions.push_back(&region);
  }
  const auto loss_of = [](const profile::Region* region) {
    return region->rank_max_seconds.value_or(0) * (1 - region->efficiency->parallel);
  };
  std::stable_sort(regions.begin(), regions.end(),
                   [&](const auto* a, const auto* b) { return loss_of(a) > loss_of(b); });
  const std::size_t shown = shown_of(regions.size(), limit);
  for (std::size_t i = 0; i < shown; ++i)
    add(support::join(regions[i]->path, "/"), regions[i]->path, *regions[i]->efficiency);
  if (shown < regions.size())
    listing.lines.push_back({more_text(regions.size() - shown, limit), {}});
  return listing;
}

}  // namespace kokkos_overlays::cli
