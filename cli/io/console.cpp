#include "cli/io/console.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <stdexcept>

#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

constexpr std::size_t files_per_update = 50;

}  // namespace

void say(std::string_view message) {
  std::fputs(("kokkos-overlay: " + std::string(message) + "\n").c_str(), stderr);
}

std::string quote_path(std::string_view path) {
  constexpr std::size_t longest = 400;
  return "'" + support::shorten(path, longest) + "'";
}

void refuse_value(std::string_view option, std::string_view value, std::string_view advice) {
  throw std::runtime_error(
      (std::string(option) + " " + support::quote(value) + " is not valid. ").append(advice));
}

Progress::Progress(std::size_t files) : files_(files), visible_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (shown_width_ > 0) std::fprintf(stderr, "\r%*s\r", static_cast<int>(shown_width_), "");
}

void Progress::show(std::size_t done) {
  if (done % files_per_update != 0 || !visible_) return;
  const std::string line = "Read " + std::to_string(done) + " of " + std::to_string(files_) +
                           " files (" + std::to_string(100 * done / files_) + "%)";
  shown_width_ = std::max(shown_width_, line.size());
  std::fprintf(stderr, "\r%-*s", static_cast<int>(shown_width_), line.c_str());
}

}  // namespace kokkos_overlays::cli
