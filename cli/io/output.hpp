// Where a result goes: stdout, or a file that is replaced only once the result is whole.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace kokkos_overlays::cli {

/// Throws if writing to `output` would replace one of `inputs`, under whatever name.
void refuse_to_overwrite(const std::string& output, const std::vector<std::string>& inputs);

/// Throws, with the cause, if no file can be written at `path`. Leaves nothing behind.
void check_writable(const std::string& path);

class Output {
 public:
  /// An empty path, `-` or `/dev/stdout` is stdout. Throws at once if a file cannot be written.
  explicit Output(const std::string& path = {});

  bool is_terminal() const;
  /// The columns that a table may fill: COLUMNS, or the terminal's, or 120.
  std::size_t width() const;
  /// Writes the whole result.
  void deliver(std::string_view text) const;

 private:
  std::string file_;  ///< Empty for stdout.
};

}  // namespace kokkos_overlays::cli
