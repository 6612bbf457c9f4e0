#include <algorithm>

#include "cli/report/formats.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

/// The format has no escapes: a `;` ends a frame, and a line end ends the stack.
std::string frame(const std::string& name) {
  std::string text = support::trim(name).empty() ? "(unnamed)" : support::printable(name);
  std::replace(text.begin(), text.end(), ';', ':');
  return text;
}

/// Flame graph tools take a number at the end of the stack, as in `RK stage 2`, for a second count.
std::string last_frame(const std::string& name) {
  std::string text = frame(name);
  text.erase(text.find_last_not_of(' ') + 1);
  const std::size_t before_number = text.find_last_not_of("0123456789.");
  if (before_number != std::string::npos && text[before_number] == ' ') text[before_number] = '_';
  return text;
}

}  // namespace

std::string as_folded(const Run& run) {
  std::string text;
  const auto add = [&](const std::string& stack, const Node& leaf) {
    constexpr double nanoseconds_per_second = 1e9;
    text += stack + last_frame(tree_name_of(leaf)) + " " +
            support::format_fixed(leaf.tree_seconds * nanoseconds_per_second, 0) + "\n";
  };
  for_each_node(run, [&](const Node& node, const profile::Path& regions) {
    const bool has_time = run.is_whole() ? node.tree_seconds > 0 : node.tally.seconds().has_value();
    if (node.is_region() || !has_time) return;
    std::string stack;
    for (const std::string& region : regions) stack += frame(region) + ";";
    if (node.children.empty()) add(stack, node);
    for (const Node& function : node.children) add(stack + frame(node.name) + ";", function);
  });
  return text;
}

}  // namespace kokkos_overlays::cli
