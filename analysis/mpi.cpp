#include "analysis/mpi.hpp"

#include <algorithm>

#include "analysis/ranks.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::analysis {
namespace {

using support::MpiKind;

std::optional<profile::Efficiency> efficiency_of(const profile::WorkSpread& work,
                                                 std::optional<double> longest, double ranks) {
  if (!(work.rank_max_seconds > 0.0 && longest > 0.0)) return std::nullopt;
  const double balance = std::min(1.0, work.seconds / ranks / *work.rank_max_seconds);
  const double communication = std::min(1.0, *work.rank_max_seconds / *longest);
  return profile::Efficiency{balance * communication, balance, communication};
}

/// The fastest call of a size on any rank is taken to have waited for nobody.
std::optional<double> waiting_in(const profile::MpiCall& call) {
  if (call.is(MpiKind::poll)) return call.seconds;
  if (call.is(MpiKind::file) || call.is(MpiKind::setup) || !call.seconds) return std::nullopt;
  double transfer = 0;
  for (const profile::SizeClass& size : call.sizes)
    transfer += static_cast<double>(size.calls) * size.fastest_seconds;
  return std::max(0.0, *call.seconds - transfer);
}

/// The place that has most of the time of a call outside any region, or null.
const profile::MpiPlace* main_place_of(const profile::MpiCall& call,
                                       const profile::Profile& profile) {
  for (const profile::MpiPlace& place : profile.mpi_places) {
    if (call.regions.empty() && place.name == call.name && 2 * place.seconds > call.seconds)
      return &place;
  }
  return nullptr;
}

}  // namespace

std::map<profile::Path, double> own_code_of(const profile::Profile& profile) {
  std::map<profile::Path, double> own;
  double in_regions = 0;
  for (const profile::Region& row : profile.regions) {
    own[row.path] += std::max(0.0, row.host_seconds.value_or(0) - row.mpi_seconds.value_or(0));
    in_regions += row.mpi_seconds.value_or(0);
  }
  const double outer = profile.outer_mpi_seconds.value_or(
      std::max(0.0, profile.mpi_seconds.value_or(0) - in_regions));
  own[{}] = std::max(0.0, profile.host_seconds.value_or(0) - outer);
  return own;
}

std::map<profile::Path, double> mpi_within(const profile::Profile& profile) {
  std::map<profile::Path, double> sums{{{}, profile.mpi_seconds.value_or(0)}};
  for (const profile::Region& row : profile.regions) {
    if (row.mpi_seconds.value_or(0) == 0) continue;
    for (profile::Path path = row.path; !path.empty(); path.pop_back())
      sums[path] += *row.mpi_seconds;
  }
  return sums;
}

std::vector<profile::WorkSpread> work_of(const profile::Profile& rank) {
  std::map<profile::Path, double> times{{{}, rank.wall_seconds}};
  for (const profile::Region& row : rank.regions) times[row.path] += row.seconds.value_or(0);
  for (const auto& [path, seconds] : mpi_within(rank)) times[path] -= seconds;
  std::vector<profile::WorkSpread> work;
  work.reserve(times.size());
  for (const auto& [path, seconds] : times) work.push_back({{}, path, std::max(0.0, seconds)});
  return work;
}

std::optional<std::vector<double>> work_by_rank(const profile::Profile& merged) {
  std::vector<double> work;
  for (const profile::RankProcess& rank : merged.processes) {
    if (rank.mpi_seconds) work.push_back(std::max(0.0, rank.wall_seconds - *rank.mpi_seconds));
  }
  return work.size() == ranks_of(merged).size() ? std::optional(work) : std::nullopt;
}

void add_mpi_metrics(profile::Profile& merged) {
  if (!merged.mpi_seconds) merged.work_spreads.clear();
  std::map<profile::Path, profile::WorkSpread> work;
  for (const profile::WorkSpread& row : merged.work_spreads) work[row.path] = row;
  const auto ranks = static_cast<double>(ranks_of(merged).size());
  merged.efficiency = efficiency_of(work[{}], merged.wall_seconds, ranks);
  for (profile::Region& row : merged.regions) {
    if (!merged.mpi_seconds) row.mpi_seconds.reset();
    const auto found = work.find(row.path);
    row.efficiency = found != work.end() ? efficiency_of(found->second, row.rank_max_seconds, ranks)
                                         : std::nullopt;
  }
  for (profile::MpiCall& call : merged.mpi) call.waiting_seconds = waiting_in(call);
}

std::optional<profile::Source> source_of(const profile::MpiCall& call,
                                         const profile::Profile& profile) {
  const profile::MpiPlace* place = main_place_of(call, profile);
  return place != nullptr && place->source ? place->source : call.source;
}

std::string describe_call(const profile::MpiCall& call, const profile::Profile& profile) {
  std::string text = support::shorten(call.name);
  if (const auto source = source_of(call, profile)) text += " at " + source->text();
  if (!call.regions.empty()) return text + " in " + support::quote_name(call.regions.back());
  const profile::MpiPlace* place = main_place_of(call, profile);
  if (place == nullptr || place->after.empty()) return text;
  return text + ", mostly after the kernel " + support::quote_name(place->after);
}

}  // namespace kokkos_overlays::analysis
