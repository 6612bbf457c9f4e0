// The libraries that need special treatment. Nothing that they export sets them apart, so they are
// recognized by their file names.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kokkos_overlays::support {

enum class KnownTool : std::uint8_t {
  unknown,
  kokkos_tools_sampler,
  kokkos_tools_filter,
  space_time_stack,
  tau,
  nsight_overlay,
};

KnownTool recognize_tool(std::string_view path);

bool lists_tool(const std::vector<std::string>& paths, KnownTool tool);

/// Whether the library is the sampler or the filter of kokkos-tools. These load the next entry of
/// the list themselves.
bool is_kokkos_tools_overlay(std::string_view path);

}  // namespace kokkos_overlays::support
