// imbalance: a region or kernel in which one rank keeps the others waiting.
//
// Where MPI is measured, a region's time outside MPI is its work. Otherwise the others wait in some
// later region, which is then uneven too, the other way round, and only their shapes tell them
// apart.
#include <algorithm>
#include <map>

#include "analysis/advice/rules.hpp"
#include "analysis/diff/statistics.hpp"
#include "analysis/mpi.hpp"
#include "analysis/ranks.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::analysis::advice {
namespace {

using support::format_duration;

/// Ranks that do the same work differ by less.
constexpr double least_imbalance = 0.1;
/// Noise makes one rank slower here and another there, but by less than this.
constexpr double least_moving_imbalance = 0.3;

struct Uneven {
  const profile::Row* kernel;  ///< It is null for a region.
  Path path;                   ///< A region's own path, or that around a kernel. It may be empty.
  Spread spread;
  double excess;  ///< The slowest rank's time beyond the mean, less what inner findings explain.

  const std::string& name() const { return kernel != nullptr ? kernel->name : path.back(); }
  /// A rank that works longer stands above the rest. In a wait, it is the one that stands below.
  bool has_outlier() const { return spread.max - spread.mean > 1.5 * (spread.mean - spread.min); }
  bool has_low_outlier() const {
    return spread.mean - spread.min > 1.5 * (spread.max - spread.mean);
  }
};

/// The innermost come first.
std::vector<Uneven> uneven_rows(const Context& context) {
  std::vector<Uneven> rows;
  const auto ranks = static_cast<double>(context.run.ranks);
  const auto add = [&](const profile::RankSpread& stored, const Tally& tally,
                       const profile::Row* kernel, const Path& path) {
    const std::optional<Spread> spread = context.run.spread_of(stored, tally);
    if (!spread || tally.partial() || spread->imbalance() < least_imbalance) return;
    const Interval bounds = tally.bounds().value_or(Interval{});
    const double excess = spread->max - spread->mean;
    if (excess > (bounds.high - bounds.low) / ranks && context.is_worthwhile(excess * ranks))
      rows.push_back({kernel, path, *spread, excess});
  };
  for (const profile::Row& row : context.tables.kernels) {
    if (!row.holds_kernels) add(row, Tally(row), &row, row.regions);
  }
  for (const profile::WorkSpread& row : context.tables.work_spreads) {
    profile::Span work;
    work.seconds = row.seconds;
    add(row, Tally(work), nullptr, row.path);
  }
  for (const profile::Region& row : context.tables.regions) {
    if (!row.mpi_seconds) add(row, Tally(row), nullptr, row.path);
  }
  std::stable_sort(rows.begin(), rows.end(), [](const Uneven& a, const Uneven& b) {
    return std::pair(a.kernel != nullptr, a.path.size()) >
           std::pair(b.kernel != nullptr, b.path.size());
  });
  return rows;
}

/// Leaves out each region whose imbalance is mostly that of something within it.
std::vector<Uneven> innermost_causes(std::vector<Uneven> rows) {
  std::vector<Uneven> causes;
  for (Uneven& row : rows) {
    const double whole = row.excess;
    for (const Uneven& inner : causes) {
      if (row.kernel == nullptr && inner.spread.slowest_rank == row.spread.slowest_rank &&
          is_within(inner.path, row.path)) {
        row.excess -= inner.excess;
      }
    }
    if (row.excess > whole / 2) causes.push_back(std::move(row));
  }
  return causes;
}

/// How well the row would explain the waits of the other ranks. The rank that is waited for hardly
/// waits itself, so of two equal rows the one in which all ranks spend time is likelier the work.
double weight_as_cause(const Uneven& row) {
  if (row.kernel != nullptr) return 2 * row.excess;
  if (row.has_low_outlier()) return 0;
  return row.excess * (1 + row.spread.min / row.spread.max);
}

/// How far each rank's whole work lies above the mean. Without MPI times, its kernels stand for it.
std::map<std::uint64_t, double> excess_of_ranks(const profile::Profile& tables) {
  const std::vector<std::uint64_t> ranks = ranks_of(tables);
  const std::vector<double> work = work_by_rank(tables).value_or(*tables.rank_seconds);
  const double mean = mean_of(work);
  std::map<std::uint64_t, double> excess;
  for (std::size_t i = 0; i < ranks.size(); ++i) excess[ranks[i]] = work[i] - mean;
  return excess;
}

/// Leaves out what the ranks' totals contradict. An imbalance that moves from rank to rank is not
/// in the totals, so it must be large, and the ranks must have waited as long.
void keep_confirmed(std::vector<Uneven>& rows, const Context& context) {
  std::map<std::uint64_t, double> totals = excess_of_ranks(context.tables);
  double waiting = 0;
  for (const profile::MpiCall& call : context.tables.mpi)
    waiting += call.waiting_seconds.value_or(0) / static_cast<double>(context.run.ranks);
  std::vector<Uneven> kept;
  for (Uneven& row : rows) {
    const bool has_totals = row.kernel != nullptr || context.tables.mpi_seconds;
    const bool moves =
        row.spread.imbalance() >= least_moving_imbalance && waiting >= row.excess / 2;
    if (has_totals && totals[row.spread.slowest_rank] < row.excess / 2 && !moves) continue;
    waiting -= row.excess;
    kept.push_back(std::move(row));
  }
  rows = std::move(kept);
}

Advice advice_for(const Uneven& row, const Context& context) {
  Advice advice;
  const bool is_measured = context.tables.mpi_seconds.has_value();
  std::string place = "the whole run";
  if (row.kernel == nullptr && row.path.empty()) {
    advice.title = place;
  } else {
    advice.subjects = {row.name()};
    advice.regions = {row.path.begin(), row.path.end() - (row.kernel != nullptr ? 0 : 1)};
    place = std::string("the ") + (row.kernel != nullptr ? "kernel " : "region ") +
            support::quote_name(row.name());
  }
  advice.saving_seconds = row.excess * static_cast<double>(context.run.ranks);
  const std::string rank = std::to_string(row.spread.slowest_rank);
  advice.finding = "The work is uneven: in " + place + ", rank " + rank + " takes " +
                   support::percent(row.spread.imbalance(), 0) + " longer than the mean.";
  advice.evidence = "In " + place + ", rank " + rank + " spends " +
                    format_duration(row.spread.max) +
                    (is_measured && row.kernel == nullptr ? " outside MPI" : "") +
                    ". The mean of the ranks is " + format_duration(row.spread.mean) +
                    ", and the least is " + format_duration(row.spread.min) + ".";
  advice.action = "Move some of this work from rank " + rank +
                  " to the other ranks. If the work is already even, check whether rank " + rank +
                  " shares its cores or its GPU.";
  if (row.kernel == nullptr && !is_measured) {
    advice.action += " If this region calls MPI, the rank may instead be waiting for another.";
  }
  return advice;
}

/// Names the call in which the others wait longest, if that is long enough to be this wait.
std::string describe_wait(const Uneven& work, const Context& context) {
  const profile::MpiCall* longest = nullptr;
  for (const profile::MpiCall& call : context.tables.mpi) {
    const bool is_of_others = call.slowest_rank && call.slowest_rank != work.spread.slowest_rank;
    if (is_of_others && call.rank_max_seconds > work.excess / 4 &&
        call.waiting_seconds > (longest != nullptr ? longest->waiting_seconds : 0)) {
      longest = &call;
    }
  }
  if (longest == nullptr) return "";
  return " The others wait for rank " + std::to_string(work.spread.slowest_rank) + " longest in " +
         describe_call(*longest, context.tables) + ", where rank " +
         std::to_string(*longest->slowest_rank) + " spends " +
         format_duration(*longest->rank_max_seconds) + ".";
}

/// A region around the work that is not uneven like it must hold the wait as well.
void claim_wait_around(const Uneven& work, double seconds, const std::vector<Uneven>& all,
                       Context& context) {
  for (Path path = work.path; !path.empty(); path.pop_back()) {
    const bool is_uneven = std::any_of(all.begin(), all.end(), [&](const Uneven& row) {
      return row.kernel == nullptr && row.path == path && row.excess > work.excess / 2 &&
             row.spread.slowest_rank == work.spread.slowest_rank;
    });
    if (!is_uneven) seconds -= context.claim_host_code(path, seconds);
  }
  context.claim_host_code({}, seconds);
}

/// `rows` are those of `all` that may be causes. Some of them are waits.
std::vector<Advice> advise_without_mpi(std::vector<Uneven> rows, const std::vector<Uneven>& all,
                                       Context& context) {
  std::stable_sort(rows.begin(), rows.end(), [](const Uneven& a, const Uneven& b) {
    return std::pair(weight_as_cause(a), a.excess) > std::pair(weight_as_cause(b), b.excess);
  });
  const std::uint64_t slowest = rows.front().spread.slowest_rank;
  // If one rank is in one region while another is in another, either may be the wait.
  const auto is_mirror_image = [&](const Uneven& row) {
    return rows.front().kernel == nullptr && row.spread.slowest_rank != slowest &&
           row.spread.min < 0.01 * row.spread.max && !row.has_outlier() &&
           weight_as_cause(row) >= 0.95 * weight_as_cause(rows.front());
  };
  if (std::any_of(rows.begin(), rows.end(), is_mirror_image)) return {};
  const auto is_work = [&](const Uneven& row) {
    return weight_as_cause(row) > 0 &&
           (row.kernel != nullptr || row.spread.slowest_rank == slowest || row.has_outlier());
  };
  const auto waits = std::stable_partition(rows.begin(), rows.end(), is_work);
  const Uneven* longest_wait = nullptr;
  for (auto wait = waits; wait != rows.end(); ++wait) {
    if (wait->spread.slowest_rank == slowest) continue;
    if (longest_wait == nullptr || wait->excess > longest_wait->excess) longest_wait = &*wait;
  }

  std::vector<Advice> found;
  double waited = 0;
  for (auto row = rows.begin(); row != waits; ++row) {
    found.push_back(advice_for(*row, context));
    waited += found.back().saving_seconds;
  }
  if (!found.empty() && longest_wait != nullptr) {
    found.front().evidence += " Rank " + std::to_string(longest_wait->spread.slowest_rank) +
                              " spends longest in " + support::quote_name(longest_wait->name()) +
                              ", " + format_duration(longest_wait->spread.max) +
                              ", and probably waits there.";
  }
  // The waits are host code, and would go away with the imbalance.
  for (auto wait = waits; wait != rows.end(); ++wait) {
    const double uneven =
        (wait->spread.mean - wait->spread.min) * static_cast<double>(context.run.ranks);
    waited -= context.claim_host_code(wait->path, std::min(waited, uneven));
  }
  claim_wait_around(rows.front(), waited, all, context);
  return found;
}

}  // namespace

std::vector<Advice> find_imbalance(Context& context) {
  if (context.run.ranks == 1) return {};
  const std::vector<Uneven> all = uneven_rows(context);
  std::vector<Uneven> rows = innermost_causes(all);
  std::stable_sort(rows.begin(), rows.end(),
                   [](const Uneven& a, const Uneven& b) { return a.excess > b.excess; });
  keep_confirmed(rows, context);
  if (rows.empty()) return {};
  if (!context.tables.mpi_seconds) return advise_without_mpi(std::move(rows), all, context);
  std::vector<Advice> found;
  for (const Uneven& row : rows) {
    found.push_back(advice_for(row, context));
    context.claimed_mpi += found.back().saving_seconds;
  }
  found.front().evidence += describe_wait(rows.front(), context);
  return found;
}

}  // namespace kokkos_overlays::analysis::advice
