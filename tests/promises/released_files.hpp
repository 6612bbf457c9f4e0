// Runs the command on the files in data/, and compares its output with a release's. Later releases
// may add keys, columns and rows, so values are looked up by name.
#pragma once

#include <nlohmann/json.hpp>
#include <sstream>

#include "tests/support/catch.hpp"
#include "tests/support/process.hpp"

namespace ko_test {

using nlohmann::json;
using Words = std::vector<std::string>;

inline std::string data(const std::string& name) {
  return in_source("tests/promises/data/" + name);
}

inline Outcome overlay(Words arguments) {
  arguments.insert(arguments.begin(), in_build("bin/kokkos-overlay"));
  return run_program(arguments, {{{"COLUMNS", "200"}}, data("")});
}

inline std::string report(const std::string& run, const std::string& format) {
  return overlay({"report", run, "--format", format}).out;
}

/// The keys of a row that tell it from the others of its table.
inline json identity_of(const json& row) {
  json identity = json::object();
  for (const char* key :
       {"name", "path", "label", "regions", "kind", "backend", "space", "rank", "next_name",
        "start", "type", "part", "key", "frame", "rule", "subjects"}) {
    if (row.contains(key) && !row[key].is_null()) identity[key] = row[key];
  }
  return identity;
}

/// The only element of `rows` that has the identity of `wanted`.
inline json row_like(const json& rows, const json& wanted) {
  const json identity = identity_of(wanted);
  json found = json::array();
  for (const json& row : rows) {
    json with_identity = row;
    with_identity.merge_patch(identity);
    if (with_identity == row) found.push_back(row);
  }
  INFO(wanted << " in " << rows);
  REQUIRE(found.size() == 1);
  return found[0];
}

/// Checks that `actual` holds all that `expected` does. Rows may come in any order.
inline void check_holds(const json& actual, const json& expected) {
  if (expected.is_object()) {
    for (const auto& item : expected.items()) {
      INFO("key " << item.key());
      REQUIRE(actual.contains(item.key()));
      check_holds(actual[item.key()], item.value());
    }
  } else if (expected.is_array() && !expected.empty() && expected[0].is_object()) {
    for (const json& row : expected) {
      INFO("row " << identity_of(row));
      check_holds(row_like(actual, row), row);
    }
  } else if (expected.is_array()) {
    REQUIRE(actual.size() == expected.size());
    for (std::size_t i = 0; i < expected.size(); ++i) check_holds(actual[i], expected[i]);
  } else if (expected.is_number_float() && actual.is_number()) {
    CHECK(actual.get<double>() == Approx(expected.get<double>()).epsilon(1e-9));
  } else {
    CHECK(actual.dump() == expected.dump());
  }
}

/// Each cell is empty, a number, a truth value, or a quoted text, which may hold a list in JSON.
inline json csv_value(const std::string& cell) {
  if (cell.empty()) return nullptr;
  if (cell.front() != '"') return json::parse(cell);
  std::string text;
  for (std::size_t i = 1; i + 1 < cell.size(); i += cell[i] == '"' ? 2 : 1) text += cell[i];
  return text.rfind("[{", 0) == 0 ? json::parse(text) : json(text);
}

/// An object for each line.
inline json parse_csv(const std::string& text) {
  const auto cells_of = [](const std::string& line) {
    Words cells(1);
    bool quoted = false;
    for (const char letter : line) {
      quoted = quoted != (letter == '"');
      if (letter == ',' && !quoted) {
        cells.emplace_back();
      } else {
        cells.back() += letter;
      }
    }
    return cells;
  };
  std::istringstream lines(text);
  std::string line;
  std::getline(lines, line);
  const Words columns = cells_of(line);
  json rows = json::array();
  while (std::getline(lines, line)) {
    const Words cells = cells_of(line);
    REQUIRE(cells.size() == columns.size());
    json& row = rows.emplace_back();
    for (std::size_t i = 0; i < cells.size(); ++i) row[columns[i]] = csv_value(cells[i]);
  }
  return rows;
}

}  // namespace ko_test
