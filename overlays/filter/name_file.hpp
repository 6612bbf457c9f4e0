// A file with a line for each wanted kernel: a pattern for the whole name, or the name itself.
// It has no comments, but a line such as `# solver` is harmless, since no kernel has that name.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "pattern/pattern.hpp"

namespace kokkos_overlays::filter {

using pattern::Pattern;

struct NameFile {
  std::set<std::string, std::less<>> names;  ///< Every line, trimmed.
  std::vector<Pattern> patterns;             ///< Those lines that are more than a name.
};

/// Both throw std::invalid_argument with the cause.
NameFile parse_name_file(std::string_view bytes);
NameFile read_name_file(const std::string& path);

}  // namespace kokkos_overlays::filter
