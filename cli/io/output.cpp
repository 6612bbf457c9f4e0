#include "cli/io/output.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <system_error>

#include "cli/io/archives.hpp"
#include "cli/io/console.hpp"
#include "support/atomic_file.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

template <class Action>
void naming_the_file(const std::string& path, Action action) {
  try {
    action();
  } catch (const std::runtime_error& error) {
    throw std::runtime_error("cannot write " + quote_path(path) + ": " + error.what() + ".");
  }
}

bool is_device_or_pipe(const std::string& path) {
  std::error_code error;
  return std::filesystem::is_character_file(path, error) || std::filesystem::is_fifo(path, error);
}

void write_to(std::FILE* stream, std::string_view text) {
  if (stream == nullptr || std::fwrite(text.data(), 1, text.size(), stream) != text.size() ||
      std::fflush(stream) != 0) {
    throw std::system_error(errno, std::generic_category());
  }
}

}  // namespace

void refuse_to_overwrite(const std::string& output, const std::vector<std::string>& inputs) {
  std::error_code error;
  if (!std::filesystem::exists(output, error)) return;
  for (const std::string& input : inputs) {
    if (std::filesystem::equivalent(output, file_that_holds(input), error)) {
      throw std::runtime_error("the output " + quote_path(output) + " would overwrite the input " +
                               quote_path(input) + ". Give -o another name.");
    }
  }
}

void check_writable(const std::string& path, std::uint64_t rank) {
  naming_the_file(path, [&] { support::AtomicFile::check(path, rank); });
}

Output::Output(const std::string& path) : file_(path == "-" || path == "/dev/stdout" ? "" : path) {
  if (!file_.empty() && !is_device_or_pipe(file_)) check_writable(file_);
}

bool Output::is_terminal() const { return file_.empty() && isatty(STDOUT_FILENO) != 0; }

std::size_t Output::width() const {
  std::size_t columns = support::parse_whole(support::or_empty(std::getenv("COLUMNS"))).value_or(0);
  winsize size{};
  if (columns == 0 && is_terminal() && ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0)
    columns = size.ws_col;
  constexpr std::size_t usual = 120;
  constexpr std::size_t narrowest = 30;
  return columns == 0 ? usual : std::max(columns, narrowest);
}

void Output::stream(const std::function<void(const Sink&)>& produce) const {
  const std::string name = file_.empty() ? "stdout" : file_;
  if (file_.empty() || is_device_or_pipe(file_)) {
    // A stream cannot be replaced. It is the command's only result, so stdout can make way.
    std::FILE* out = file_.empty() ? stdout : std::freopen(file_.c_str(), "w", stdout);
    return produce(
        [&](std::string_view text) { naming_the_file(name, [&] { write_to(out, text); }); });
  }
  std::optional<support::AtomicFile> file;
  naming_the_file(name, [&] { file.emplace(file_); });
  produce([&](std::string_view text) { naming_the_file(name, [&] { file->write(text); }); });
  naming_the_file(name, [&] { file->commit(); });
}

std::string choose_format(const std::string& given, const std::string& output,
                          const std::vector<std::string>& formats) {
  if (!given.empty()) return given;
  const std::string extension =
      support::lowercase(std::filesystem::path(output).extension().native());
  for (const std::string& format : formats) {
    if (extension == "." + format) return format;
  }
  return "table";
}

}  // namespace kokkos_overlays::cli
