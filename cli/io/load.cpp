#include "cli/io/load.hpp"

#include <algorithm>
#include <filesystem>
#include <future>
#include <map>
#include <stdexcept>
#include <utility>

#include "analysis/merge.hpp"
#include "cli/io/console.hpp"
#include "profile/reader.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* likely_causes =
    " If a run should have written one, the likely causes are:\n"
    "  - the program does not use Kokkos, or ended before Kokkos::initialize;\n"
    "  - its Kokkos was built without libdl (Kokkos_ENABLE_LIBDL=OFF), and so loads no tools;\n"
    "  - the launcher did not pass the variables on: put `kokkos-overlay record` after mpirun.";

template <class Predicate>
std::vector<std::string> files_in(const fs::path& folder, std::error_code& error,
                                  Predicate wanted) {
  std::vector<std::string> files;
  for (const auto& entry : fs::directory_iterator(folder.empty() ? "." : folder, error)) {
    const fs::path name = entry.path().filename();
    if (wanted(name)) files.push_back((folder / name).string());
  }
  // Shorter first puts rank 2 before rank 10.
  std::sort(files.begin(), files.end(), [](const std::string& a, const std::string& b) {
    return a.size() != b.size() ? a.size() < b.size() : a < b;
  });
  return files;
}

std::vector<std::string> files_of_folder(const std::string& folder) {
  std::error_code error;
  std::vector<std::string> files = files_in(folder, error, [](const fs::path& name) {
    return name.native()[0] != '.' && support::lowercase(name.extension().native()) == ".json";
  });
  if (error) {
    throw std::runtime_error("cannot read " + quote_path(folder) + ": " + error.message() + ".");
  }
  if (files.empty()) {
    throw std::runtime_error("the folder " + quote_path(folder) + " holds no profile (*.json)." +
                             likely_causes);
  }
  return files;
}

std::vector<std::string> files_in_place_of(const fs::path& missing) {
  const std::string start = missing.stem().string() + ".";
  std::error_code no_folder;
  std::vector<std::string> files =
      files_in(missing.parent_path(), no_folder, [&](const fs::path& name) {
        const fs::path numbered = missing.has_extension() ? name.stem() : name;
        const std::string number = numbered.extension().string();
        return (!missing.has_extension() || name.extension() == missing.extension()) &&
               support::starts_with(numbered.native(), start) && number.size() > 1 &&
               number.find_first_not_of("0123456789", 1) == std::string::npos;
      });
  if (files.empty()) {
    throw std::runtime_error("there is no profile " + quote_path(missing.native()) +
                             ": no such file or folder." + likely_causes);
  }
  return files;
}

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
      std::error_code reading_will_tell;
      if (parsing_.count(next) == 0 && fs::is_regular_file(files_[next], reading_will_tell)) {
        parsing_[next] = std::async(profile::read, files_[next]);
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

}  // namespace

std::vector<std::string> profile_files(const std::string& name) {
  std::error_code reading_will_tell;
  const fs::file_type type = fs::status(name, reading_will_tell).type();
  if (type == fs::file_type::directory) return files_of_folder(name);
  if (type == fs::file_type::not_found) return files_in_place_of(name);
  warn_if_outdated(name);
  return {name};
}

analysis::Run load_run(const std::vector<std::string>& files) {
  std::vector<std::string> names(files.size());
  std::transform(files.begin(), files.end(), names.begin(), quote_path);
  Progress progress(files.size());
  ProfileSource source(files);
  return analysis::Run(analysis::merge(names, [&](std::size_t index) {
    progress.show(index + 1);
    return source.take(index);
  }));
}

}  // namespace kokkos_overlays::cli
