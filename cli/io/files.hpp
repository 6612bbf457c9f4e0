// The files that a name on the command line stands for.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace kokkos_overlays::cli {

/// Whether a file of this name, without its folder, is taken for a profile.
bool has_profile_name(const std::filesystem::path& name);
/// Sorts paths that differ in a number by that number. Of a file and its copy with `.gz`, it keeps
/// the file.
void tidy_file_list(std::vector<std::string>& files);

/// The `.json` and `.json.gz` files of a folder. Throws if there are none.
std::vector<std::string> files_of_folder(const std::string& folder);

/// The message for a folder without profiles, with the likely causes.
std::string describe_empty_folder(const std::string& folder);

/// The files that were written in place of `run.json`: `run.1.json` by a rank, `run.HOST.PID.json`
/// by a process, and `run.program-2.json` by a later program.
std::vector<std::string> files_in_place_of(const std::string& path);

/// The others of those that the same `record` wrote as the file `path` itself.
std::vector<std::string> files_recorded_with(const std::string& path);

/// Throws the error for a name that stands for no file.
[[noreturn]] void refuse_missing(const std::string& name);

}  // namespace kokkos_overlays::cli
