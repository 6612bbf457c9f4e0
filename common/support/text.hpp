// Text as users type and read it. Nothing here depends on the program's locale.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kokkos_overlays::support {

/// It stands for what is left out of a text.
inline constexpr std::string_view ellipsis = "...";

/// The most characters of a name in a message.
inline constexpr std::size_t name_limit = 80;

/// Kokkos and the C library may pass a null pointer for a text.
inline const char* or_empty(const char* text) { return text != nullptr ? text : ""; }
/// Without surrounding spaces, tabs and line ends.
std::string_view trim(std::string_view text);
std::string lowercase(std::string_view text);
std::string uppercase(std::string_view text);
constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool starts_with(std::string_view text, std::string_view prefix);
bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes);
bool ends_with(std::string_view text, std::string_view suffix);
bool contains(std::string_view text, std::string_view part);
/// What follows the last slash.
inline std::string_view file_name_of(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}
/// Every piece between separators, empty ones too.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

/// FNV-1a. Unlike std::hash, it is the same in every program and release, so files may hold it.
std::uint64_t stable_hash(std::string_view text);

/// Safe for a terminal: control characters and bytes that are not UTF-8 become `\xNN`.
std::string printable(std::string_view text);
/// Printable, and at most `limit` characters: a longer text loses its middle. The names of kernels
/// and regions go through short_names.hpp instead.
std::string shorten(std::string_view text, std::size_t limit = name_limit);
/// A user's text within a message: shortened, in single quotes.
std::string quote(std::string_view text);
/// The same for the name of a kernel, region or View.
std::string quote_name(std::string_view name);
/// The first `most` names quoted, then how many more there are.
std::string quote_some(const std::vector<std::string>& names, std::size_t most = 5);

/// Up to `count` candidates, the most like `text` first.
std::vector<std::string> nearest(std::string_view text, const std::vector<std::string>& candidates,
                                 std::size_t count = 1);

/// A finite decimal number that fills the whole text.
std::optional<double> parse_number(std::string_view text);
/// A whole number that is not negative; `1e3` and `100.0` are whole.
std::optional<std::uint64_t> parse_whole(std::string_view text);
/// `0.5%` as 0.005. The sign is required.
std::optional<double> parse_percent(std::string_view text);

/// With a fixed number of decimals.
std::string format_fixed(double value, int decimals);
/// With at most six significant digits.
std::string format_number(double value);
/// 0.123 as `12.3%`.
std::string percent(double fraction, int decimals = 1);
/// The same for a part of a whole. Any part of nothing is 0%.
std::string percent_of(double part, double whole, int decimals = 1);
/// Three significant digits and a unit: `14.2 ms`.
std::string format_duration(double seconds);
/// Three significant digits and a decimal unit: `96.0 MB`. Below 1000 it is exact: `640 B`.
std::string format_bytes(std::uint64_t bytes);
/// `1 launch`, `2 launches`.
std::string count_of(std::uint64_t count, std::string_view one, std::string_view many);

}  // namespace kokkos_overlays::support
