// A merge may read a file several times, and a gzip stream cannot seek. So an archive's profiles
// are copied into one temporary file, which has no name. No name from an archive becomes a path.
#include "cli/io/archives.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <map>
#include <memory>
#include <system_error>

#include "cli/io/console.hpp"
#include "cli/io/files.hpp"
#include "cli/io/unpack.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

using profile::BadProfile;

constexpr std::uint64_t most_unpacked_bytes = std::uint64_t{16} << 30U;
constexpr std::size_t most_archived_files = 1'000'000;

[[noreturn]] void fail_with_errno(const std::string& context = "") {
  throw BadProfile(context + std::generic_category().message(errno));
}

struct Descriptor {
  explicit Descriptor(int opened) : number(opened) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number >= 0) close(number);
  }
  int number;
};

/// A stretch of an open file.
struct Stored {
  std::shared_ptr<Descriptor> file;
  std::uint64_t begin = 0;
  std::uint64_t end = UINT64_MAX;
  std::size_t archive_letters = 0;  ///< So much of a profile's name is that of its archive.

  profile::ByteSource bytes() const {
    return [rest = *this](char* buffer, std::size_t size) mutable {
      const ssize_t count = pread(rest.file->number, buffer, std::min(size, rest.end - rest.begin),
                                  static_cast<off_t>(rest.begin));
      if (count < 0) fail_with_errno();
      rest.begin += static_cast<std::uint64_t>(count);
      return static_cast<std::size_t>(count);
    };
  }
};

Stored whole_file(const std::string& path) {
  auto file = std::make_shared<Descriptor>(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (file->number < 0) fail_with_errno();
  return {std::move(file)};
}

std::map<std::string, Stored>& archived_profiles() {
  static std::map<std::string, Stored> all;
  return all;
}

class Unpacker {
 public:
  explicit Unpacker(std::string archive) : archive_(std::move(archive)) {
    std::string name = std::filesystem::temp_directory_path() / "kokkos-overlay-XXXXXX";
    copy_ = {std::make_shared<Descriptor>(mkostemp(name.data(), O_CLOEXEC)), 0, 0, archive_.size()};
    if (copy_.file->number < 0) fail_with_errno(no_room);
    unlink(name.c_str());
  }

  void add(const PackedFile& file) {
    declared_ += std::min(file.size, most_unpacked_bytes + 1);
    if (declared_ > most_unpacked_bytes || ++files_ > most_archived_files)
      throw BadProfile("it holds more than the limit of 16 GiB, or of a million files");
    if (!has_profile_name(support::file_name_of(file.name))) return;
    if (file.size > profile::most_bytes)
      throw BadProfile(support::quote(file.name) + " in it is larger than the limit of 1 GiB");
    copy_.begin = copy_.end;
    while (const std::size_t count = file.content(buffer_.data(), buffer_.size())) {
      errno = ENOSPC;  // A short write sets none.
      if (write(copy_.file->number, buffer_.data(), count) != static_cast<ssize_t>(count))
        fail_with_errno(no_room);
      copy_.end += count;
      // Its start is enough to refuse a file of zeros.
      if (buffer_.front() == '\0' && copy_.end - copy_.begin == count) break;
    }
    profiles[archive_ + "/" + file.name] = copy_;
  }

  std::map<std::string, Stored> profiles;

 private:
  static constexpr const char* no_room = "it cannot be unpacked into TMPDIR: ";

  std::string archive_;
  Stored copy_;
  std::vector<char> buffer_ = std::vector<char>(1U << 16U);
  std::uint64_t declared_ = 0;
  std::size_t files_ = 0;
};

profile::Profile read_gzip(const Stored& stored, profile::Extent extent) {
  std::optional<profile::Profile> found;
  unpack(stored.bytes(), false,
         [&](const PackedFile& file) { found = profile::read(file.content, extent); });
  return found ? std::move(*found) : profile::parse("");
}

}  // namespace

bool has_archive_name(const std::filesystem::path& name) {
  const std::string text = support::lowercase(name.filename().native());
  return !support::starts_with(text, ".") &&
         (support::ends_with(text, ".tar") || support::ends_with(text, ".tar.gz") ||
          support::ends_with(text, ".tgz"));
}

std::vector<std::string> open_archive(const std::string& path) {
  std::vector<std::string> names;
  try {
    Unpacker unpacker(path);
    unpack(whole_file(path).bytes(), true, [&](const PackedFile& file) { unpacker.add(file); });
    for (auto& [name, stored] : unpacker.profiles) {
      names.push_back(name);
      archived_profiles()[name] = std::move(stored);
    }
  } catch (const std::runtime_error& error) {
    throw std::runtime_error("cannot use " + quote_path(path) + ": " + error.what() + ".");
  }
  tidy_file_list(names);
  return names;
}

void close_archives() { archived_profiles().clear(); }

profile::Profile read_profile(const std::string& name, profile::Extent extent) {
  const auto archived = archived_profiles().find(name);
  const bool is_archived = archived != archived_profiles().end();
  try {
    return is_archived ? profile::read(archived->second.bytes(), extent)
                       : profile::read(name, extent);
  } catch (const profile::GzipFile&) {
    if (!can_be_read_again(name)) throw;
    return read_gzip(is_archived ? archived->second : whole_file(name), extent);
  }
}

std::string file_that_holds(const std::string& name) {
  const auto archived = archived_profiles().find(name);
  return archived != archived_profiles().end() ? name.substr(0, archived->second.archive_letters)
                                               : name;
}

bool can_be_read_again(const std::string& name) {
  std::error_code reading_will_tell;
  return archived_profiles().count(name) > 0 ||
         std::filesystem::is_regular_file(name, reading_will_tell);
}

}  // namespace kokkos_overlays::cli
