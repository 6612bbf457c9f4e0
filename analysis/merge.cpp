#include "analysis/merge.hpp"

#include <algorithm>
#include <any>
#include <map>
#include <stdexcept>
#include <typeindex>
#include <utility>

#include "analysis/functions.hpp"
#include "analysis/mpi.hpp"
#include "analysis/processes.hpp"
#include "analysis/ranks.hpp"
#include "analysis/table_merger.hpp"
#include "profile/history.hpp"

namespace kokkos_overlays::analysis {
namespace {

using profile::Profile;

std::string describe_count(const std::optional<std::uint64_t>& ranks) {
  return ranks ? std::to_string(*ranks) : "an unknown number of";
}

double kernel_seconds_of(const Profile& part) {
  profile::Tally total;
  for (const profile::Row& row : part.kernels) total += profile::Tally(row);
  return total.without_nested().seconds().value_or(0);
}

class Merger {
 public:
  void add(Profile part, const std::string& name) {
    if (!ranks_.empty()) check_same_run(part);
    const std::size_t ranks = ranks_of(part).size();
    add_header(part);
    add_ranks(part, name);
    add_peaks(std::exchange(part.memory, {}), part.rank);
    add_open_spans(std::exchange(part.open, {}), part.rank);
    add_history(std::exchange(part.history, {}));
    add_processes(part);
    add_kernel_sums(part);
    if (part.mpi_seconds && !part.merged_ranks) part.work_spreads = work_of(part);
    profile::for_each_table([&](const char*, auto member, profile::Need) {
      auto& merger = merger_of(member);
      for (const auto& row : part.*member) merger.add(row);
      merger.end_part(ranks, part.rank);
    });
  }

  Profile finish() && {
    Profile merged;
    static_cast<profile::Header&>(merged) = std::move(header_);
    profile::for_each_table([&](const char*, auto member, profile::Need) {
      merged.*member = merger_of(member).rows(ranks_.size());
    });
    for (auto& [space, peak] : peaks_) merged.memory.push_back(std::move(peak));
    if (all_have_history_) merged.history = std::move(history_);
    merged.open = std::move(open_);
    const auto by_rank = [](const auto& a, const auto& b) { return a.rank < b.rank; };
    std::stable_sort(merged.open.begin(), merged.open.end(), by_rank);
    const auto largest_first = [](auto& rows, auto size) {
      std::stable_sort(rows.begin(), rows.end(),
                       [&](const auto& a, const auto& b) { return a.*size > b.*size; });
    };
    largest_first(merged.memory, &profile::Memory::peak_bytes);
    largest_first(merged.allocations, &profile::Allocation::bytes);
    largest_first(merged.sample_waits, &profile::SampleWait::seconds);
    largest_first(merged.mpi_places, &profile::MpiPlace::seconds);
    sort_by_samples(merged.functions);
    if (ranks_.size() > 1) {
      store_rank_keys(merged);
      add_mpi_metrics(merged);
    } else {
      clear_rank_keys(merged);
    }
    return merged;
  }

 private:
  struct Rank {
    std::string part;
    double kernel_seconds;
  };

  template <class RowType>
  TableMerger<RowType>& merger_of(std::vector<RowType> Profile::* /*table*/) {
    std::any& merger = tables_[typeid(RowType)];
    if (!merger.has_value()) merger.emplace<TableMerger<RowType>>();
    return std::any_cast<TableMerger<RowType>&>(merger);
  }

  void check_same_run(const Profile& part) const {
    const std::string& other = ranks_.begin()->second.part;
    if (part.ranks != header_.ranks) {
      throw std::runtime_error("it is from a run of " + describe_count(part.ranks) +
                               " ranks, but " + other + " is from one of " +
                               describe_count(header_.ranks) +
                               " ranks. Give the files of one run only");
    }
    if (part.breakdown.has_value() != header_.breakdown.has_value()) {
      const auto scope = [](bool whole) { return whole ? "the whole run" : "only kernels"; };
      throw std::runtime_error(std::string("it covers ") + scope(part.breakdown.has_value()) +
                               ", but " + other + " covers " + scope(!part.breakdown) +
                               ". Give the files of one run only");
    }
  }

  void add_header(const Profile& part) {
    summed_wall_seconds_ += summed_wall_seconds(part);
    profile::merge_columns(summed_breakdown_,
                           summed_breakdown(part).value_or(profile::Breakdown{}));
    if (ranks_.empty()) {
      header_ = part;
      longest_part_ = part.rank;
      return;
    }
    if (std::tie(part.wall_seconds, longest_part_) > std::tie(header_.wall_seconds, part.rank)) {
      header_.breakdown = part.breakdown;
      longest_part_ = part.rank;
    }
    if (!part.process) header_.process.reset();
    if (header_.process) profile::merge_columns(*header_.process, *part.process);
    if (header_.command != part.command) header_.commands_differ = true;
    profile::merge_columns<profile::Header>(header_, part);
  }

  void add_ranks(const Profile& part, const std::string& name) {
    const std::vector<std::uint64_t> ranks = ranks_of(part);
    for (std::size_t i = 0; i < ranks.size(); ++i) {
      const double seconds = part.merged_ranks ? (*part.rank_seconds)[i] : kernel_seconds_of(part);
      const auto [known, is_new] = ranks_.emplace(ranks[i], Rank{name, seconds});
      if (!is_new) {
        throw std::runtime_error("rank " + std::to_string(ranks[i]) +
                                 " is a duplicate: " + known->second.part +
                                 " has it too. Give the files of one run only, each once");
      }
    }
    if (!part.complete && ranks.size() == 1) {
      incomplete_ranks_.push_back(part.rank);
    } else if (part.incomplete_ranks) {
      incomplete_ranks_.insert(incomplete_ranks_.end(), part.incomplete_ranks->begin(),
                               part.incomplete_ranks->end());
    }
    if (part.exit_status > 0U && ranks.size() == 1) {
      failed_ranks_.push_back(part.rank);
    } else if (part.failed_ranks) {
      failed_ranks_.insert(failed_ranks_.end(), part.failed_ranks->begin(),
                           part.failed_ranks->end());
    }
  }

  void add_peaks(std::vector<profile::Memory> peaks, std::uint64_t rank) {
    for (profile::Memory& peak : peaks) {
      peak.peak_rank = peak.peak_rank.value_or(rank);
      profile::Memory& kept = peaks_.try_emplace(peak.space, peak).first->second;
      if (std::tie(peak.peak_bytes, kept.peak_rank) > std::tie(kept.peak_bytes, peak.peak_rank)) {
        kept = std::move(peak);
      }
    }
  }

  /// Open spans are not summed, and keep their order, which tells how they nest.
  void add_open_spans(std::vector<profile::OpenSpan> spans, std::uint64_t rank) {
    for (profile::OpenSpan& span : spans) {
      span.rank = span.rank.value_or(rank);
      open_.push_back(std::move(span));
    }
  }

  void add_history(std::vector<profile::Window> history) {
    all_have_history_ = all_have_history_ && !history.empty();
    profile::merge_histories(history_, std::move(history));
  }

  void add_processes(Profile& part) {
    const std::vector<std::uint64_t> ranks = ranks_of(part);
    auto next = ranks.begin();
    for (profile::RankProcess& process : processes_of(part)) {
      next = std::find(next, ranks.end(), process.rank);
      if (next == ranks.end())
        throw std::runtime_error(R"("processes" does not match "merged_ranks")");
      ++next;
      processes_.push_back(std::move(process));
    }
    part.processes.clear();
  }

  /// Derives the spreads of sums of kernel rows, unless the part has stored them.
  void add_kernel_sums(const Profile& part) {
    if (!part.kernel_spreads.empty()) return;
    auto& kernels = merger_of(&Profile::kernel_spreads);
    auto& paths = merger_of(&Profile::path_spreads);
    profile::KernelSpread kernel;
    profile::PathSpread region;
    for (const profile::Row& row : part.kernels) {
      static_cast<profile::RankSpread&>(kernel) = row;
      kernel.name = row.name;
      kernel.kind = row.kind;
      kernel.backend = row.backend;
      kernels.add(kernel, row.seconds);
      if (part.breakdown) continue;
      static_cast<profile::RankSpread&>(region) = row;
      for (region.path = row.regions; !region.path.empty(); region.path.pop_back()) {
        paths.add(region, row.seconds);
      }
    }
  }

  void store_rank_keys(Profile& merged) {
    merged.merged_ranks.emplace();
    merged.rank_seconds.emplace();
    for (const auto& [index, rank] : ranks_) {
      merged.merged_ranks->push_back(index);
      merged.rank_seconds->push_back(rank.kernel_seconds);
    }
    std::sort(incomplete_ranks_.begin(), incomplete_ranks_.end());
    if (!incomplete_ranks_.empty()) merged.incomplete_ranks = std::move(incomplete_ranks_);
    std::sort(failed_ranks_.begin(), failed_ranks_.end());
    if (!failed_ranks_.empty()) merged.failed_ranks = std::move(failed_ranks_);
    std::sort(processes_.begin(), processes_.end(),
              [](const auto& a, const auto& b) { return a.rank < b.rank; });
    merged.processes = std::move(processes_);
    merged.summed_wall_seconds = summed_wall_seconds_;
    if (merged.breakdown) merged.summed_breakdown = summed_breakdown_;
  }

  /// The profile of a single rank stays one that a sampler could have written.
  static void clear_rank_keys(Profile& merged) {
    merged.kernel_spreads.clear();
    merged.path_spreads.clear();
    merged.work_spreads.clear();
    for (profile::Memory& peak : merged.memory) peak.peak_rank.reset();
    for (profile::OpenSpan& span : merged.open) span.rank.reset();
  }

  profile::Header header_;
  std::map<std::uint64_t, Rank> ranks_;
  std::vector<std::uint64_t> incomplete_ranks_;
  std::vector<std::uint64_t> failed_ranks_;
  std::uint64_t longest_part_ = 0;  ///< The lowest rank of the part whose breakdown is kept.
  double summed_wall_seconds_ = 0;
  profile::Breakdown summed_breakdown_;
  std::map<std::type_index, std::any> tables_;  ///< A TableMerger for each type of row.
  std::map<std::string, profile::Memory> peaks_;
  std::vector<profile::OpenSpan> open_;
  std::vector<profile::RankProcess> processes_;
  std::vector<profile::Window> history_;
  bool all_have_history_ = true;
};

/// Returns nothing if a pattern came too late to be applied to all parts. `folded` then holds the
/// patterns of all parts, so a second pass succeeds.
std::optional<Profile> merge_pass(const std::vector<std::string>& names, const Loader& load,
                                  FoldedNames& folded) {
  Merger merger;
  bool alike = true;
  for (std::size_t i = 0; i < names.size(); ++i) {
    try {
      Profile part = load(i);
      if (names.size() > 1) {
        const std::size_t known = folded.size();
        folded.collect(part);
        alike = alike && (i == 0 || folded.size() == known);
        folded.rename(part);
      }
      if (alike) merger.add(std::move(part), names[i]);
    } catch (const std::runtime_error& error) {
      throw std::runtime_error("cannot use " + names[i] + ": " + error.what() + ".");
    }
  }
  return alike ? std::optional(std::move(merger).finish()) : std::nullopt;
}

}  // namespace

Profile merge(const std::vector<std::string>& names, const Loader& load) {
  FoldedNames folded;
  // A third pass is needed only if a running program folds more names between the passes.
  for (;;) {
    if (std::optional<Profile> merged = merge_pass(names, load, folded)) return std::move(*merged);
  }
}

Profile fold(Profile profile, const FoldedNames& folded) {
  folded.rename(profile);
  Merger merger;
  merger.add(std::move(profile), "");
  return std::move(merger).finish();
}

}  // namespace kokkos_overlays::analysis
