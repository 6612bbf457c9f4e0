#include "cli/report/formats.hpp"
#include "profile/writer.hpp"

namespace kokkos_overlays::cli {
namespace {

profile::Profile header_of(const Run& run) {
  profile::Profile header = run.header;
  if (run.rank_seconds.size() == 1) return header;
  header.merged_ranks.emplace();
  header.rank_seconds.emplace();
  for (const auto& [rank, seconds] : run.rank_seconds) {
    header.merged_ranks->push_back(rank);
    header.rank_seconds->push_back(seconds);
  }
  return header;
}

profile::Row row_of(const Node& kernel, const std::vector<std::string>& regions) {
  profile::Row row;
  kernel.tally.store(row);
  row.name = kernel.name;
  row.kind = kernel.kind;
  row.backend = kernel.backend;
  row.regions = regions;
  if (kernel.spread) {
    row.rank_min_seconds = kernel.spread->min;
    row.rank_max_seconds = kernel.spread->max;
    row.slowest_rank = kernel.spread->slowest_rank;
  }
  return row;
}

}  // namespace

std::string as_profile(const Run& run) {
  std::string text;
  profile::Writer writer(header_of(run), [&](std::string_view part) { text += part; });
  for_each_row(run, [&](const Node& kernel, const std::vector<std::string>& regions) {
    writer.add(row_of(kernel, regions));
  });
  writer.finish();
  return text;
}

}  // namespace kokkos_overlays::cli
