#include "profile/json_text.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "support/text.hpp"

namespace kokkos_overlays::profile {

void append_json(std::string& out, bool value) { out += value ? "true" : "false"; }

void append_json(std::string& out, std::uint64_t value) { out += std::to_string(value); }

void append_json(std::string& out, double value) {
  if (!std::isfinite(value)) {
    out += "null";
    return;
  }
  std::array<char, 32> buffer{};
  const std::size_t start = out.size();
  out.append(buffer.data(), fmt::format_to(buffer.data(), FMT_COMPILE("{}"), value));
  // Readers such as Python's would take a time without a decimal point for an integer.
  if (out.find_first_of(".e", start) == std::string::npos) out += ".0";
}

void append_json(std::string& out, const std::string& text) {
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
    // The text is not UTF-8. Spelling out its bytes keeps two such names apart; U+FFFD would not.
    out += nlohmann::json(support::printable(text)).dump();
  }
}

void append_json(std::string& out, const std::map<std::string, std::string>& entries) {
  out += '{';
  const char* before = "";
  for (const auto& [key, value] : entries) {
    out += std::exchange(before, ", ");
    append_json(out, key);
    out += ": ";
    append_json(out, value);
  }
  out += '}';
}

}  // namespace kokkos_overlays::profile
