#include "cli/io/load.hpp"

#include <algorithm>
#include <filesystem>
#include <future>
#include <map>
#include <numeric>
#include <optional>
#include <set>
#include <stdexcept>
#include <utility>

#include "analysis/merge.hpp"
#include "analysis/runs.hpp"
#include "cli/io/archives.hpp"
#include "cli/io/console.hpp"
#include "cli/io/files.hpp"
#include "cli/io/output.hpp"
#include "cli/sources/sources.hpp"
#include "profile/reader.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

namespace fs = std::filesystem;

/// `record -o run.json` on one rank and later on several leaves the first run under that name.
void warn_if_outdated(const fs::path& file) {
  const fs::path of_rank = fs::path(file).replace_extension(".0" + file.extension().string());
  std::error_code none;
  const fs::file_time_type written = fs::last_write_time(of_rank, none);
  if (none || written <= fs::last_write_time(file, none)) return;
  say("warning: " + quote_path(file.native()) + " is older than " + quote_path(of_rank.native()) +
      ", which may be of a later run with several ranks. To see that run, name its files.");
}

/// Hands out the profiles of files. Parsing takes most of a merge's time, so the next few files are
/// parsed on other threads.
class ProfileSource {
 public:
  explicit ProfileSource(const std::vector<std::string>& files) : files_(files) {}

  profile::Profile take(std::size_t index) {
    constexpr std::size_t read_ahead = 4;
    for (std::size_t next = index; next < std::min(index + read_ahead, files_.size()); ++next) {
      if (parsing_.count(next) == 0 && can_be_read_again(files_[next])) {
        parsing_[next] = std::async(read_profile, files_[next], profile::Extent::whole);
      }
    }
    if (auto parsing = parsing_.extract(index)) return parsing.mapped().get();
    // The merge may ask for a profile twice, but a pipe can be read only once.
    if (piped_.count(index) == 0) piped_[index] = profile::read(files_[index]);
    return piped_[index];
  }

 private:
  const std::vector<std::string>& files_;
  std::map<std::size_t, std::future<profile::Profile>> parsing_;
  std::map<std::size_t, profile::Profile> piped_;
};

/// The files of some name, which are nearly always of one run.
class RunLoader {
 public:
  explicit RunLoader(const std::vector<std::string>& files) : files_(files), source_(files) {}

  /// Returns nothing as soon as a file may be of another run than the first.
  std::optional<profile::Profile> merge_if_one_run() {
    std::optional<std::string> run_id;
    std::map<std::uint64_t, std::size_t> file_of_rank;
    struct OtherRun {};
    try {
      return merge(all_files(), [&](std::size_t index, const profile::Header& header) {
        if (index == 0) run_id = header.run_id;
        const bool repeats = file_of_rank.emplace(header.rank, index).first->second != index;
        if (header.run_id != run_id || (run_id && repeats)) throw OtherRun{};
      });
    } catch (const OtherRun&) {
      return std::nullopt;
    }
  }

  profile::Profile merge(
      const analysis::Members& members,
      const std::function<void(std::size_t, const profile::Header&)>& check = {}) {
    std::vector<std::string> names;
    for (const std::size_t index : members) names.push_back(quote_path(files_[index]));
    Progress progress(members.size());
    return analysis::merge(names, [&](std::size_t index) {
      progress.show(index + 1);
      profile::Profile part = source_.take(members[index]);
      if (check) check(index, part);
      return part;
    });
  }

  /// The runs, earliest first. It warns of the files that it leaves out.
  std::vector<analysis::Members> sort() {
    for (std::size_t index = 0; index < files_.size(); ++index) {
      try {
        headers_.push_back(source_.take(index));
      } catch (const profile::BadProfile& error) {
        throw std::runtime_error("cannot use " + quote_path(files_[index]) + ": " + error.what() +
                                 ".");
      }
    }
    analysis::Runs runs = analysis::sort_into_runs(files_, headers_);
    std::vector<std::string> left_over;
    for (const std::size_t index : runs.left_over) left_over.push_back(files_[index]);
    warn_of_left_over(left_over);
    return std::move(runs.current);
  }

  /// The earliest run and its files. It warns of any others.
  std::pair<profile::Profile, analysis::Members> first_run() {
    if (std::optional<profile::Profile> run = merge_if_one_run())
      return {std::move(*run), all_files()};
    const std::vector<analysis::Members> runs = sort();
    refuse_strangers(runs);
    if (runs.size() > 1) {
      say("warning: these files are of " + std::to_string(runs.size()) +
          " runs, and only the first is used. To choose another, add @N to the name:" + list(runs));
    }
    return {merge(runs.front()), runs.front()};
  }

  /// Throws unless the runs are those of one recording or job.
  void refuse_strangers(const std::vector<analysis::Members>& runs) const {
    const std::size_t first = runs.front().front();
    for (auto run = runs.begin() + 1; run != runs.end(); ++run) {
      if (analysis::belong_together(headers_[first], headers_[run->front()])) continue;
      const bool same_rank = headers_[first].rank == headers_[run->front()].rank;
      throw std::runtime_error(
          "cannot use " + quote_path(files_[run->front()]) + ": " +
          (same_rank ? "its rank is a duplicate, and " : "") + "it is of another run than " +
          quote_path(files_[first]) +
          ". Give the files of one run only, or add @N to the name:" + list(runs));
    }
  }

  /// A line for each of the first few runs.
  std::string list(const std::vector<analysis::Members>& runs) const {
    constexpr std::size_t most = 10;
    std::string text;
    for (std::size_t i = 0; i < std::min(most, runs.size()); ++i) {
      const profile::Header& header = headers_[runs[i].front()];
      text += "\n  @" + std::to_string(i + 1) + "  " +
              support::shorten(header.started.value_or("-")) + "  " +
              support::count_of(runs[i].size(), "file", "files") + "  " +
              support::shorten(support::join(header.command, " "));
    }
    if (runs.size() > most) text += "\n  and so on, up to @" + std::to_string(runs.size());
    return text;
  }

 private:
  analysis::Members all_files() const {
    analysis::Members all(files_.size());
    std::iota(all.begin(), all.end(), 0);
    return all;
  }

  const std::vector<std::string>& files_;
  ProfileSource source_;
  std::vector<profile::Header> headers_;
};

analysis::Run with_sources(profile::Profile merged) {
  find_sources(merged);
  return analysis::Run(std::move(merged));
}

/// The files of the run that `NAME@N` stands for, or nothing for any other name.
std::vector<std::string> files_of_numbered_run(const std::string& name) {
  const std::size_t at = name.rfind('@');
  if (at == std::string::npos || at == 0 || at + 1 == name.size() ||
      name.find_first_not_of("0123456789", at + 1) != std::string::npos) {
    return {};
  }
  const std::vector<std::string> all = profile_files(name.substr(0, at), Programs::all);
  RunLoader loader(all);
  const std::vector<analysis::Members> runs = loader.sort();
  const std::uint64_t number = support::parse_whole(name.substr(at + 1)).value_or(0);
  if (number == 0 || number > runs.size()) {
    throw std::runtime_error("there is no run " + quote_path(name) +
                             ". Accepted:" + loader.list(runs));
  }
  std::vector<std::string> files;
  for (const std::size_t index : runs[number - 1]) files.push_back(all[index]);
  return files;
}

/// The profiles of a job whose folder has been packed since, or of a name within an archive.
std::vector<std::string> packed_files_of(std::string name) {
  std::error_code none;
  name.erase(name.find_last_not_of('/') + 1);
  if (fs::is_regular_file(name + ".tar.gz", none)) {
    if (fs::exists(name + "-2.tar.gz", none))
      say("warning: this job ran again, and that is in " + quote_path(name + "-2.tar.gz") + ".");
    return open_archive(name + ".tar.gz");
  }
  fs::path archive = fs::path(name).parent_path();
  while (archive.has_relative_path() && !fs::exists(archive, none)) archive = archive.parent_path();
  if (!has_archive_name(archive) || !fs::is_regular_file(archive, none)) return {};
  std::vector<std::string> files;
  for (std::string& file : open_archive(archive)) {
    if (support::starts_with(file + "/", name + "/")) files.push_back(std::move(file));
  }
  return files;
}

}  // namespace

std::vector<std::string> profile_files(const std::string& name, Programs programs) {
  std::error_code reading_will_tell;
  const fs::file_type type = fs::status(name, reading_will_tell).type();
  if (type == fs::file_type::directory) return files_of_folder(name);
  if (type == fs::file_type::not_found) {
    std::vector<std::string> files = files_in_place_of(name);
    if (files.empty()) files = files_of_numbered_run(name);
    if (!files.empty()) return files;
    if (files = packed_files_of(name); files.empty()) refuse_missing(name);
    return files;
  }
  if (has_archive_name(name)) {
    std::vector<std::string> files = open_archive(name);
    if (files.empty())
      throw std::runtime_error("the archive " + quote_path(name) + " holds no profile (*.json).");
    return files;
  }
  std::vector<std::string> files = files_recorded_with(name);
  if (files.empty()) {
    warn_if_outdated(name);
  } else if (programs == Programs::first) {
    say("warning: the same record ran other programs, which are left out: " +
        support::quote_some(files) + ".");
    files.clear();
  }
  files.insert(files.begin(), name);
  return files;
}

std::vector<std::string> profile_files(const std::vector<std::string>& names, Programs programs) {
  std::vector<std::string> files;
  for (const std::string& name : names) {
    const std::vector<std::string> more = profile_files(name, programs);
    files.insert(files.end(), more.begin(), more.end());
  }
  return files;
}

void warn_of_left_over(const std::vector<std::string>& files) {
  if (files.empty()) return;
  say("warning: these files are of an earlier run into the same name, and are left out: " +
      support::quote_some(files) + ".");
}

analysis::Run load_run(const std::vector<std::string>& files) {
  return with_sources(RunLoader(files).first_run().first);
}

analysis::Side load_each(const std::vector<std::string>& names, const std::string& output) {
  analysis::Side side;
  std::set<std::string> seen;
  for (const std::string& name : names) {
    const std::vector<std::string> files = profile_files(name);
    refuse_to_overwrite(output, files);
    std::error_code is_pipe;
    const fs::path first = fs::weakly_canonical(files.front(), is_pipe);
    if (can_be_read_again(files.front()) &&
        !seen.insert(is_pipe ? files.front() : first.native()).second) {
      throw std::runtime_error("cannot compare " + quote_path(name) +
                               ": it is given twice on one side, which would hide the noise "
                               "between runs.");
    }
    side.push_back(analysis::to_compare(quote_path(name), RunLoader(files).first_run().first));
    close_archives();
  }
  return side;
}

void for_each_part(const std::vector<std::string>& files,
                   const std::function<void(const analysis::Run&, std::size_t parts)>& begin,
                   const std::function<void(const analysis::Run&)>& visit) {
  RunLoader loader(files);
  const auto [run, members] = loader.first_run();
  begin(analysis::Run(run), members.size());
  for (const std::size_t index : members) visit(analysis::Run(loader.merge({index})));
}

void for_each_run(const std::vector<std::string>& files, const RunVisitor& visit) {
  RunLoader loader(files);
  if (std::optional<profile::Profile> run = loader.merge_if_one_run())
    return visit(with_sources(std::move(*run)), 1, 1);
  const std::vector<analysis::Members> runs = loader.sort();
  loader.refuse_strangers(runs);
  for (std::size_t i = 0; i < runs.size(); ++i)
    visit(with_sources(loader.merge(runs[i])), i + 1, runs.size());
}

}  // namespace kokkos_overlays::cli
