#include "sampler/tables/history_rows.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "profile/history.hpp"

namespace kokkos_overlays::sampler {
namespace {

using Key = History::Key;
using Times = History::Times;
using Sums = std::map<Key, Times>;

struct Quota {
  std::size_t kernels;
  std::size_t regions;
};
constexpr Quota of_window{5, 3};
constexpr Quota of_run{8, 4};

/// A kernel is shown summed over its regions.
Key shown(Key key) {
  if (key.is_kernel()) key.path = root_path;
  return key;
}

void add_entries(const History::Window& window, Sums& sums) {
  for (const History::Entry& entry : window.entries) sums[shown(entry.key)] += entry.times();
}

/// The keys, with the longest first.
std::vector<Key> in_order(const Sums& sums) {
  std::vector<Key> keys;
  keys.reserve(sums.size());
  for (const auto& sum : sums) keys.push_back(sum.first);
  const auto place = [&](const Key& key) {
    const Times& times = sums.at(key);
    return key.is_kernel()
               ? std::tuple(-times.seconds() - times.unsampled, key.name->readable, key.backend)
               : std::tuple(-times.own, std::string_view(), key.path);
  };
  std::sort(keys.begin(), keys.end(),
            [&](const Key& a, const Key& b) { return place(a) < place(b); });
  return keys;
}

std::set<Key> longest(const std::vector<Key>& keys, Quota quota) {
  std::set<Key> chosen;
  for (const Key& key : keys) {
    std::size_t& room = key.is_kernel() ? quota.kernels : quota.regions;
    if (room == 0) continue;
    --room;
    chosen.insert(key);
  }
  return chosen;
}

/// Five digits are more than an estimate has, and halve the size of the history in the file.
double rounded(double seconds) {
  if (seconds < 1e-15) return 0;
  const double scale = std::pow(10, std::max(0.0, 4 - std::floor(std::log10(seconds))));
  return std::round(seconds * scale) / scale;
}

/// Calls without a sample count at their usual time if that is negligible, and are otherwise left
/// out.
void store(const Times& times, bool left_out, profile::WindowSpan& row) {
  const bool whole = !times.never_sampled &&
                     times.unsampled <= profile::Tally::tolerated_without_bounds * times.seconds();
  profile::Tally tally = times.tally;
  if (whole) tally += profile::Tally(profile::WindowSpan{{0, times.unsampled, {}, {}}, 0, {}});
  tally.store(row);
  const bool is_unknown = !whole && row.samples == 0 && times.seconds() == 0;
  row.partial = left_out || (!whole && !is_unknown);
  if (is_unknown) row.seconds.reset();
  if (is_unknown || row.partial) row.seconds_low = row.seconds_high = std::nullopt;
  if (row.seconds && times.whole_calls > 0) {
    row.mean_seconds = times.whole_seconds / times.whole_calls;
  }
  for (auto* time : {&row.seconds, &row.seconds_low, &row.seconds_high, &row.mean_seconds}) {
    if (*time) *time = rounded(**time);
  }
}

/// The usage within a window, from that up to its end and up to its start.
profile::WindowUsage usage_since(profile::WindowUsage usage, const profile::WindowUsage& earlier) {
  for (const auto time :
       {&profile::WindowUsage::cpu_seconds, &profile::WindowUsage::run_queue_seconds}) {
    if (usage.*time) usage.*time = rounded(*(usage.*time) - (earlier.*time).value_or(0));
  }
  return usage;
}

std::uint64_t bits_of(profile::Cells cells) {
  return (~std::uint64_t{0} >> (profile::most_windows - 1 - cells.last)) &
         (~std::uint64_t{0} << cells.first);
}

/// The cells in which some part of a shown key was left out.
std::uint64_t cells_left_out(const History::Contents& history, const Key& key) {
  std::uint64_t cells = history.any_left_out;
  const auto& all = history.left_out;
  for (auto found = all.lower_bound(key); found != all.end() && shown(found->first) == key;
       ++found) {
    cells |= found->second;
  }
  return cells;
}

}  // namespace

void visit_rows(const History::Contents& history, const RowIndex& index, bool measures_mpi,
                const std::function<void(const profile::Window&)>& visitor) {
  Sums totals;
  for (const History::Window& window : history.windows) add_entries(window, totals);
  const std::set<Key> always = longest(in_order(totals), of_run);
  std::uint64_t lacking_kernels = history.any_left_out;
  std::uint64_t lacking_regions = history.any_left_out;
  for (const auto& [key, cells] : history.left_out) {
    (key.is_kernel() ? lacking_kernels : lacking_regions) |= cells;
  }

  profile::WindowUsage earlier;
  for (const History::Window& window : history.windows) {
    profile::Cells covered = profile::cells_of(window.start, window.end, history.cell);
    // The last window may reach into a further cell.
    if (&window == &history.windows.back()) covered.last = profile::most_windows - 1;
    const std::uint64_t cells = bits_of(covered);
    profile::Window row{usage_since(window.usage, earlier),
                        window.start,
                        window.end,
                        window.launches,
                        window.breakdown,
                        {},
                        {}};
    earlier = window.usage;
    if (measures_mpi) row.mpi_seconds = std::min(window.mpi_seconds, window.breakdown.host);
    row.all_kernels = (lacking_kernels & cells) == 0;
    row.all_regions = (lacking_regions & cells) == 0;
    Sums sums;
    add_entries(window, sums);
    const std::vector<Key> keys = in_order(sums);
    const std::set<Key> own = longest(keys, of_window);
    for (const Key& key : keys) {
      if (own.count(key) + always.count(key) == 0) {
        (key.is_kernel() ? row.all_kernels : row.all_regions) = false;
        continue;
      }
      const bool left_out = (cells_left_out(history, key) & cells) != 0;
      if (key.is_kernel()) {
        profile::WindowKernel& kernel = row.kernels.emplace_back();
        kernel.name = key.name->readable;
        kernel.backend = experimental::backend_name(key.backend);
        store(sums[key], left_out, kernel);
      } else {
        profile::WindowRegion& region = row.regions.emplace_back();
        region.path = index.names_of(key.path);
        region.own_seconds = rounded(sums[key].own);
        store(sums[key], left_out, region);
      }
    }
    visitor(row);
  }
}

}  // namespace kokkos_overlays::sampler
