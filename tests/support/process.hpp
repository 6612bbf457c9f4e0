// Child processes, scratch folders and the places of things, for tests and benchmarks.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <map>
#include <memory>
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

/// A child's exit status, or 128 + the signal that ended it; a timeout is SIGALRM.
///
/// A status other than 0 must be read. If its last copy is destroyed unread, the test fails. A
/// check of a child's memory, or of what it did not print, therefore cannot pass because the child
/// crashed, hung, was stopped by a sanitizer or was refused at start-up.
class ExitStatus {
 public:
  ExitStatus() = default;
  /// `err` is the child's standard error, for the message.
  ExitStatus(int value, const std::string& err);

  operator int() const;
  /// For a test that accepts any way for the child to end.
  void ignore() const;
  /// Printing a status does not count as reading it.
  friend std::ostream& operator<<(std::ostream& stream, const ExitStatus& status);

 private:
  struct Failure;
  int value_ = 0;
  std::shared_ptr<Failure> failure_;
};

/// Receives the message about a status that was never read. The default prints it and ends the
/// process, which suits a benchmark. Test programs record a failed check instead.
extern void (*on_unread_failure)(const std::string& message);

struct Outcome {
  ExitStatus status;
  std::string out;
  std::string err;
  double seconds = 0;
  double peak_megabytes = 0;
};

/// Runs `body` in a forked child, which then calls `exit(0)`.
Outcome run_forked(const std::function<void()>& body, const Options& options = {});
/// Runs a program, looked for on PATH.
Outcome run_program(std::vector<std::string> command, const Options& options = {});

std::string read_file(const std::string& path);
void write_file(const std::string& path, std::string_view text);
std::size_t occurrences(std::string_view text, std::string_view part);

std::string in_build(const std::string& relative);
std::string in_source(const std::string& relative);
/// `plugin("sampler")` is the built libkp_sampler.so.
std::string plugin(const std::string& name);
/// A file in the folder that KOKKOS_OVERLAYS_PEERS names, if it is there.
std::optional<std::string> peer(const std::string& relative);

/// A sanitizer or an emulator slows everything, changes memory use, and cannot be mixed with every
/// foreign program.
#if defined(KO_SANITIZED) || defined(KO_EMULATOR)
inline constexpr bool instrumented = true;
#else
inline constexpr bool instrumented = false;
#endif

/// How many of a property test's seeds are run. Under a sanitizer each process takes ten times as
/// long.
constexpr unsigned seeds_of(unsigned all) { return instrumented ? all / 4 : all; }

}  // namespace ko_test
