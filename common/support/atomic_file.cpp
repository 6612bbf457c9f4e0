#include "support/atomic_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "support/rank.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::support {
namespace {

[[noreturn]] void fail(const std::string& action) {
  throw std::system_error(errno, std::generic_category(), action);
}

[[noreturn]] void fail_to_create(const std::filesystem::path& folder) {
  fail("cannot create a file in " + quote(folder.empty() ? "." : folder.string()));
}

/// Renaming onto a link would replace the link, and onto a device the device.
std::filesystem::path file_behind(std::filesystem::path path) {
  std::error_code error;
  constexpr int most_links = 40;
  for (int i = 0; i < most_links && std::filesystem::is_symlink(path, error); ++i) {
    path = path.parent_path() / std::filesystem::read_symlink(path, error);
  }
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) {
    if (errno != ENOENT) fail("cannot use the path");
  } else if (!S_ISREG(status.st_mode)) {
    throw std::runtime_error("it is not a regular file");
  } else if (access(path.c_str(), W_OK) != 0) {
    fail("cannot replace the file");
  }
  return path;
}

}  // namespace

/// One rank's trial finds a full disk. Thousands at once would hold up the file system.
void AtomicFile::check(const std::string& path, std::uint64_t rank) {
  if (rank == 0) return AtomicFile(path).write("\n");
  const std::filesystem::path folder = file_behind(path).parent_path();
  if (access((folder / ".").c_str(), W_OK | X_OK) != 0) fail_to_create(folder);
}

AtomicFile::AtomicFile(const std::string& path) : path_(file_behind(path)) {
  const std::filesystem::path folder = std::filesystem::path(path_).parent_path();
  // A folder may be shared by many hosts, and a killed run may have left its file behind.
  const std::string stem = ".kokkos-overlay-" + host_name() + "-" + std::to_string(getpid());
  for (int attempt = 0; descriptor_ < 0; ++attempt) {
    temporary_ = folder / (stem + "-" + std::to_string(attempt) + ".tmp");
    descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor_ < 0 && errno != EEXIST) fail_to_create(folder);
  }
  // A program whose standard output is closed may still print, and must not reach this file.
  if (descriptor_ > STDERR_FILENO) return;
  close(std::exchange(descriptor_, fcntl(descriptor_, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)));
  if (ftruncate(descriptor_, 0) == 0) lseek(descriptor_, 0, SEEK_SET);
}

AtomicFile::~AtomicFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void AtomicFile::write(std::string_view text) const {
  if (!shield_.write_all(descriptor_, text)) fail("cannot write");
}

void AtomicFile::set_mode(unsigned mode) const { fchmod(descriptor_, mode & 0777U); }

void AtomicFile::sync() const {
  // Some file systems cannot sync.
  if (fsync(descriptor_) != 0 && errno != EINVAL && errno != ENOSYS && errno != ENOTSUP)
    fail("cannot write");
}

void AtomicFile::commit() {
  // A profile holds the command line, so one that its owner made private stays so.
  if (struct stat old{}; stat(path_.c_str(), &old) == 0) fchmod(descriptor_, old.st_mode & 0777U);
  // A network file system may report a full disk only at the close.
  if (close(std::exchange(descriptor_, -1)) != 0) fail("cannot write");
  if (rename(temporary_.c_str(), path_.c_str()) != 0) fail("cannot replace the file");
  temporary_.clear();
}

}  // namespace kokkos_overlays::support
