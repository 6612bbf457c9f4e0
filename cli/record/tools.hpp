// From the value of --tool to a library, and to the command that the tool needs around the program.
#pragma once

#include <string>
#include <vector>

namespace kokkos_overlays::cli {

struct Tool {
  std::string library;               ///< Its entry in the list.
  std::vector<std::string> wrapper;  ///< Goes before the program.
  std::string captured_kernel;       ///< Only for `ncu:KERNEL`.

  bool is_space_time_stack() const;
};

/// Throws with the cause, and with the places searched.
Tool find_tool(const std::string& name);

/// The path of one of our own plugins, such as `sampler`. Throws if it is not installed.
std::string own_plugin(const std::string& name);

}  // namespace kokkos_overlays::cli
