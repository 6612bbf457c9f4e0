// JSON that the command writes, other than profiles.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

namespace kokkos_overlays::cli {

using Json = nlohmann::ordered_json;

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json(nullptr);
}

template <class Row, class Convert>
Json list_of(const std::vector<Row>& rows, Convert convert) {
  Json list = Json::array();
  for (const Row& row : rows) list.push_back(convert(row));
  return list;
}

/// Pure ASCII, so that it is safe on a terminal and reads the same in any locale.
inline std::string dump(const Json& value, int indent = -1) {
  return value.dump(indent, ' ', true, Json::error_handler_t::replace) + "\n";
}

}  // namespace kokkos_overlays::cli
