// The JSON text of a value of the schema. It is appended directly, because building a document for
// each row would make the flushes in a running program several times slower.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "profile/columns.hpp"

namespace kokkos_overlays::profile {

void append_json(std::string& out, bool value);
void append_json(std::string& out, std::uint64_t value);
void append_json(std::string& out, double value);
void append_json(std::string& out, const std::string& text);
void append_json(std::string& out, const std::map<std::string, std::string>& entries);
/// A struct of the schema becomes an object.
template <class Object>
void append_json(std::string& out, const Object& object);

template <class T>
void append_json(std::string& out, const std::vector<T>& values) {
  out += '[';
  for (const T& value : values) {
    if (&value != &values.front()) out += ", ";
    append_json(out, value);
  }
  out += ']';
}

template <class T>
void append_json(std::string& out, const std::optional<T>& value) {
  if (value) {
    append_json(out, *value);
  } else {
    out += "null";
  }
}

template <class T>
bool is_set(const T& /*value*/) {
  return true;
}

template <class T>
bool is_set(const std::optional<T>& value) {
  return value.has_value();
}

/// Appends `"key": value` for each column, with `separator` between them.
template <class Object>
void append_columns(std::string& out, const Object& object, const char* separator) {
  const char* before = "";
  Object::columns([&](const char* key, auto member, Need need, auto /*rule*/) {
    if (need == Need::if_set && !is_set(object.*member)) return;
    out.append(std::exchange(before, separator)).append("\"").append(key).append("\": ");
    append_json(out, object.*member);
  });
}

template <class Object>
void append_json(std::string& out, const Object& object) {
  out += '{';
  append_columns(out, object, ", ");
  out += '}';
}

}  // namespace kokkos_overlays::profile
