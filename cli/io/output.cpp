#include "cli/io/output.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <system_error>

#include "cli/io/console.hpp"
#include "profile/atomic_file.hpp"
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

}  // namespace

void refuse_to_overwrite(const std::string& output, const std::vector<std::string>& inputs) {
  std::error_code error;
  if (!std::filesystem::exists(output, error)) return;
  for (const std::string& input : inputs) {
    if (std::filesystem::equivalent(output, input, error)) {
      throw std::runtime_error("the output " + quote_path(output) + " would overwrite the input " +
                               quote_path(input) + ". Give -o another name.");
    }
  }
}

void check_writable(const std::string& path) {
  naming_the_file(path, [&] { const profile::AtomicFile trial(path); });
}

Output::Output(const std::string& path) : file_(path == "-" || path == "/dev/stdout" ? "" : path) {
  if (!file_.empty()) check_writable(file_);
}

bool Output::is_terminal() const { return file_.empty() && isatty(STDOUT_FILENO) != 0; }

std::size_t Output::width() const {
  const char* variable = std::getenv("COLUMNS");
  std::size_t columns = detail::parse_whole(variable != nullptr ? variable : "").value_or(0);
  winsize size{};
  if (columns == 0 && is_terminal() && ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0)
    columns = size.ws_col;
  constexpr std::size_t usual = 120;
  constexpr std::size_t narrowest = 30;
  return columns == 0 ? usual : std::max(columns, narrowest);
}

void Output::deliver(std::string_view text) const {
  if (!file_.empty()) {
    naming_the_file(file_, [&] {
      profile::AtomicFile file(file_);
      file.write(text);
      file.commit();
    });
  } else if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() ||
             std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to stdout");
  }
}

}  // namespace kokkos_overlays::cli
