// The labels that a user gives to a run, as `commit=4f2a,mesh=fine`.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/text.hpp"

namespace kokkos_overlays::support {

struct Tag {
  std::string name;
  std::string value;
};

/// One `NAME=VALUE`. The value may be empty, and neither may hold a comma.
inline std::optional<Tag> parse_tag(std::string_view text) {
  const std::size_t equals = text.find('=');
  const std::string_view name = trim(text.substr(0, equals));
  if (equals == std::string_view::npos || name.empty() || contains(text, ",")) return std::nullopt;
  return Tag{std::string(name), std::string(trim(text.substr(equals + 1)))};
}

inline std::string format_tags(const std::map<std::string, std::string>& tags) {
  std::vector<std::string> entries;
  entries.reserve(tags.size());
  for (const auto& [name, value] : tags) entries.push_back((name + "=").append(value));
  return join(entries, ",");
}

}  // namespace kokkos_overlays::support
