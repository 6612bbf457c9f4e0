#include "support/known_tools.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace kokkos_overlays::support {

KnownTool recognize_tool(std::string_view path) {
  const std::string_view file = file_name_of(path);
  // The CMake build of kokkos-tools uses the first name, and its makefile the second. Our own
  // sampler is libkp_sampler.so.
  if (contains(file, "kokkos_sampler") || starts_with(file, "kp_sampler")) {
    return KnownTool::kokkos_tools_sampler;
  }
  if (contains(file, "kernel_filter")) return KnownTool::kokkos_tools_filter;
  if (contains(file, "space_time_stack")) return KnownTool::space_time_stack;
  if (starts_with(file, "libTAU")) return KnownTool::tau;
  if (starts_with(file, "libkp_nsight")) return KnownTool::nsight_overlay;
  return KnownTool::unknown;
}

bool lists_tool(const std::vector<std::string>& paths, KnownTool tool) {
  return std::any_of(paths.begin(), paths.end(),
                     [&](const std::string& path) { return recognize_tool(path) == tool; });
}

bool is_kokkos_tools_overlay(std::string_view path) {
  const KnownTool tool = recognize_tool(path);
  return tool == KnownTool::kokkos_tools_sampler || tool == KnownTool::kokkos_tools_filter;
}

}  // namespace kokkos_overlays::support
