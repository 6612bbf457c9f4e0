#include "cli/io/find.hpp"

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <future>
#include <set>
#include <stdexcept>
#include <utility>

#include "analysis/runs.hpp"
#include "cli/io/archives.hpp"
#include "cli/io/console.hpp"
#include "cli/io/files.hpp"
#include "cli/io/load.hpp"
#include "cli/io/process.hpp"
#include "profile/identity.hpp"
#include "profile/reader.hpp"
#include "profile/span_kinds.hpp"
#include "profile/timelines.hpp"
#include "support/text.hpp"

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
  profile::Profile outline = read_profile(file, profile::Extent::outline);
  if (std::none_of(outline.open.begin(), outline.open.end(), is_copy)) return outline;
  return read_profile(file, profile::Extent::whole);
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
  explicit Finder(const std::function<void(const FoundRun&)>& visit) : visit_(visit) {}

  /// Ranks are looked for among the files of one folder or name, as `report` does.
  void add(const std::string& name, const Files& files) {
    Files paths;
    std::vector<FoundRun> merged;
    std::vector<RankStatus> ranks;
    std::vector<profile::Header> headers;
    for (auto& [file, rank, fault] : read_new(files)) {
      if (!fault.empty()) {
        faults_.push_back("cannot use " + quote_path(file) + ": " + fault + ".");
      } else if (rank.header.merged_ranks) {
        merged.push_back({file, {std::move(rank)}, {file}});
      } else {
        paths.push_back(file);
        headers.push_back(rank.header);
        ranks.push_back(std::move(rank));
      }
    }
    const analysis::Runs runs = analysis::sort_into_runs(paths, headers);
    for (const std::size_t index : runs.left_over) left_over_.push_back(paths[index]);
    for (std::size_t i = 0; i < runs.current.size(); ++i) {
      const analysis::Members& members = runs.current[i];
      const bool name_fits = !name.empty() && paths.size() == files.size();
      FoundRun run{name_fits ? name : paths[members.front()], {}, {}};
      if (name_fits && runs.current.size() > 1) {
        run.name = members.size() > 1 ? name + "@" + std::to_string(i + 1) : paths[members.front()];
      }
      add_run(std::move(run), members, paths, ranks);
    }
    for (const FoundRun& run : merged) visit_(run);
    close_archives();
  }

  void add_folder(const std::string& folder) {
    const std::size_t before = files_met_ + faults_.size();
    if (!search(folder) || files_met_ + faults_.size() > before) return;
    faults_.push_back(describe_empty_folder(folder));
  }

  /// Leaves out the files that have been met, since names may overlap.
  void add_named(const std::string& name, Files files) {
    const auto is_met = [&](const std::string& file) {
      const fs::path path = fs::path(file_that_holds(file)).lexically_normal();
      return folders_met_.count(folder_key(path.parent_path())) > 0 ||
             !named_files_.insert(fs::path(file).lexically_normal()).second;
    };
    files.erase(std::remove_if(files.begin(), files.end(), is_met), files.end());
    add(name, files);
  }

  /// The files that `list` gives, or none if it throws.
  template <class List>
  Files attempt(List list) {
    try {
      return list();
    } catch (const std::runtime_error& error) {
      faults_.emplace_back(error.what());
      return {};
    }
  }

  bool finish() const {
    warn_of_left_over(left_over_);
    for (const std::string& fault : faults_) say(fault);
    return faults_.empty();
  }

 private:
  /// Profiles of release 0.1 have no id, so those of one rank are taken for runs of their own.
  void add_run(FoundRun run, const analysis::Members& members, const Files& paths,
               std::vector<RankStatus>& ranks) {
    std::set<std::uint64_t> distinct;
    for (const std::size_t index : members) distinct.insert(ranks[index].header.rank);
    if (distinct.size() < members.size()) {
      for (const std::size_t index : members) {
        visit_({paths[index], {std::move(ranks[index])}, {paths[index]}});
      }
      return;
    }
    for (const std::size_t index : members) {
      run.ranks.push_back(std::move(ranks[index]));
      run.files.push_back(paths[index]);
    }
    visit_(run);
  }

  std::vector<Reading> read_new(const Files& files) {
    std::vector<Reading> readings;
    for (const std::string& file : files) readings.push_back({file, {}, {}});
    files_met_ += files.size();
    read_all(readings);
    return readings;
  }

  static std::string folder_key(const fs::path& folder) {
    return (folder / ".").lexically_normal();
  }

  /// It follows no link to a folder, which could lead in a circle, and opens no pipe, which could
  /// block. Returns false if it has met the folder before.
  bool search(const std::string& folder) {
    if (!folders_met_.insert(folder_key(folder)).second) return false;
    Files archives;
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
      } else if (has_archive_name(name) && !entry->is_other(gone)) {
        archives.push_back(entry->path());
      }
    }
    if (error)
      faults_.push_back("cannot read " + quote_path(folder) + ": " + error.message() + ".");
    tidy_file_list(files);
    tidy_file_list(folders);
    tidy_file_list(archives);
    add(folder, files);
    for (const std::string& archive : archives)
      add(archive, attempt([&] { return open_archive(archive); }));
    for (const std::string& inner : folders) search(inner);
    return true;
  }

  const std::function<void(const FoundRun&)>& visit_;
  Files faults_;
  Files left_over_;  ///< The files that a later run has not replaced.
  std::set<std::string> folders_met_;
  std::set<std::string> named_files_;
  std::size_t files_met_ = 0;
};

}  // namespace

bool find_runs(const std::vector<std::string>& names,
               const std::function<void(const FoundRun&)>& visit) {
  Finder finder(visit);
  Files others;
  std::error_code reading_will_tell;
  for (const std::string& name : names) {
    fs::is_directory(name, reading_will_tell) ? finder.add_folder(name) : others.push_back(name);
  }
  // Files that are named one by one, as by `run/*.json`, may be the ranks of one run.
  Files loose;
  for (const std::string& name : others) {
    if (names.size() > 1 && fs::exists(name, reading_will_tell) && !has_archive_name(name)) {
      loose.push_back(name);
    } else {
      finder.add_named(name, finder.attempt([&] { return profile_files(name, Programs::all); }));
    }
  }
  finder.add_named("", loose);
  return finder.finish();
}

}  // namespace kokkos_overlays::cli
