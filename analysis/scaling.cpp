#include "analysis/scaling.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>
#include <tuple>

#include "analysis/diff/statistics.hpp"
#include "analysis/merge.hpp"
#include "analysis/mpi.hpp"
#include "analysis/processes.hpp"
#include "analysis/ranks.hpp"
#include "profile/tally.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::analysis {
namespace {

using profile::Path;
using profile::Profile;
using support::format_duration;

/// A run that loses less of its time scales as well as one can tell.
constexpr double least_loss = 0.05;

using Times = std::map<Path, std::optional<double>>;

double rank_count(const Profile& run) { return static_cast<double>(ranks_of(run).size()); }

/// The sums of the rows with the same key, as means over the ranks.
template <class RowType, class Key>
Times mean_times(const Profile& run, const std::vector<RowType>& rows, Key key_of) {
  std::map<Path, profile::Tally> sums;
  for (const RowType& row : rows) sums[key_of(row)] += profile::Tally(row);
  const double ranks = rank_count(run);
  Times times;
  for (const auto& [key, sum] : sums) {
    times[key] =
        sum.seconds() && !sum.partial() ? std::optional(*sum.seconds() / ranks) : std::nullopt;
  }
  return times;
}

Times kernel_times(const Profile& run) {
  return mean_times(run, run.kernels, [](const profile::Row& row) { return Path{row.name}; });
}

Times region_times(const Profile& run) {
  return mean_times(run, run.regions, [](const profile::Region& row) { return row.path; });
}

Times mpi_times(const Profile& run) {
  return mean_times(run, run.mpi, [](const profile::MpiCall& row) { return Path{row.name}; });
}

Times host_code_times(const Profile& run) {
  const double ranks = rank_count(run);
  Times times;
  for (const auto& [path, seconds] : own_code_of(run)) times[path] = seconds / ranks;
  return times;
}

/// By how much the busiest rank passes the mean, in each kernel.
Times kernel_excess(const Profile& run) {
  Times means = kernel_times(run);
  Times excess;
  for (const profile::KernelSpread& row : run.kernel_spreads)
    excess[{row.name}] =
        std::max(0.0, row.rank_max_seconds.value_or(0) - means[{row.name}].value_or(0));
  return excess;
}

/// The same in each region, without the regions within it.
Times region_excess(const Profile& run) {
  const double ranks = rank_count(run);
  Times excess;
  for (const profile::WorkSpread& row : run.work_spreads) {
    const double own = std::max(0.0, row.rank_max_seconds.value_or(0) - row.seconds / ranks);
    if (!row.path.empty()) excess[row.path] = excess[row.path].value_or(0) + own;
    if (row.path.size() < 2) continue;
    std::optional<double>& outer = excess[{row.path.begin(), row.path.end() - 1}];
    outer = outer.value_or(0) - own;
  }
  return excess;
}

/// The wall time is the mean work of a rank, the busiest rank's work beyond that, and the rest.
/// Where MPI is not measured, only the kernels show an imbalance.
Times parts_of_wall_time(const Profile& run) {
  const std::optional<std::vector<double>> measured = work_by_rank(run);
  const std::vector<double> work = measured.value_or(run.rank_seconds.value_or(std::vector{0.0}));
  const double most = *std::max_element(work.begin(), work.end());
  const double excess = most - mean_of(work);
  const double communication = measured ? run.wall_seconds - most : 0;
  return {{{"serial"}, run.wall_seconds - excess - communication},
          {{"imbalance"}, excess},
          {{"communication"}, communication}};
}

class Study {
 public:
  Study(Side runs, bool is_weak) {
    FoldedNames folded;
    for (const ComparedRun& run : runs) folded.collect(run.merged);
    std::map<std::tuple<double, std::uint64_t, std::uint64_t>, std::vector<Profile>> by_size;
    for (ComparedRun& run : runs) {
      const RunSize size{run.ranks, threads_of(run.merged.process.value_or(profile::Process()))};
      by_size[{size.cores(), size.ranks, size.host_threads}].push_back(
          fold(std::move(run.merged), folded));
    }
    result.is_weak = is_weak;
    for (auto& [size, pooled] : by_size) {
      result.sizes.push_back({std::get<1>(size), std::get<2>(size), pooled.size()});
      runs_.push_back(std::move(pooled));
    }
  }

  /// A row for each key that `read` gives for any run. A run without the key has spent 0 s.
  template <class Read>
  std::vector<ScaledRow> rows(Read read) const {
    std::vector<std::vector<Times>> by_size;
    std::set<Path> keys;
    for (const std::vector<Profile>& pooled : runs_) {
      std::vector<Times>& times = by_size.emplace_back();
      for (const Profile& run : pooled) {
        for (const auto& entry : times.emplace_back(read(run))) keys.insert(entry.first);
      }
    }
    std::vector<ScaledRow> all;
    for (const Path& key : keys) {
      ScaledRow& row = all.emplace_back(ScaledRow{key, {}, {}});
      for (const std::vector<Times>& pooled : by_size) row.times.push_back(pool(pooled, key));
      compare_with_baseline(row);
    }
    std::stable_sort(all.begin(), all.end(), [](const ScaledRow& a, const ScaledRow& b) {
      return a.lost_seconds > b.lost_seconds;
    });
    return all;
  }

  void find_limit() {
    ScalingLimit& limit = result.limit;
    const std::vector<ScaledRow> parts = rows(parts_of_wall_time);
    for (const ScaledRow& part : parts) {
      (part.path[0] == "serial"      ? limit.serial_seconds
       : part.path[0] == "imbalance" ? limit.imbalance_seconds
                                     : limit.communication_seconds) = *part.lost_seconds;
    }
    const ScaledTime& largest = result.wall.times.back();
    const double lost = *result.wall.lost_seconds;
    limit.text = "On " + result.sizes.back().text() + " the efficiency is " +
                 support::percent(largest.efficiency.value_or(0), 0);
    if (lost <= least_loss * *largest.seconds) {
      limit.text += mean_wait_for_core(0) > 0
                        ? ", but shared cores slowed the baseline, so record that again."
                        : ", so nothing stops the scaling yet.";
      return;
    }
    limit.text += ", and " + format_duration(lost) + " is lost. ";
    if (const double queued = mean_wait_for_core(runs_.size() - 1); queued >= lost / 2) {
      limit.cause = "placement";
      limit.text += "Placement stops the scaling first: a thread had no core for " +
                    format_duration(queued) + ". kokkos-overlay advise names the cause.";
      return;
    }
    limit.cause = parts.front().path[0];
    const std::string amount =
        " stops the scaling first, with " + format_duration(*parts.front().lost_seconds);
    if (limit.cause == "communication") {
      limit.text += "Communication" + amount + blame({{rows(mpi_times), "MPI call "}}) + ".";
    } else if (limit.cause == "imbalance") {
      limit.text +=
          "Imbalance between the ranks" + amount +
          blame({{rows(kernel_excess), "the kernel "}, {rows(region_excess), "the region "}}) + ".";
    } else {
      limit.text +=
          "Serial work, which does not " +
          std::string(result.is_weak ? "stay the same" : "shrink") + " with more cores," + amount +
          blame({{result.kernels, "the kernel "}, {rows(host_code_times), "the host code of "}}) +
          ".";
      if (!result.kernels.empty() && limit.subjects == result.kernels.front().path)
        limit.text +=
            " A kernel scales badly if memory bandwidth bounds it, or its launches have little "
            "work.";
    }
  }

  void add_notes() {
    const auto note_if = [&](const std::string& text, auto holds) {
      const bool any = std::any_of(runs_.begin(), runs_.end(), [&](const auto& pooled) {
        return std::any_of(pooled.begin(), pooled.end(), holds);
      });
      if (any) result.notes.push_back(text);
    };
    const Profile& first = runs_.front().front();
    note_if("These runs are not all of one program.",
            [&](const Profile& run) { return program_of(run) != program_of(first); });
    note_if("These runs have different commands. Check that they solve the same problem.",
            [&](const Profile& run) { return !result.is_weak && run.command != first.command; });
    note_if("These runs differ in their metadata, which describes Kokkos's build.",
            [&](const Profile& run) {
              return std::any_of(run.metadata.begin(), run.metadata.end(), [&](const auto& entry) {
                const auto other = first.metadata.find(entry.first);
                return other != first.metadata.end() && *other != entry;
              });
            });
    note_if("These runs differ in fencing, timer or filter, so their kernels' times are not alike.",
            [&](const Profile& run) {
              return run.fenced != first.fenced || run.timer != first.timer ||
                     run.filtered != first.filtered;
            });
    note_if("MPI was not measured in every run, so communication may count as serial work.",
            [](const Profile& run) { return run.merged_ranks && !run.mpi_seconds; });
    note_if(
        "A profile from before release 0.3 does not tell its threads, and counts as having one.",
        [](const Profile& run) { return !run.process; });
    for (std::size_t size = 0; size < runs_.size(); ++size) {
      if (mean_wait_for_core(size) > 0)
        result.notes.push_back("Shared cores distort the times on " + result.sizes[size].text() +
                               ".");
    }
  }

  Scaling result;

 private:
  static ScaledTime pool(const std::vector<Times>& runs, const Path& key) {
    std::vector<double> values;
    for (const Times& times : runs) {
      const auto found = times.find(key);
      if (found != times.end() && !found->second) return {};
      values.push_back(found != times.end() ? *found->second : 0);
    }
    const auto [least, most] = std::minmax_element(values.begin(), values.end());
    return {mean_of(values), *least, *most, {}, {}};
  }

  void compare_with_baseline(ScaledRow& row) const {
    const std::optional<double> base = row.times.front().seconds;
    for (std::size_t i = 0; base && i < row.times.size(); ++i) {
      ScaledTime& time = row.times[i];
      const double factor = result.sizes[i].cores() / result.sizes.front().cores();
      const double ideal = result.is_weak ? *base : *base / factor;
      row.lost_seconds = time.seconds ? std::optional(*time.seconds - ideal) : std::nullopt;
      if (!(time.seconds > 0.0 && *base > 0)) continue;
      time.efficiency = ideal / *time.seconds;
      time.speedup = *time.efficiency * factor;
    }
  }

  double mean_wait_for_core(std::size_t size) const {
    double sum = 0;
    for (const Profile& run : runs_[size]) sum += longest_serious_loss(run);
    return sum / static_cast<double>(runs_[size].size());
  }

  /// Names the row that loses most. Of two that lose about the same, the earlier list's wins.
  std::string blame(const std::vector<std::pair<std::vector<ScaledRow>, const char*>>& candidates) {
    std::string text;
    double most = 0;
    for (const auto& [list, words] : candidates) {
      if (list.empty() || !(list.front().lost_seconds > 1.1 * most)) continue;
      const Path& path = list.front().path;
      most = *list.front().lost_seconds;
      result.limit.subjects.assign(path.end() - (path.empty() ? 0 : 1), path.end());
      text = ". The largest loss is in " +
             (path.empty() ? "host code outside any region"
                           : words + support::quote_name(path.back())) +
             ": " + format_duration(most);
    }
    return text;
  }

  std::vector<std::vector<Profile>> runs_;  ///< By size.
};

}  // namespace

std::string RunSize::text() const {
  return support::count_of(ranks, "rank", "ranks") + " × " +
         support::count_of(host_threads, "thread", "threads");
}

Scaling study_scaling(Side runs, bool is_weak) {
  Study study(std::move(runs), is_weak);
  Scaling& result = study.result;
  if (result.sizes.size() < 2) {
    throw std::runtime_error(
        "all these runs have " + result.sizes.front().text() +
        ". scaling needs two sizes or more, and diff compares runs of one size.");
  }
  result.wall = study.rows([](const Profile& run) {
                       return Times{{{}, run.wall_seconds}};
                     })
                    .front();
  result.regions = study.rows(region_times);
  result.kernels = study.rows(kernel_times);
  study.find_limit();
  study.add_notes();
  return std::move(result);
}

}  // namespace kokkos_overlays::analysis
