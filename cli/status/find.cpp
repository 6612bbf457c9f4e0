#include "cli/status/find.hpp"

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <future>
#include <set>
#include <stdexcept>
#include <utility>

#include "analysis/runs.hpp"
#include "cli/io/console.hpp"
#include "cli/io/files.hpp"
#include "cli/io/load.hpp"
#include "cli/status/process.hpp"
#include "profile/identity.hpp"
#include "profile/reader.hpp"
#include "profile/span_kinds.hpp"
#include "profile/timelines.hpp"

namespace kokkos_overlays::cli {
namespace {

namespace fs = std::filesystem;
using analysis::RankStatus;
using Files = std::vector<std::string>;

/// Only the kernel rows tell whether an open copy may be waiting for a device.
profile::Profile read_enough(const std::string& file) {
  const auto is_copy = [](const profile::OpenSpan& span) {
    return is_a(profile::SpanKind::copy, span);
  };
  profile::Profile outline = profile::read(file, profile::Extent::outline);
  if (std::none_of(outline.open.begin(), outline.open.end(), is_copy)) return outline;
  return profile::read(file);
}

RankStatus read_rank(const std::string& file) {
  profile::Profile found = read_enough(file);
  analysis::Process process = found.complete ? analysis::Process::elsewhere : find_process(found);
  if (process == analysis::Process::gone) {
    // It may have written its last profile since the reading, and a later run may have begun.
    found = read_enough(file);
    process = find_process(found);
  }
  RankStatus rank;
  rank.open = std::move(found.open);
  rank.uses_device = std::any_of(found.kernels.begin(), found.kernels.end(),
                                 [](const auto& row) { return profile::is_device(row.backend); });
  rank.header = std::move(found);
  rank.header.metadata.clear();  // It is most of the memory, and is not shown.
  rank.verdict = analysis::judge(rank.header, process, profile::unix_time());
  return rank;
}

struct Reading {
  std::string file;
  RankStatus rank;
  std::string fault;  ///< It is empty if the file could be read.
};

/// On a parallel file system most of the time is spent waiting, so several threads read.
void read_all(std::vector<Reading>& readings) {
  constexpr std::size_t files_per_thread = 8;
  constexpr std::size_t most_helpers = 15;
  std::atomic<std::size_t> next{0};
  const auto work = [&] {
    for (std::size_t i = next++; i < readings.size(); i = next++) {
      try {
        readings[i].rank = read_rank(readings[i].file);
      } catch (const profile::BadProfile& error) {
        readings[i].fault = error.what();
      }
    }
  };
  std::vector<std::future<void>> helpers(
      std::min(readings.size() / files_per_thread, most_helpers));
  for (std::future<void>& helper : helpers) helper = std::async(work);
  work();
  for (std::future<void>& helper : helpers) helper.get();
}

class Finder {
 public:
  /// Ranks are looked for among the files of one folder or name, as `report` does.
  void add(const std::string& name, const Files& files) {
    Files paths;
    std::vector<RankStatus> ranks;
    std::vector<profile::Header> headers;
    for (auto& [file, rank, fault] : read_new(files)) {
      if (!fault.empty()) {
        add_fault("cannot use " + quote_path(file) + ": " + fault + ".");
      } else if (rank.header.merged_ranks) {
        found_.runs.push_back({file, {std::move(rank)}});
      } else {
        paths.push_back(file);
        headers.push_back(rank.header);
        ranks.push_back(std::move(rank));
      }
    }
    const analysis::Runs runs = analysis::sort_into_runs(paths, headers);
    for (const std::size_t index : runs.left_over) found_.left_over.push_back(paths[index]);
    for (std::size_t i = 0; i < runs.current.size(); ++i) {
      const analysis::Members& members = runs.current[i];
      const bool name_fits = !name.empty() && paths.size() == files.size();
      FoundRun run{name_fits ? name : paths[members.front()], {}};
      if (name_fits && runs.current.size() > 1) {
        run.name = members.size() > 1 ? name + "@" + std::to_string(i + 1) : paths[members.front()];
      }
      add_run(std::move(run), members, paths, ranks);
    }
  }

  void add_folder(const std::string& folder) {
    const std::size_t before = seen_.size() + found_.faults.size();
    search(folder);
    if (seen_.size() + found_.faults.size() > before) return;
    // This throws with the likely causes, unless the folder was named twice.
    files_of_folder(folder);
  }

  void add_fault(std::string message) { found_.faults.push_back(std::move(message)); }
  FoundRuns found() && { return std::move(found_); }

 private:
  /// Profiles of release 0.1 have no id, so those of one rank are taken for runs of their own.
  void add_run(FoundRun run, const analysis::Members& members, const Files& paths,
               std::vector<RankStatus>& ranks) {
    std::set<std::uint64_t> distinct;
    for (const std::size_t index : members) distinct.insert(ranks[index].header.rank);
    if (distinct.size() < members.size()) {
      for (const std::size_t index : members) {
        found_.runs.push_back({paths[index], {std::move(ranks[index])}});
      }
      return;
    }
    for (const std::size_t index : members) run.ranks.push_back(std::move(ranks[index]));
    found_.runs.push_back(std::move(run));
  }

  std::vector<Reading> read_new(const Files& files) {
    std::vector<Reading> readings;
    for (const std::string& file : files) {
      if (seen_.insert(fs::path(file).lexically_normal()).second)
        readings.push_back({file, {}, {}});
    }
    read_all(readings);
    return readings;
  }

  /// It follows no link to a folder, which could lead in a circle, and opens no pipe, which could
  /// block.
  void search(const std::string& folder) {
    Files files;
    Files folders;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
      std::error_code gone;
      const fs::path name = entry->path().filename();
      if (entry->is_directory(gone)) {
        if (!entry->is_symlink(gone) && name.native()[0] != '.') folders.push_back(entry->path());
      } else if (has_profile_name(name) && !entry->is_other(gone)) {
        files.push_back(entry->path());
      }
    }
    if (error) add_fault("cannot read " + quote_path(folder) + ": " + error.message() + ".");
    sort_by_number(files);
    sort_by_number(folders);
    add(folder, files);
    for (const std::string& inner : folders) search(inner);
  }

  FoundRuns found_;
  std::set<std::string> seen_;
};

}  // namespace

FoundRuns find_runs(const std::vector<std::string>& names) {
  Finder finder;
  // Files that are named one by one, as by `run/*.json`, may be the ranks of one run.
  Files loose;
  for (const std::string& name : names) {
    std::error_code reading_will_tell;
    try {
      if (fs::is_directory(name, reading_will_tell)) {
        finder.add_folder(name);
      } else if (names.size() > 1 && fs::exists(name, reading_will_tell)) {
        loose.push_back(name);
      } else {
        finder.add(name, profile_files(name, Programs::all));
      }
    } catch (const std::runtime_error& error) {
      finder.add_fault(error.what());
    }
  }
  finder.add("", loose);
  return std::move(finder).found();
}

}  // namespace kokkos_overlays::cli
