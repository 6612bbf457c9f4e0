// Child processes, scratch folders and the places of things, for tests and benchmarks.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ko_test {

using Environment = std::map<std::string, std::string>;

/// A folder that is removed, with all in it, at the end of its scope.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const std::filesystem::path& path() const { return path_; }
  std::string operator/(const std::string& name) const { return (path_ / name).string(); }
  /// The names in the folder, sorted.
  std::vector<std::string> files() const;

 private:
  std::filesystem::path path_;
};

struct Options {
  /// Added to ours, less every `KOKKOS_*`, `KOKKOSP_*` and launcher variable of ours.
  Environment environment = {};
  std::string directory = {};  ///< Empty: a scratch folder.
  unsigned timeout_seconds = 120;
};

struct Outcome {
  int status = 0;  ///< The exit status, or 128 + the signal; a timeout is SIGALRM.
  std::string out;
  std::string err;
  double seconds = 0;
  double peak_megabytes = 0;
};

/// Runs `body` in a forked child, which then calls `exit(0)`.
Outcome run_forked(const std::function<void()>& body, const Options& options = {});
/// Runs a program, looked for on PATH.
Outcome run_program(const std::vector<std::string>& command, const Options& options = {});

std::string read_file(const std::string& path);
void write_file(const std::string& path, std::string_view text);
std::size_t occurrences(std::string_view text, std::string_view part);

std::string in_build(const std::string& relative);
std::string in_source(const std::string& relative);
/// `plugin("sampler")` is the built libkp_sampler.so.
std::string plugin(const std::string& name);
/// A file in the folder that KOKKOS_OVERLAYS_PEERS names, if it is there.
std::optional<std::string> peer(const std::string& relative);

/// Sanitizers change memory use and cannot be mixed with every foreign program.
#ifdef KO_SANITIZED
inline constexpr bool sanitized = true;
#else
inline constexpr bool sanitized = false;
#endif

}  // namespace ko_test
