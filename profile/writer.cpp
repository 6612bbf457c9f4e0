#include "profile/writer.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "support/text.hpp"

namespace kokkos_overlays::profile {
namespace {

void append(std::string& out, bool value) { out += value ? "true" : "false"; }
void append(std::string& out, std::uint64_t value) { out += std::to_string(value); }
void append(std::string& out, double value) { out += nlohmann::json(value).dump(); }

void append(std::string& out, const std::string& text) {
  const auto plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::all_of(text.begin(), text.end(), plain)) {
    out.append("\"").append(text).append("\"");
    return;
  }
  try {
    // JSON allows DEL and the C1 controls as they are, but a terminal would obey them.
    const bool ascii_only = support::printable(text) != text;
    out += nlohmann::json(text).dump(-1, ' ', ascii_only);
  } catch (const nlohmann::json::type_error&) {
    // Not UTF-8. Spelling the bytes out keeps two such names apart, as U+FFFD would not.
    out += nlohmann::json(support::printable(text)).dump();
  }
}

template <class T>
void append(std::string& out, const std::vector<T>& values) {
  out += '[';
  for (const T& value : values) {
    if (&value != &values.front()) out += ", ";
    append(out, value);
  }
  out += ']';
}

template <class T>
void append(std::string& out, const std::optional<T>& value) {
  if (value) {
    append(out, *value);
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

/// A visitor that appends `"key": value`, with `separator` before all but the first.
auto members(std::string& out, const char* separator) {
  return [&out, separator, first = true](const char* key, const auto& value, Key need) mutable {
    if (need == Key::merged && !is_set(value)) return;
    if (!std::exchange(first, false)) out += separator;
    out.append("\"").append(key).append("\": ");
    append(out, value);
  };
}

}  // namespace

Writer::Writer(const Profile& header, Sink sink) : sink_(std::move(sink)), pending_("{") {
  auto member = members(pending_, ",\n ");
  member("format", std::string(format_name), Key::required);
  member("version", format_version, Key::required);
  for_each_header_key(header, member);
  pending_ += ",\n \"kernels\": [";
}

void Writer::add(const Row& row) {
  pending_ += std::exchange(first_row_, false) ? "\n  {" : ",\n  {";
  for_each_row_key(row, members(pending_, ", "));
  pending_ += '}';
  constexpr std::size_t chunk = 1U << 16U;
  if (pending_.size() >= chunk) {
    sink_(pending_);
    pending_.clear();
  }
}

void Writer::finish() { sink_(pending_.append("\n ]}\n")); }

void write(const Profile& profile, const Writer::Sink& sink) {
  Writer writer(profile, sink);
  for (const Row& row : profile.kernels) writer.add(row);
  writer.finish();
}

}  // namespace kokkos_overlays::profile
