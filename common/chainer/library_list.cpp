#include "chainer/library_list.hpp"

#include <algorithm>
#include <cstdlib>

#include "support/command_line.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::detail {
namespace {

/// Kokkos takes its flags out of argv, so they are read from the kernel's copy. The last one wins.
std::vector<LibraryList> lists_in_flags() {
  std::vector<LibraryList> lists;
  const std::vector<std::string> words = support::command_line();
  for (std::size_t i = words.size(); i-- > 1;) {
    for (const std::string flag : {"--kokkos-tools-libs", "--kokkos-tools-library"}) {
      if (support::starts_with(words[i], flag + "=")) {
        lists.push_back({flag, parse_library_list(words[i].substr(flag.size() + 1))});
      }
    }
  }
  return lists;
}

}  // namespace

std::vector<std::string> parse_library_list(std::string_view text) {
  std::vector<std::string> entries;
  for (const std::string_view piece : support::split(text, ';')) {
    if (!support::trim(piece).empty()) entries.emplace_back(support::trim(piece));
  }
  return entries;
}

std::vector<LibraryList> candidate_lists() {
  std::vector<LibraryList> lists = lists_in_flags();
  // Up to 3.6 only the old variable is read. Later versions abort when the two differ.
  for (const char* variable : {"KOKKOS_PROFILE_LIBRARY", "KOKKOS_TOOLS_LIBS"}) {
    if (const char* text = std::getenv(variable))
      lists.push_back({variable, parse_library_list(text)});
  }
  return lists;
}

}  // namespace kokkos_overlays::detail
