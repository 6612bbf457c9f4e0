#include "profile/reader.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <map>
#include <memory>
#include <system_error>
#include <utility>

#include "profile/filler.hpp"
#include "profile/writer.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::profile {
namespace {

/// Receives the rows of one table, whatever their type.
class TableFiller {
 public:
  virtual ~TableFiller() = default;
  virtual void begin_row() = 0;
  virtual bool knows(std::string_view key) const = 0;
  virtual void set(std::string_view key, json& value) = 0;
  /// Returns the row's fault, or nothing.
  virtual std::string end_row() = 0;
};

template <class RowType>
class TableFillerFor final : public TableFiller {
 public:
  explicit TableFillerFor(std::vector<RowType>& rows) : rows_(rows) {}
  void begin_row() override { filler_.emplace(rows_.emplace_back()); }
  bool knows(std::string_view key) const override { return Filler<RowType>::knows(key); }
  void set(std::string_view key, json& value) override { filler_->set(key, value); }
  std::string end_row() override { return filler_->fault(); }

 private:
  std::vector<RowType>& rows_;
  std::optional<Filler<RowType>> filler_;
};

/// Builds the profile from the parser's events, because a document tree of the whole file would
/// take several times the time and memory. Faults are reported at the end, so that a foreign or
/// newer file is called that whatever the order of its keys.
class Builder {  // NOLINT(bugprone-exception-escape): json's own members
 public:
  Builder(std::string_view text, Extent extent) : text_(text), extent_(extent) {}

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(std::int64_t value) { return add(value); }
  bool number_unsigned(std::uint64_t value) { return add(value); }
  bool number_float(double value, const std::string& /*text*/) { return add(value); }
  bool string(std::string& value) { return add(value); }
  static bool binary(json::binary_t& /*value*/) { return false; }

  bool key(std::string& name) {
    (depth_ == member_depth() ? key_ : inner_key_) = name;
    return true;
  }

  bool start_object(std::size_t /*size*/) {
    if (table_ && depth_ == table_depth) {
      table_->begin_row();
      row_name_.clear();
    } else if (depth_ > 0) {
      add(json::object());
    }
    return descend();
  }

  bool start_array(std::size_t /*size*/) {
    if (depth_ != header_depth || !begin_table()) {
      add(json::array());
    } else if (has_enough()) {
      return false;
    }
    return descend();
  }

  bool end_object() {
    if (table_ && depth_ == row_depth) end_row(table_->end_row());
    return ascend();
  }

  bool end_array() {
    if (depth_ == table_depth) table_.reset();
    return ascend();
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
    for_each_table([&](const std::string& key, auto, Need need) {
      const std::size_t lists = lists_[key];
      const bool sound = lists == mentions_[key] && lists <= 1 &&
                         (lists == 1 || need != Need::required || has_enough());
      if (fault.empty() && !sound) fault = "it needs one list \"" + key + "\"";
    });
    if (fault.empty()) fault = row_fault_;
    if (!fault.empty()) throw BadProfile(fault);
    return std::move(profile_);
  }

 private:
  static constexpr std::size_t header_depth = 1;
  static constexpr std::size_t table_depth = 2;
  static constexpr std::size_t row_depth = 3;

  std::size_t member_depth() const { return table_ ? row_depth : header_depth; }

  /// A table has begun. The writer puts the whole header before the first one, but a program that
  /// has saved the file again may not.
  bool has_enough() {
    if (extent_ == Extent::whole || !table_) return false;
    if (format_.empty() || version_ == 0 || !header_.fault().empty()) extent_ = Extent::whole;
    const bool lacks_open_spans =
        !profile_.complete && (lists_["open"] == 0 || table_key_ == "open");
    return extent_ == Extent::header || (extent_ == Extent::outline && !lacks_open_spans);
  }

  bool descend() {
    if (++depth_ <= most_nesting) return true;
    throw BadProfile("it is nested too deeply: more than " + std::to_string(most_nesting) +
                     " levels");
  }

  bool ascend() {
    --depth_;
    if (open_values_.empty()) return true;
    open_values_.pop_back();
    if (open_values_.empty()) set_member(value_);
    return true;
  }

  /// Returns false if the current key names no table.
  bool begin_table() {
    for_each_table([&](const char* key, auto table, Need) {
      if (key_ != key) return;
      using RowType = typename std::decay_t<decltype(profile_.*table)>::value_type;
      table_ = std::make_unique<TableFillerFor<RowType>>(profile_.*table);
      table_key_ = key;
      rows_ = 0;
      ++lists_[key];
      ++mentions_[key];
    });
    return table_ != nullptr;
  }

  /// Takes a scalar, or the start of a list or an object. Values of unknown keys are not kept.
  bool add(json value) {
    if (!open_values_.empty()) {
      json& parent = *open_values_.back();
      json& added = parent.is_array() ? parent.emplace_back(std::move(value))
                                      : (parent[inner_key_] = std::move(value));
      if (added.is_structured()) open_values_.push_back(&added);
    } else if (table_ && depth_ == table_depth) {
      row_name_.clear();
      end_row("it is not an object");
    } else if (depth_ != member_depth()) {
      return true;
    } else if (value.is_structured() &&
               (table_ ? table_->knows(key_) : Filler<Header>::knows(key_))) {
      value_ = std::move(value);
      open_values_.push_back(&value_);
    } else {
      set_member(value);
    }
    return true;
  }

  void set_member(json& value) {
    if (table_) {
      if (key_ == "name" && value.is_string()) row_name_ = value.get_ref<std::string&>();
      table_->set(key_, value);
    } else if (key_ == "format") {
      take(value, format_);
    } else if (key_ == "version") {
      take(value, version_);
    } else {
      for_each_table([&](const char* key, auto, Need) {
        if (key_ == key) ++mentions_[key];
      });
      header_.set(key_, value);
    }
  }

  void end_row(const std::string& fault) {
    ++rows_;
    if (fault.empty()) return;
    if (row_fault_.empty()) {
      row_fault_ = "in entry " + std::to_string(rows_) + " of \"" + table_key_ + "\"" +
                   (row_name_.empty() ? "" : ", " + support::quote(row_name_)) + ": " + fault;
    }
    // The file will be refused, so a long list of bad rows need not fill the memory.
    for_each_table([&](const char*, auto table, Need) { (profile_.*table).clear(); });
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
  Extent extent_;
  std::size_t depth_ = 0;
  std::string key_;
  std::string format_;
  std::uint64_t version_ = 0;
  Profile profile_;
  Filler<Header> header_{profile_};

  // A member whose value is a list or an object is collected here until it ends.
  json value_;
  std::vector<json*> open_values_;
  std::string inner_key_;

  std::unique_ptr<TableFiller> table_;  ///< It is empty outside a table.
  std::string table_key_;
  std::size_t rows_ = 0;
  std::string row_name_;
  std::string row_fault_;
  std::map<std::string, std::size_t> mentions_;  ///< How often each table's key has appeared.
  std::map<std::string, std::size_t> lists_;     ///< How often its value was a list.
};

constexpr const char* after_crash = ", as a flush can after its node has crashed";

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
  if (support::starts_with(text, "\x1f\x8b"))
    throw GzipFile("it is compressed with gzip. Unpack it first");
  if (text.front() == '\0')
    throw BadProfile(std::string("it is damaged: it holds a zero byte") + after_crash);
  constexpr std::size_t place_of_tar_mark = 257;
  if (text.size() > place_of_tar_mark &&
      support::starts_with(text.substr(place_of_tar_mark), "ustar"))
    throw BadProfile("it is a tar archive, whose name must end in .tar, .tar.gz or .tgz");
  constexpr std::size_t shown = 12;
  throw BadProfile("it is not a profile, which is a JSON object: it starts with " +
                   support::quote(text.substr(0, shown)));
}

void check_size(std::uintmax_t bytes) {
  if (bytes <= most_bytes) return;
  throw BadProfile("it is larger than the limit of " + std::to_string(most_bytes >> 20U) + " MiB");
}

/// A file that does not may have been cut off, which only a parse of all of it tells.
bool ends_as_written(std::FILE* file) {
  std::string end(Writer::ending.size(), ' ');
  const bool has_end = std::fseek(file, -static_cast<long>(end.size()), SEEK_END) == 0 &&
                       std::fread(end.data(), end.size(), 1, file) == 1;
  return std::fseek(file, 0, SEEK_SET) == 0 && has_end && end == Writer::ending;
}

using Chunk = std::array<char, 1U << 16U>;

void append(std::string& text, const Chunk& chunk, std::size_t count) {
  if (text.empty()) check_start({chunk.data(), count});
  check_size(text.size() + count);
  text.append(chunk.data(), count);
}

/// Throws std::system_error if the file cannot be read.
Profile read_file(const std::string& path, Extent extent) {
  const auto close = [](std::FILE* open) { std::fclose(open); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rbe"), close);
  if (!file) throw std::system_error(errno, std::generic_category());
  std::error_code no_size;
  const std::uintmax_t size = std::filesystem::file_size(path, no_size);
  if (!no_size) check_size(size);

  if (extent == Extent::outline && (no_size || !ends_as_written(file.get())))
    extent = Extent::whole;

  std::string text;
  Chunk chunk;
  while (const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), file.get())) {
    append(text, chunk, count);
    if (extent == Extent::whole || text.size() > count) continue;
    try {
      return parse(text, extent);
    } catch (const BadProfile&) {
      continue;  // It needs more than the first chunk, or has a fault that is reported below.
    }
  }
  if (std::ferror(file.get()) != 0) throw std::system_error(errno, std::generic_category());
  return parse(text, extent);
}

}  // namespace

Profile parse(std::string_view text, Extent extent) {
  check_start(text);
  const std::string_view content = without_blanks_and_mark(text);
  if (content.empty())
    throw BadProfile("it is empty, as a flush can be after its node has crashed");
  // The parser would take one for the end of the text. A crash can leave a run of them in a file.
  if (content.find('\0') != std::string_view::npos) {
    throw BadProfile(std::string("it is damaged: it holds a zero byte") + after_crash);
  }
  // Blanks at the start stay, for the line numbers. One at the end could hide a cut in a string.
  text = text.substr(0, static_cast<std::size_t>(content.end() - text.begin()));
  Builder builder(text, extent);
  json::sax_parse(text.begin(), text.end(), &builder);
  return builder.finish();
}

Profile read(const ByteSource& source, Extent extent) {
  std::string text;
  Chunk chunk;
  while (const std::size_t count = source(chunk.data(), chunk.size())) append(text, chunk, count);
  return parse(text, support::ends_with(text, Writer::ending) ? extent : Extent::whole);
}

/// NFS answers ESTALE if a flush replaces the file during a read.
Profile read(const std::string& path, Extent extent) {
  for (int attempt = 0;; ++attempt) {
    try {
      return read_file(path, extent);
    } catch (const std::system_error& error) {
      if (attempt > 0 || error.code().value() != ESTALE) throw BadProfile(error.code().message());
    }
  }
}

std::optional<Header> header_of_rank(const std::string& path) {
  std::error_code unreadable;
  if (!std::filesystem::is_regular_file(path, unreadable)) return std::nullopt;
  try {
    const Header header = read(path, Extent::header);
    return header.merged_ranks ? std::nullopt : std::optional(header);
  } catch (const BadProfile&) {
    return std::nullopt;
  }
}

}  // namespace kokkos_overlays::profile
