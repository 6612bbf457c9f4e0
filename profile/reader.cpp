#include "profile/reader.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <functional>
#include <memory>
#include <nlohmann/json.hpp>
#include <utility>

#include "support/text.hpp"

namespace kokkos_overlays::profile {
namespace {

using nlohmann::json;

/// Moves a JSON value into a member. Returns what the member needs where the value does not fit.
const char* take(json& value, bool& member) {
  if (!value.is_boolean()) return "true or false";
  member = value.get<bool>();
  return nullptr;
}

const char* take(json& value, double& member) {
  constexpr double largest = 1e18;  // So that no sum is infinite.
  if (!value.is_number() || value.get<double>() < 0 || value.get<double>() > largest) {
    return "a number from 0 to 1e18";
  }
  member = std::abs(value.get<double>());  // -0 would be printed with its sign.
  return nullptr;
}

const char* take(json& value, std::uint64_t& member) {
  double number = 0;
  const bool whole = value.is_number_unsigned() ||
                     (take(value, number) == nullptr && number == std::floor(number));
  if (!whole) return "a whole number that is not negative";
  member = value.get<std::uint64_t>();
  return nullptr;
}

const char* take(json& value, std::string& member) {
  if (!value.is_string()) return "a string";
  member = std::move(value.get_ref<std::string&>());
  return nullptr;
}

template <class T>
const char* take(json& value, std::vector<T>& member) {
  const char* need = std::is_arithmetic_v<T> ? "a list of numbers" : "a list of strings";
  if (!value.is_array()) return need;
  member.resize(value.size());
  for (std::size_t i = 0; i < member.size(); ++i) {
    if (take(value[i], member[i]) != nullptr) return need;
  }
  return nullptr;
}

template <class T>
const char* take(json& value, std::optional<T>& member) {
  member.reset();
  return value.is_null() ? nullptr : take(value, member.emplace());
}

template <class Visit>
void for_each_key(Row& row, Visit&& visit) {
  for_each_row_key(row, visit);
}

template <class Visit>
void for_each_key(Profile& profile, Visit&& visit) {
  for_each_header_key(profile, visit);
}

std::string contradiction_in(const Row& row) {
  if (row.regions.size() > most_regions) {
    return "its regions are nested more than " + std::to_string(most_regions) + " deep";
  }
  if (!row.seconds) return row.seconds_low || row.seconds_high ? "it has bounds but no time" : "";
  const double rounding = *row.seconds * 1e-9;
  const bool inside = row.seconds_low.value_or(0) <= *row.seconds + rounding &&
                      row.seconds_high.value_or(*row.seconds) >= *row.seconds - rounding;
  return inside ? "" : "\"seconds\" is not between \"seconds_low\" and \"seconds_high\"";
}

std::string contradiction_in(const Profile& profile) {
  const std::vector<std::uint64_t> ranks = profile.merged_ranks.value_or(std::vector{profile.rank});
  if (ranks.empty() ||
      std::adjacent_find(ranks.begin(), ranks.end(), std::greater_equal<>()) != ranks.end()) {
    return "\"merged_ranks\" is not a rising list of ranks";
  }
  if (profile.merged_ranks &&
      (!profile.rank_seconds || profile.rank_seconds->size() != ranks.size())) {
    return "\"rank_seconds\" does not match \"merged_ranks\"";
  }
  if (profile.ranks && ranks.back() >= *profile.ranks) {
    return "rank " + std::to_string(ranks.back()) + " is not below \"ranks\", " +
           std::to_string(*profile.ranks);
  }
  return "";
}

/// Fills a Row or a Profile from the members of a JSON object, and keeps the first fault.
template <class Object>
class Filler {
 public:
  void set(std::string_view key, json& value) {
    std::uint64_t bit = 1;
    for_each_key(object_, [&](std::string_view name, auto& member, Key) {
      if (name == key) {
        if ((seen_ & bit) != 0) blame(name, "appears twice");
        seen_ |= bit;
        if (const char* need = take(value, member)) blame(name, std::string("must be ") + need);
      }
      bit <<= 1U;
    });
  }

  /// Call after the last member. Empty when the object is sound.
  std::string fault() {
    std::uint64_t bit = 1;
    for_each_key(object_, [&](std::string_view name, const auto&, Key need) {
      if (need == Key::required && (seen_ & bit) == 0) blame(name, "is missing");
      bit <<= 1U;
    });
    return fault_.empty() ? contradiction_in(object_) : fault_;
  }

  Object& object() { return object_; }

 private:
  void blame(std::string_view key, const std::string& what) {
    if (fault_.empty()) fault_.append("\"").append(key).append("\" ").append(what);
  }

  Object object_;
  std::uint64_t seen_ = 0;
  std::string fault_;
};

/// Builds the profile from the parser's events: a document tree would take several times the time
/// and memory. A fault waits for the end, because a foreign or newer file must be called that
/// whatever the order of its keys.
class Builder {  // NOLINT(bugprone-exception-escape): json's own members
 public:
  explicit Builder(std::string_view text) : text_(text) {}

  bool null() { return scalar(nullptr); }
  bool boolean(bool value) { return scalar(value); }
  bool number_integer(std::int64_t value) { return scalar(value); }
  bool number_unsigned(std::uint64_t value) { return scalar(value); }
  bool number_float(double value, const std::string& /*text*/) { return scalar(value); }
  bool string(std::string& value) { return scalar(value); }
  static bool binary(json::binary_t& /*value*/) { return false; }

  bool key(std::string& name) {
    if (depth_ == member_depth()) key_ = name;
    return true;
  }

  bool start_object(std::size_t /*size*/) {
    if (place_ == Place::kernels && depth_ == kernels_depth) {
      row_ = {};
      place_ = Place::row;
    } else if (depth_ > 0) {
      scalar(json::object());
    }
    return descend();
  }

  bool start_array(std::size_t /*size*/) {
    if (place_ == Place::header && depth_ == header_depth && key_ == "kernels") {
      ++kernel_lists_;
      place_ = Place::kernels;
    } else if (place_ != Place::kernels && depth_ == member_depth()) {
      list_ = json::array();
    } else {
      scalar(json::array());
    }
    return descend();
  }

  bool end_object() {
    if (place_ == Place::row && depth_ == row_depth) {
      blame_row(row_.fault());
      if (row_fault_.empty()) header_.object().kernels.push_back(std::move(row_.object()));
      place_ = Place::kernels;
    }
    --depth_;
    return true;
  }

  bool end_array() {
    --depth_;
    if (place_ == Place::kernels && depth_ == header_depth) {
      place_ = Place::header;
    } else if (depth_ == member_depth() && list_.is_array()) {
      scalar(std::exchange(list_, nullptr));
    }
    return true;
  }

  [[noreturn]] bool parse_error(std::size_t position, const std::string& /*token*/,
                                const json::exception& /*error*/) const {
    if (position > text_.size()) throw BadProfile("it is cut off before the end of its JSON");
    const std::string_view read = text_.substr(0, position);
    const std::size_t line_start = read.substr(0, position - 1).rfind('\n') + 1;
    const auto line = 1 + std::count(read.begin(), read.begin() + line_start, '\n');
    throw BadProfile("it is not valid JSON, at line " + std::to_string(line) + ", column " +
                     std::to_string(position - line_start));
  }

  Profile finish() {
    check_identity();
    std::string fault = header_.fault();
    if (fault.empty() && kernel_lists_ != 1) fault = "it needs one list \"kernels\"";
    if (fault.empty()) fault = row_fault_;
    if (!fault.empty()) throw BadProfile(fault);
    return std::move(header_.object());
  }

 private:
  enum class Place { header, kernels, row };
  static constexpr std::size_t header_depth = 1;
  static constexpr std::size_t kernels_depth = 2;
  static constexpr std::size_t row_depth = 3;

  std::size_t member_depth() const { return place_ == Place::header ? header_depth : row_depth; }

  bool descend() {
    if (++depth_ <= most_nesting) return true;
    throw BadProfile("it is nested too deeply: more than " + std::to_string(most_nesting) +
                     " levels");
  }

  bool scalar(json value) {
    if (place_ == Place::kernels) {
      blame_row("it is not an object");
    } else if (depth_ == member_depth()) {
      set_member(value);
    } else if (depth_ == member_depth() + 1 && list_.is_array()) {
      list_.push_back(std::move(value));
    }
    return true;
  }

  void set_member(json& value) {
    if (place_ == Place::row) {
      row_.set(key_, value);
    } else if (key_ == "format") {
      take(value, format_);
    } else if (key_ == "version") {
      take(value, version_);
    } else {
      header_.set(key_, value);
    }
  }

  void blame_row(const std::string& fault) {
    if (fault.empty() || !row_fault_.empty()) return;
    const std::string& name = row_.object().name;
    row_fault_ = "in entry " + std::to_string(header_.object().kernels.size() + 1) +
                 " of \"kernels\"" + (name.empty() ? "" : ", " + support::quote(name)) + ": " +
                 fault;
  }

  void check_identity() const {
    if (format_ != format_name) {
      throw BadProfile("it is JSON, but not a profile: its \"format\" is not \"" +
                       std::string(format_name) + "\"");
    }
    if (version_ == 0) throw BadProfile("\"version\" must be a whole number from 1");
    if (version_ > format_version) {
      throw BadProfile("it has format version " + std::to_string(version_) +
                       ", and this program reads up to version " + std::to_string(format_version) +
                       ". Use a newer kokkos-overlay");
    }
  }

  std::string_view text_;
  Place place_ = Place::header;
  std::size_t depth_ = 0;
  std::string key_;
  json list_;  ///< The member being read, while that is a list.
  std::string format_;
  std::uint64_t version_ = 0;
  std::size_t kernel_lists_ = 0;
  Filler<Profile> header_;
  Filler<Row> row_;
  std::string row_fault_;
};

std::string_view without_blanks_and_mark(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (support::starts_with(text, byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  return support::trim(text);
}

/// Needs only the first bytes, so that a huge file of another kind is never read whole.
void check_start(std::string_view text) {
  text = without_blanks_and_mark(text);
  if (support::starts_with(text, "\xff\xfe") || support::starts_with(text, "\xfe\xff")) {
    throw BadProfile("it is UTF-16. Save it as UTF-8");
  }
  if (text.empty() || text.front() == '{') return;
  constexpr std::size_t shown = 12;
  throw BadProfile("it is not a profile, which is a JSON object: it starts with " +
                   support::quote(text.substr(0, shown)));
}

void check_size(std::uintmax_t bytes) {
  if (bytes <= most_bytes) return;
  throw BadProfile("it is larger than the limit of " + std::to_string(most_bytes >> 20U) + " MiB");
}

}  // namespace

Profile parse(std::string_view text) {
  check_start(text);
  const std::string_view content = without_blanks_and_mark(text);
  if (content.empty()) throw BadProfile("it is empty");
  // The parser would take one for the end of the text. A crash can leave a run of them in a file.
  if (content.find('\0') != std::string_view::npos) {
    throw BadProfile("it is damaged: it holds a zero byte");
  }
  // Blanks at the start stay, for the line numbers. One at the end could hide a cut in a string.
  text = text.substr(0, static_cast<std::size_t>(content.end() - text.begin()));
  Builder builder(text);
  json::sax_parse(text.begin(), text.end(), &builder);
  return builder.finish();
}

Profile read(const std::string& path) {
  const auto close = [](std::FILE* open) { std::fclose(open); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rb"), close);
  if (!file) throw BadProfile(std::strerror(errno));
  std::error_code no_size;
  const std::uintmax_t size = std::filesystem::file_size(path, no_size);
  if (!no_size) check_size(size);

  std::string text;
  std::array<char, 1U << 16U> chunk{};
  while (const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), file.get())) {
    if (text.empty()) check_start({chunk.data(), count});
    check_size(text.size() + count);
    text.append(chunk.data(), count);
  }
  if (std::ferror(file.get()) != 0) throw BadProfile(std::strerror(errno));
  return parse(text);
}

}  // namespace kokkos_overlays::profile
