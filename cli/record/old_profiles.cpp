#include "cli/record/old_profiles.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <stdexcept>

#include "cli/io/files.hpp"
#include "profile/identity.hpp"
#include "profile/output_path.hpp"
#include "profile/reader.hpp"

namespace kokkos_overlays::cli {
namespace {

namespace fs = std::filesystem;

/// A file that no sampler wrote stays until a profile replaces it, and a link stays as a link.
void remove_profile(const std::string& path) {
  std::error_code stays;
  if (profile::header_of_rank(path)) fs::remove(fs::canonical(path, stays), stays);
  fs::remove(profile::claim_of(path), stays);
}

/// A program that was killed early has left only its claim.
void remove_all_programs(const std::string& path) {
  std::error_code absent;
  for (unsigned program = 1;; ++program) {
    const std::string file = profile::path_of_program(path, program);
    const bool there = fs::exists(file, absent) || fs::exists(profile::claim_of(file), absent);
    if (program > 1 && !there) return;
    remove_profile(file);
  }
}

/// The user may have named a run of one rank `run.1.json`, so the rank in the file must match.
void remove_ranks_from(std::uint64_t lowest, const std::string& pattern, const std::string& path) {
  for (const std::string& file : files_in_place_of(path)) {
    const auto header = profile::header_of_rank(file);
    if (!header || header->ranks == 1U || header->rank < lowest) continue;
    const std::string first =
        profile::expand_output_path(pattern, {header->rank, header->ranks, ""});
    if (profile::path_of_first_program(file) == first) remove_profile(file);
  }
}

}  // namespace

void begin_recording(const std::string& pattern, const support::Rank& rank, Launch& launch) {
  std::string path;
  try {
    path = profile::expand_output_path(pattern, rank);
  } catch (const std::invalid_argument&) {
    return;  // Under ON_ERROR=warn the sampler says what is wrong.
  }
  const auto earlier = profile::header_of_rank(path);
  launch.set(profile::record_id_variable,
             profile::new_id(rank, earlier ? earlier->record_id.value_or("") : ""));
  launch.unset(profile::record_mode_variable);
  if (earlier) {
    std::error_code gone;
    const fs::perms mode = fs::status(path, gone).permissions();
    if (!gone)
      launch.set(profile::record_mode_variable, fmt::format("{:o}", static_cast<unsigned>(mode)));
  }
  remove_all_programs(path);
  if (rank.index != 0) return;

  // The other ranks of this launch remove their own files, and may have written new ones already.
  std::string without_rank;
  try {
    without_rank = profile::expand_output_path(pattern, {0, 1, rank.variable});
  } catch (const std::invalid_argument&) {
    return;  // A folder has that name.
  }
  if (without_rank != path) remove_all_programs(without_rank);
  if (rank.count) remove_ranks_from(rank.has_peers() ? *rank.count : 0, pattern, without_rank);
}

}  // namespace kokkos_overlays::cli
