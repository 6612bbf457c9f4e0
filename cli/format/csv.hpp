// CSV in which the user's text stays text.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "profile/code.hpp"
#include "profile/json_text.hpp"

namespace kokkos_overlays::cli::csv {

std::string cell(const std::string& raw);
std::string cell(const profile::Path& path);
std::string cell(const profile::Source& source);
std::string cell(double value);
inline std::string cell(std::uint64_t value) { return std::to_string(value); }
inline std::string cell(bool value) { return value ? "true" : "false"; }

template <class Value>
std::string json_cell(const Value& value) {
  std::string json;
  profile::append_json(json, value);
  return cell(json);
}

template <class Object>
std::string cell(const std::vector<Object>& objects) {
  return json_cell(objects);
}

template <class T>
std::string cell(const std::optional<T>& value) {
  return value ? cell(*value) : "";
}

/// The title and the cell of each column.
using Line = std::vector<std::pair<std::string_view, std::string>>;
std::string titles_of(const Line& line);
std::string cells_of(const Line& line);

struct Sheet {
  Line titles;  ///< Any line with the right columns.
  std::vector<Line> lines = {};

  std::string text() const;
};

}  // namespace kokkos_overlays::cli::csv
