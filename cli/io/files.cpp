#include "cli/io/files.hpp"

#include <algorithm>
#include <filesystem>
#include <stdexcept>

#include "cli/io/archives.hpp"
#include "cli/io/console.hpp"
#include "profile/output_path.hpp"
#include "profile/reader.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* likely_causes =
    " If a run should have written one, the likely causes are:\n"
    "  - the program does not use Kokkos, or ended before Kokkos::initialize;\n"
    "  - it was killed before its first flush, within a second of Kokkos::initialize;\n"
    "  - its Kokkos was built without libdl (Kokkos_ENABLE_LIBDL=OFF), and so loads no tools;\n"
    "  - the launcher did not pass the variables on: put `kokkos-overlay record` after mpirun.";

fs::path without_gz(fs::path name) {
  return name.extension() == ".gz" ? name.replace_extension() : name;
}

template <class Predicate>
std::vector<std::string> files_in(const fs::path& folder, std::error_code& error,
                                  Predicate wanted) {
  std::vector<std::string> files;
  for (const auto& entry : fs::directory_iterator(folder.empty() ? "." : folder, error)) {
    const fs::path name = entry.path().filename();
    if (wanted(name)) files.push_back((folder / name).string());
  }
  tidy_file_list(files);
  return files;
}

}  // namespace

bool has_profile_name(const fs::path& name) {
  return name.native()[0] != '.' &&
         support::lowercase(without_gz(name).extension().native()) == ".json";
}

void tidy_file_list(std::vector<std::string>& files) {
  // Shorter first puts rank 2 before rank 10.
  const auto is_before = [](const std::string& a, const std::string& b) {
    return a.size() != b.size() ? a.size() < b.size() : a < b;
  };
  std::sort(files.begin(), files.end(), is_before);
  std::vector<std::string> kept;
  for (std::string& file : files) {
    const bool is_copy =
        support::ends_with(file, ".gz") &&
        std::binary_search(kept.begin(), kept.end(), without_gz(file).native(), is_before);
    if (!is_copy) kept.push_back(std::move(file));
  }
  files = std::move(kept);
}

std::vector<std::string> files_of_folder(const std::string& folder) {
  std::error_code error;
  std::vector<std::string> files = files_in(folder, error, has_profile_name);
  if (error) {
    throw std::runtime_error("cannot read " + quote_path(folder) + ": " + error.message() + ".");
  }
  const auto may_be_job = [&](const fs::path& name) {
    std::error_code gone;
    return has_archive_name(name) ||
           (name.native()[0] != '.' && fs::is_directory(folder / name, gone));
  };
  if (files.empty() && !files_in(folder, error, may_be_job).empty()) {
    throw std::runtime_error(
        "the folder " + quote_path(folder) +
        " holds no profile (*.json), but other folders or archives. Name one of those. "
        "kokkos-overlay status lists the runs in all of them, and kokkos-overlay survey ranks "
        "them.");
  }
  if (files.empty()) throw std::runtime_error(describe_empty_folder(folder));
  return files;
}

std::string describe_empty_folder(const std::string& folder) {
  return "the folder " + quote_path(folder) + " holds no profile (*.json)." + likely_causes;
}

std::vector<std::string> files_in_place_of(const std::string& path) {
  const fs::path plain = without_gz(path);
  const std::string start = plain.stem().string() + ".";
  std::error_code no_folder;
  return files_in(plain.parent_path(), no_folder, [&](const fs::path& file) {
    const fs::path name = profile::path_of_first_program(without_gz(file));
    if (name == plain.filename()) return name != file;
    const fs::path numbered = plain.has_extension() ? name.stem() : name;
    const std::string number = numbered.extension().string();
    return (!plain.has_extension() || name.extension() == plain.extension()) &&
           support::starts_with(numbered.native(), start) && number.size() > 1 &&
           number.find_first_not_of("0123456789", 1) == std::string::npos;
  });
}

std::vector<std::string> files_recorded_with(const std::string& path) {
  const auto own = profile::header_of_rank(path);
  if (!own || !own->record_id) return {};
  std::vector<std::string> files = files_in_place_of(path);
  const auto is_foreign = [&](const std::string& file) {
    const auto other = profile::header_of_rank(file);
    return !other || other->record_id != own->record_id;
  };
  files.erase(std::remove_if(files.begin(), files.end(), is_foreign), files.end());
  return files;
}

void refuse_missing(const std::string& name) {
  throw std::runtime_error("there is no profile " + quote_path(name) + ": no such file or folder." +
                           likely_causes);
}

}  // namespace kokkos_overlays::cli
