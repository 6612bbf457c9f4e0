// Replaces a file in one step, so that a reader, a kill or a full disk never meets half of it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "support/signal_shield.hpp"

namespace kokkos_overlays::support {

/// Every member throws std::runtime_error with the cause. Without `commit` the old file stays.
class AtomicFile {
 public:
  /// Opens a hidden file beside `path`; constructing one thus also tests that `path` is writable.
  explicit AtomicFile(const std::string& path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  /// Throws if this rank could not write the file. It leaves nothing behind.
  static void check(const std::string& path, std::uint64_t rank);

  void write(std::string_view text) const;
  /// The permissions that the file gets if it replaces none.
  void set_mode(unsigned mode) const;
  /// Waits until the text is on the disk. Without it, a crash of the machine soon after `commit`
  /// may leave an empty file in place of the old one.
  void sync() const;
  void commit();

 private:
  SignalShield shield_;
  std::string path_;
  std::string temporary_;
  int descriptor_ = -1;
};

}  // namespace kokkos_overlays::support
