// `--group NAME=REGEX`: kernels that are compared as one, because they were renamed or fused.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

namespace kokkos_overlays::analysis {

struct Group {
  std::string name;
  std::string expression;  ///< In PCRE2's syntax. It may match any part of a kernel's name.
};

/// Splits `NAME=REGEX`. Throws std::invalid_argument with a sentence that names the cause.
Group parse_group(const std::string& text);

struct Grouping {
  std::map<std::string, std::string> group_of;  ///< The group of each kernel that is in one.
  std::vector<std::string> warnings;
};

/// A kernel joins the first group that matches it, or else a group that has its name. Throws
/// std::runtime_error if an expression needs too much work for some name.
Grouping group_kernels(const std::vector<Group>& groups, const std::set<std::string>& kernels);

}  // namespace kokkos_overlays::analysis
