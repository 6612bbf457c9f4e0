#include "tests/jobs/slow_disk.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cfenv>
#include <cstdio>

ko_test::SlowDisk ko_test::disk;

namespace {

using ko_test::disk;

void wait_while(const std::atomic<bool>& blocks) {
  if (blocks) ++disk.blocked;
  while (blocks) usleep(1000);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" [[gnu::visibility("default")]] int fsync(int) {
  ++disk.syncs;
  return 0;
}

/// The sampler calls it on each new file if `record` has asked for a mode.
extern "C" [[gnu::visibility("default")]] int fchmod(int file, mode_t mode) noexcept {
  wait_while(disk.blocks_with_open_file);
  return static_cast<int>(syscall(SYS_fchmod, file, mode));
}

extern "C" [[gnu::visibility("default")]] int rename(const char* from, const char* to) noexcept {
  wait_while(disk.blocks);
  const int result = renameat(AT_FDCWD, from, AT_FDCWD, to);
  disk.syncs_before_last_rename = disk.syncs.load();
  disk.traps_of_writer = fegetexcept();
  ++disk.renames;
  return result;
}

extern "C" [[gnu::visibility("default")]] int unlink(const char* path) noexcept {
  wait_while(disk.blocks);
  ++disk.unlinks;
  return unlinkat(AT_FDCWD, path, 0);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
