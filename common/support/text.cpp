#include "support/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <utf8.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <locale>
#include <numeric>
#include <sstream>
#include <utility>

#include "support/short_names.hpp"

namespace kokkos_overlays::support {
namespace {

/// The length of the printable UTF-8 character that starts `text`, or 0.
std::size_t printable_length(std::string_view text) {
  constexpr std::size_t longest_character = 4;
  const char* position = text.data();
  const char* end = position + std::min(text.size(), longest_character);
  if (utf8::find_invalid(position, end) == position) return 0;
  const std::uint32_t code = utf8::unchecked::next(position);
  const bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
  // These end a line, or change the direction of the text around them.
  const bool reorders = code == 0x61c || code == 0x200e || code == 0x200f ||
                        (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return control || reorders ? 0 : static_cast<std::size_t>(position - text.data());
}

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80; }

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == to[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

/// std::tolower would follow the program's locale.
std::string with_case(std::string_view text, char from_a, char to_a) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= from_a && letter <= from_a + ('z' - 'a'))
      letter = static_cast<char>(letter - from_a + to_a);
  }
  return result;
}

std::string with_three_digits(double value) {
  const double size = std::abs(value);
  return format_fixed(value, size < 9.995 ? 2 : size < 99.95 ? 1 : 0);
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string lowercase(std::string_view text) { return with_case(text, 'A', 'a'); }

std::string uppercase(std::string_view text) { return with_case(text, 'a', 'A'); }

bool ends_with(std::string_view text, std::string_view suffix) {
  return text.size() >= suffix.size() && text.substr(text.size() - suffix.size()) == suffix;
}

bool starts_with(std::string_view text, std::string_view prefix) {
  return text.substr(0, prefix.size()) == prefix;
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (;;) {
    const std::size_t end = text.find(separator);
    pieces.push_back(text.substr(0, end));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::to_string(fmt::join(parts, separator));
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [&](std::string_view prefix) { return starts_with(text, prefix); });
}

std::uint64_t stable_hash(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325U;
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3U;
  return hash;
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = printable_length(text);
    if (length > 0) {
      result += text.substr(0, length);
    } else {
      result += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

std::string shorten(std::string_view text, std::size_t limit) {
  std::string whole = printable(text);
  std::vector<std::size_t> starts;
  for (std::size_t i = 0; i < whole.size(); ++i) {
    if (starts_character(whole[i])) starts.push_back(i);
  }
  if (starts.size() <= limit) return whole;

  if (limit <= ellipsis.size() + 1) return whole.substr(0, starts[limit]);
  const std::size_t tail = (limit - ellipsis.size()) / 2;
  const std::size_t head = limit - ellipsis.size() - tail;
  return whole.substr(0, starts[head]).append(ellipsis).append(whole, starts[starts.size() - tail]);
}

std::string quote(std::string_view text) { return "'" + shorten(text) + "'"; }

std::string quote_name(std::string_view name) { return quote_some({std::string(name)}); }

std::string quote_some(const std::vector<std::string>& names, std::size_t most) {
  NameShortener shortener(names);
  std::vector<std::string> shown;
  for (std::size_t i = 0; i < std::min(most, names.size()); ++i) {
    shown.push_back("'" + shortener.shorten_for_message(names[i]) + "'");
  }
  const std::size_t more = names.size() - shown.size();
  return join(shown, ", ") + (more > 0 ? " and " + std::to_string(more) + " more" : "");
}

std::vector<std::string> nearest(std::string_view text, const std::vector<std::string>& candidates,
                                 std::size_t count) {
  constexpr std::size_t compared = 200;  // The distance is quadratic, and names reach 100 kB.
  const std::string wanted = lowercase(text.substr(0, compared));
  std::vector<std::pair<std::size_t, std::size_t>> ranked;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    const std::string candidate = lowercase(std::string_view(candidates[i]).substr(0, compared));
    ranked.emplace_back(contains(candidate, wanted) ? 0 : edit_distance(wanted, candidate), i);
  }
  std::sort(ranked.begin(), ranked.end());
  std::vector<std::string> result;
  for (std::size_t i = 0; i < std::min(count, ranked.size()); ++i) {
    result.push_back(candidates[ranked[i].second]);
  }
  return result;
}

std::optional<double> parse_number(std::string_view text) {
  std::istringstream stream{std::string(trim(text))};
  stream.imbue(std::locale::classic());
  double value = 0;
  if (!(stream >> value) || !stream.eof() || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::optional<std::uint64_t> parse_whole(std::string_view text) {
  text = trim(text);
  if (text.empty()) return std::nullopt;
  std::uint64_t whole = 0;
  const auto parsed = std::from_chars(text.begin(), text.end(), whole);
  if (parsed.ec == std::errc() && parsed.ptr == text.end()) return whole;

  // `1.000` is a thousand to some and one to others.
  const std::size_t point = text.find('.');
  if (point != std::string_view::npos && text.substr(point) == ".000") return std::nullopt;
  constexpr double exact_up_to = 0x1p53;
  const std::optional<double> number = parse_number(text);
  if (!number || *number < 0 || *number > exact_up_to || *number != std::floor(*number)) {
    return std::nullopt;
  }
  return static_cast<std::uint64_t>(*number);
}

std::optional<double> parse_percent(std::string_view text) {
  text = trim(text);
  if (text.empty() || text.back() != '%') return std::nullopt;
  const std::optional<double> number = parse_number(text.substr(0, text.size() - 1));
  return number ? std::optional(*number / 100) : std::nullopt;
}

std::string format_fixed(double value, int decimals) {
  return fmt::format("{:.{}f}", value, decimals);
}

std::string format_number(double value) { return fmt::format("{:g}", value); }

std::string percent(double fraction, int decimals) {
  return format_fixed(100 * fraction, decimals) + "%";
}

std::string percent_of(double part, double whole, int decimals) {
  return percent(whole > 0 ? part / whole : 0, decimals);
}

std::string format_duration(double seconds) {
  constexpr std::array<const char*, 4> units{"s", "ms", "us", "ns"};
  std::size_t unit = 0;
  for (; unit + 1 < units.size() && seconds != 0 && std::abs(seconds) < 0.9995; ++unit) {
    seconds *= 1000;
  }
  return with_three_digits(seconds) + " " + units[unit];
}

std::string format_bytes(std::uint64_t bytes) {
  constexpr std::array<const char*, 7> units{"B", "kB", "MB", "GB", "TB", "PB", "EB"};
  auto size = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; size >= 999.5; ++unit) size /= 1000;
  return (unit == 0 ? std::to_string(bytes) : with_three_digits(size)) + " " + units[unit];
}

std::string count_of(std::uint64_t count, std::string_view one, std::string_view many) {
  return std::to_string(count).append(" ").append(count == 1 ? one : many);
}

}  // namespace kokkos_overlays::support
