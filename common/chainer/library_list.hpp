// The list of tool libraries, as the user gave it to Kokkos.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kokkos_overlays::detail {

struct LibraryList {
  std::string source;  ///< The variable or flag.
  std::vector<std::string> entries;
};

/// The entries between semicolons, trimmed, without the empty ones.
std::vector<std::string> parse_library_list(std::string_view text);

/// The lists in this process's command line and environment, in Kokkos's order of preference.
std::vector<LibraryList> candidate_lists();

}  // namespace kokkos_overlays::detail
