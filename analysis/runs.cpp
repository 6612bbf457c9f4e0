#include "analysis/runs.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <tuple>

#include "profile/identity.hpp"
#include "profile/output_path.hpp"

namespace kokkos_overlays::analysis {
namespace {

using profile::Header;

double start_of(const Header& header) {
  return header.written_at.value_or(0) - header.wall_seconds;
}

/// What the ranks of one run usually have in common.
using Invocation = std::pair<std::vector<std::string>, std::optional<std::string>>;
Invocation invocation_of(const Header& header) {
  return {header.command, header.process ? header.process->directory : std::nullopt};
}

/// The profiles that have yet to join a run. Several runs have the same id if one launch runs
/// several programs, or if the launcher has no id for each launch.
class Unsorted {
 public:
  explicit Unsorted(const std::vector<Header>& headers) {
    std::map<std::optional<std::string>, std::map<std::uint64_t, std::size_t>> counts;
    for (const Header& header : headers) {
      waiting_.emplace(header.run_id, header.rank, invocation_of(header));
      ++counts[header.run_id][header.rank];
    }
    for (const auto& [id, of_rank] : counts) {
      for (const auto& [rank, count] : of_rank) {
        if (count != of_rank.begin()->second) out_of_step_.insert(id);
      }
    }
  }

  void remove(const Header& header) {
    waiting_.erase(waiting_.find({header.run_id, header.rank, invocation_of(header)}));
  }
  /// Whether `rank` has a profile with the id, the command and the folder of this one.
  bool has_like(const Header& header, std::uint64_t rank) const {
    return waiting_.find({header.run_id, rank, invocation_of(header)}) != waiting_.end();
  }
  /// Whether all ranks had equally many profiles with this id, so that their order pairs them.
  bool is_in_step(const Header& header) const { return out_of_step_.count(header.run_id) == 0; }

 private:
  std::multiset<std::tuple<std::optional<std::string>, std::uint64_t, Invocation>> waiting_;
  std::set<std::optional<std::string>> out_of_step_;
};

/// The profiles of one run, while they are being collected.
class RunFiles {
 public:
  RunFiles(std::size_t index, const Header& header) : first_(&header) { add(index, header); }

  const Header& first() const { return *first_; }
  const Members& members() const { return members_; }

  bool takes(const Header& header, const Unsorted& unsorted) const {
    const bool same_id = header.run_id == first_->run_id;
    if (same_id && !header.pid) return true;
    if (const auto same_rank = by_rank_.find(header.rank); same_rank != by_rank_.end()) {
      // The same process twice is a duplicate, which the merge refuses.
      const Header& other = *same_rank->second;
      return same_id && (!other.pid || (header.pid == other.pid && header.host == other.host));
    }
    // The ranks of one run may differ in command or folder, unless there is a better match to come.
    if (invocation_of(header) != invocation_of(*first_) &&
        (unsorted.has_like(*first_, header.rank) || unsorted.has_like(header, first_->rank))) {
      return false;
    }
    // A rank that has missed a run has another id from then on, or one profile fewer with this id.
    const bool overlaps = header.written_at && start_of(header) < end_;
    return overlaps || (same_id && unsorted.is_in_step(header));
  }

  void add(std::size_t index, const Header& header) {
    members_.push_back(index);
    by_rank_.emplace(header.rank, &header);
    end_ = std::max(end_, header.written_at.value_or(0));
  }

 private:
  const Header* first_;
  Members members_;
  std::map<std::uint64_t, const Header*> by_rank_;
  double end_ = 0;
};

/// The path with a mark in place of the rank, for each number in it that could be the rank.
std::vector<std::string> names_for_any_rank(const std::string& file, const Header& header) {
  constexpr const char* digits = "0123456789";
  const std::string path = profile::path_of_first_program(file);
  // Without `record`, a program takes such a name only to keep another one's profile.
  if (path != file && !header.record_id) return {file};
  std::vector<std::string> names{path};
  for (std::size_t start = path.find_first_of(digits); start != std::string::npos;) {
    const std::size_t end = std::min(path.find_first_not_of(digits, start), path.size());
    if (path.compare(start, end - start, std::to_string(header.rank)) == 0) {
      names.push_back(path.substr(0, start) + '\0' + path.substr(end));
    }
    start = path.find_first_of(digits, end);
  }
  return names;
}

std::vector<RunFiles> group_by_run(const std::vector<Header>& headers) {
  Members order(headers.size());
  std::iota(order.begin(), order.end(), 0);
  const auto start = [&](std::size_t i) {
    return std::pair(headers[i].started, start_of(headers[i]));
  };
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t a, std::size_t b) { return start(a) < start(b); });

  Unsorted unsorted(headers);
  std::vector<RunFiles> groups;
  std::map<std::string, Members> groups_of_launch;
  for (const std::size_t index : order) {
    const Header& header = headers[index];
    Members& candidates = groups_of_launch[profile::launch_of(header.run_id.value_or(""))];
    const auto found = std::find_if(candidates.begin(), candidates.end(), [&](std::size_t group) {
      return groups[group].takes(header, unsorted);
    });
    unsorted.remove(header);
    if (found != candidates.end()) {
      groups[*found].add(index, header);
    } else {
      candidates.push_back(groups.size());
      groups.emplace_back(index, header);
    }
  }
  return groups;
}

}  // namespace

Runs sort_into_runs(const std::vector<std::string>& paths, const std::vector<Header>& headers) {
  const std::vector<RunFiles> groups = group_by_run(headers);
  Runs runs;
  std::map<std::string, const Header*> newest_with_name;
  for (auto group = groups.rbegin(); group != groups.rend(); ++group) {
    std::set<std::string> names;
    for (const std::size_t index : group->members()) {
      for (std::string& name : names_for_any_rank(paths[index], headers[index]))
        names.insert(std::move(name));
    }
    const Header& first = group->first();
    const bool replaced = std::any_of(names.begin(), names.end(), [&](const std::string& name) {
      const auto newer = newest_with_name.find(name);
      return newer != newest_with_name.end() &&
             !(first.record_id && first.record_id == newer->second->record_id);
    });
    Members members = group->members();
    std::sort(members.begin(), members.end());
    if (replaced) {
      runs.left_over.insert(runs.left_over.end(), members.begin(), members.end());
      continue;
    }
    for (const std::string& name : names) newest_with_name.emplace(name, &first);
    runs.current.push_back(std::move(members));
  }
  std::reverse(runs.current.begin(), runs.current.end());
  std::sort(runs.left_over.begin(), runs.left_over.end());
  return runs;
}

bool belong_together(const Header& one, const Header& other) {
  return (one.record_id && one.record_id == other.record_id) ||
         (one.job_id && one.job_id == other.job_id);
}

}  // namespace kokkos_overlays::analysis
