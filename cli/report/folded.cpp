#include <algorithm>

#include "cli/report/figures.hpp"
#include "cli/report/formats.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

/// The format has no escapes: a `;` ends a frame, and a line end the stack.
std::string frame(const std::string& name) {
  std::string text = support::trim(name).empty() ? "(unnamed)" : support::printable(name);
  std::replace(text.begin(), text.end(), ';', ':');
  return text;
}

}  // namespace

std::string as_folded(const Run& run) {
  std::string text;
  for_each_kernel_row(run, [&](const Node& kernel, const std::vector<std::string>& regions) {
    const std::optional<double> seconds = kernel.tally.seconds();
    if (!seconds) return;
    for (const std::string& region : regions) text += frame(region) + ";";
    constexpr double nanoseconds_per_second = 1e9;
    text += frame(kernel.name) + " " + support::format_fixed(*seconds * nanoseconds_per_second, 0);
    text += '\n';
  });
  return text;
}

}  // namespace kokkos_overlays::cli
