// Reads the small files of /proc and /sys. Any of them may be missing.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kokkos_overlays::probes {

class SystemFiles {
 public:
  /// A test gives the folder that stands for `/`.
  explicit SystemFiles(std::string root = {}) : root_(std::move(root)) {}

  /// The file's text, or nothing.
  std::string read(const std::string& path) const;
  /// The numbers in the names of the folder's entries that consist of `prefix` and a number.
  std::vector<std::uint64_t> numbered(const std::string& folder, std::string_view prefix) const;
  /// All that `read` has returned, which the kernel counts as the program's input.
  std::uint64_t bytes_read() const { return bytes_read_; }

 private:
  std::string root_;
  mutable std::atomic<std::uint64_t> bytes_read_{0};
};

/// The word with this index, from 0, if it is a whole number.
std::optional<std::uint64_t> number_at(std::string_view text, std::size_t index);
/// The number after `key` in the line that begins with it.
std::optional<std::uint64_t> number_after(std::string_view text, std::string_view key);

}  // namespace kokkos_overlays::probes
