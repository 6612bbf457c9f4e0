// A file system on which the calls that finish a file are counted, and can be made to block.
#pragma once

#include <atomic>

namespace ko_test {

struct SlowDisk {
  std::atomic<bool> blocks{false};
  /// The call that blocks is then the one before a new file gets its content.
  std::atomic<bool> blocks_with_open_file{false};
  std::atomic<int> blocked{0};
  std::atomic<int> syncs{0};
  std::atomic<int> renames{0};
  std::atomic<int> unlinks{0};
  std::atomic<int> syncs_before_last_rename{0};
  std::atomic<int> traps_of_writer{-1};
};

extern SlowDisk disk;

}  // namespace ko_test
