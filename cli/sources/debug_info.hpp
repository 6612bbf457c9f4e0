// What a module's debug information says about some of its addresses.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "profile/code.hpp"

namespace kokkos_overlays::cli {

struct CodePoint {
  /// The instruction's own line, and then those of the calls that were inlined around it.
  std::vector<profile::Source> lines;
  std::string symbol;  ///< As the linker has it. It is empty if it is unknown.
};

/// By offset.
using CodePoints = std::map<std::uint64_t, CodePoint>;

/// Fills in what is known of the points, from local files with the module's build id only. If there
/// are no lines, it returns why, as words that follow the module's name.
std::string read_debug_info(const profile::Module& module, CodePoints& points);

}  // namespace kokkos_overlays::cli
