#include "cli/record/profile_name.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <ctime>
#include <filesystem>
#include <stdexcept>
#include <system_error>

#include "cli/io/console.hpp"
#include "cli/io/output.hpp"
#include "profile/output_path.hpp"
#include "support/job.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

constexpr const char* name_start = "kokkos-profile-";
constexpr const char* time_format = "%Y%m%d-%H%M%S";
/// `report run.json` takes these files for that run's.
constexpr const char* per_process = ".%h.%p";

std::string as_file_name(std::string text) {
  constexpr std::size_t longest = 80;
  text.erase(0, text.size() - std::min(text.size(), longest));
  std::replace_if(
      text.begin(), text.end(), [](unsigned char letter) { return std::isalnum(letter) == 0; },
      '-');
  return text;
}

std::string numbered(const std::string& stem, unsigned attempt) {
  return attempt == 1 ? stem : stem + "-" + std::to_string(attempt);
}

/// False if an earlier run has this rank's place in the folder.
bool claim(const std::string& folder, const support::Rank& rank, bool must_be_writable) {
  const std::string mark = folder + "/.rank-" + std::to_string(rank.index);
  const bool have_folder = mkdir(folder.c_str(), 0777) == 0 || errno == EEXIST;
  const int file = have_folder ? open(mark.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0666) : -1;
  if (file >= 0) close(file);
  const int cause = errno;
  if (file >= 0 || cause == EEXIST) return file >= 0;
  if (!must_be_writable) return true;
  throw std::system_error(cause, std::generic_category(), "cannot write " + quote_path(folder));
}

/// The clock cannot name the folder, since ranks start at different times. A launch's id can come
/// again, so each rank also leaves a mark, and moves on from a folder that has its mark already.
std::string claim_folder(const support::Rank& rank, bool must_be_writable) {
  const std::string launch = support::launch_id(rank);
  const std::string id = as_file_name(launch.empty() ? support::variable("SLURM_JOB_ID") : launch);
  const std::string stem = name_start + (id.empty() ? "" : id + "-") +
                           (rank.count ? std::to_string(*rank.count) : "") + "ranks";
  unsigned attempt = 1;
  while (!claim(numbered(stem, attempt), rank, must_be_writable)) ++attempt;
  return numbered(stem, attempt);
}

std::string unused_stem() {
  const std::time_t now = std::time(nullptr);
  std::array<char, 32> time{};
  std::strftime(time.data(), time.size(), time_format, std::localtime(&now));
  const std::string stem = name_start + std::string(time.data()) + "-" + std::to_string(getpid());
  unsigned attempt = 1;
  while (access((numbered(stem, attempt) + ".json").c_str(), F_OK) == 0) ++attempt;
  return numbered(stem, attempt);
}

}  // namespace

ProfileName fresh_profile_name(const support::Rank& rank, bool only_process,
                               bool must_be_writable) {
  const std::string end = std::string(only_process ? "" : per_process) + ".json";
  if (rank.has_peers()) {
    const std::string folder = claim_folder(rank, must_be_writable);
    return {anchored(folder + "/rank-%r" + end), folder};
  }
  const std::string stem = unused_stem();
  return {anchored(stem + end), stem + ".json"};
}

std::string fresh_profile_name_in_script() {
  return name_start + std::string("\"$(date +") + time_format + ")\"" + per_process + ".json";
}

std::string anchored(const std::string& pattern) {
  // A variable at the start may hold an absolute path.
  for (const char* start : {"/", "~/", "%q{"}) {
    if (support::starts_with(pattern, start)) return pattern;
  }
  const std::string folder =
      support::replace_all(std::filesystem::current_path().native(), "%", "%%");
  return (std::filesystem::path(folder) / pattern).string();
}

void check_profile_name(const std::string& pattern, const support::Rank& rank,
                        const std::vector<std::string>& inputs, bool must_be_writable) {
  std::string path;
  try {
    path = profile::expand_output_path(pattern, rank);
  } catch (const std::invalid_argument& error) {
    if (!must_be_writable) return;
    throw std::runtime_error("cannot write " + quote_path(pattern) + ": " + error.what() +
                             ". Accepted: a file's path, with %r, %p, %h, %q{VAR} or %%.");
  }
  refuse_to_overwrite(path, inputs);
  if (!must_be_writable) return;
  // The sampler creates such a folder, whose name may depend on its process.
  std::filesystem::path first_missing = path;
  std::error_code checked_below;
  while (profile::folder_has_placeholder(pattern) &&
         std::filesystem::status(first_missing.parent_path(), checked_below).type() ==
             std::filesystem::file_type::not_found) {
    first_missing = first_missing.parent_path();
  }
  check_writable(first_missing, rank.index);
}

}  // namespace kokkos_overlays::cli
