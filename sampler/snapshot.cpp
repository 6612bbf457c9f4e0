#include "sampler/snapshot.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

#include "kokkos_overlays/experimental/locks.hpp"
#include "sampler/picker.hpp"

namespace kokkos_overlays::sampler {
namespace {

/// Below this, a launch and a fence (6 to 13 us on today's machines) are much of a sample.
constexpr double latency_bound_seconds = 20e-6;

/// One thread's part of a row.
struct Share {
  const Name* name;
  std::uint32_t path;
  const KernelSite* site;
  const Sites* owner;

  auto key() const { return std::tie(path, site->kind, site->backend, name->readable()); }
};

Snapshot::Entry merge(const Share* first, const Share* last, bool fenced) {
  Snapshot::Entry entry{};
  entry.name = first->name;
  entry.path = first->path;
  entry.kind = first->site->kind;
  entry.backend = first->site->backend;
  Samples samples;
  for (const Share* share = first; share != last; ++share) {
    const std::lock_guard lock(share->owner->mutex());
    samples.merge(share->site->samples);
    entry.unused_samples += share->site->unused_samples;
    entry.launches += share->site->launches;
  }
  entry.samples = samples.count();
  entry.fastest = samples.fastest();
  entry.slowest = samples.slowest();
  entry.estimate = samples.estimate(entry.launches);
  if (entry.is_biased()) entry.estimate.low = entry.estimate.high = std::nullopt;
  const double typical = samples.steady_count() > 0 ? samples.steady_mean() : samples.fastest();
  entry.latency_bound =
      fenced && !experimental::is_synchronous(entry.backend) && typical < latency_bound_seconds;
  return entry;
}

}  // namespace

/// Paths that were apart before their names were folded become one.
class Snapshot::PathMerger {
 public:
  explicit PathMerger(std::vector<ShownPath>& shown) : shown_(shown) {}

  std::uint32_t index_of(const Path& path) {
    if (path.parent == nullptr) return 0;
    if (path.id >= known_.size()) known_.resize(path.id + 1);
    if (known_[path.id] != 0) return known_[path.id];
    const ShownPath wanted{index_of(*path.parent), &path.name->shown()};
    const auto [place, added] = children_.emplace(std::pair(wanted.parent, wanted.name),
                                                  static_cast<std::uint32_t>(shown_.size()));
    if (added) shown_.push_back(wanted);
    return known_[path.id] = place->second;
  }

 private:
  std::vector<ShownPath>& shown_;
  std::vector<std::uint32_t> known_;
  std::map<std::pair<std::uint32_t, const Name*>, std::uint32_t> children_;
};

Snapshot::Snapshot(const Catalog& catalog, bool fenced) {
  const experimental::CriticalSection section;
  std::vector<Share> shares;
  {
    PathMerger paths(paths_);
    const auto names_held = catalog.lock();
    experimental::for_each_thread<Thread>([&](const Thread& thread) {
      const Sites& sites = thread.sites;
      const std::lock_guard sites_held(sites.mutex());
      for (const KernelSite& site : sites.kernels()) {
        if (site.launches == 0) continue;  // Its thread is between adding and counting.
        shares.push_back({&site.row_name->shown(), paths.index_of(*site.path), &site, &sites});
      }
    });
  }
  std::sort(shares.begin(), shares.end(),
            [](const Share& a, const Share& b) { return a.key() < b.key(); });
  entries_.reserve(shares.size());
  const Share* const end = shares.data() + shares.size();
  for (const Share* first = shares.data(); first != end;) {
    const Share* last = std::find_if(
        first + 1, end, [&](const Share& other) { return other.key() != first->key(); });
    entries_.push_back(merge(first, last, fenced));
    first = last;
  }
  std::sort(entries_.begin(), entries_.end(), [](const Entry& a, const Entry& b) {
    return std::tie(b.estimate.seconds, b.launches, a.name->text, a.path) <
           std::tie(a.estimate.seconds, a.launches, b.name->text, b.path);
  });
}

void Snapshot::describe(const Entry& entry, profile::Row& row) const {
  row.name = entry.name->readable();
  row.kind = experimental::kind_info(entry.kind).name;
  row.backend = experimental::backend_name(entry.backend);
  std::size_t depth = 0;
  for (std::uint32_t path = entry.path; path != 0; path = paths_[path].parent) ++depth;
  row.regions.resize(depth);
  for (std::uint32_t path = entry.path; path != 0; path = paths_[path].parent) {
    row.regions[--depth] = paths_[path].name->text;
  }
  row.launches = entry.launches;
  row.samples = entry.samples;
  row.unused_samples = entry.unused_samples;
  row.seconds = entry.estimate.seconds;
  row.seconds_low = entry.estimate.low;
  row.seconds_high = entry.estimate.high;
  row.fastest_seconds = entry.samples > 0 ? std::optional(entry.fastest) : std::nullopt;
  row.slowest_seconds = entry.samples > 0 ? std::optional(entry.slowest) : std::nullopt;
  row.partial = entry.estimate.partial;
  row.latency_bound = entry.latency_bound;
}

std::uint64_t Snapshot::launches() const {
  return std::accumulate(
      entries_.begin(), entries_.end(), std::uint64_t{0},
      [](std::uint64_t sum, const Entry& entry) { return sum + entry.launches; });
}

std::uint64_t Snapshot::samples() const {
  return std::accumulate(entries_.begin(), entries_.end(), std::uint64_t{0},
                         [](std::uint64_t sum, const Entry& entry) { return sum + entry.samples; });
}

}  // namespace kokkos_overlays::sampler
