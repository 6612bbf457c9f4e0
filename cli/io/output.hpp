// Where a result goes: stdout, or a file that is replaced only once the result is whole.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace kokkos_overlays::cli {

/// Throws if writing to `output` would replace one of `inputs`, under whatever name.
void refuse_to_overwrite(const std::string& output, const std::vector<std::string>& inputs);

/// Throws, with the cause, if no file can be written at `path`. Leaves nothing behind.
void check_writable(const std::string& path, std::uint64_t rank = 0);

/// The format that is given, or else that of the output's extension, or else `table`.
std::string choose_format(const std::string& given, const std::string& output,
                          const std::vector<std::string>& formats);

class Output {
 public:
  /// An empty path, `-` or `/dev/stdout` is stdout. Throws at once if a file cannot be written.
  explicit Output(const std::string& path = {});

  bool is_terminal() const;
  /// The columns that a table may fill: COLUMNS, or the terminal's, or 120.
  std::size_t width() const;
  /// Writes the whole result.
  void deliver(std::string_view text) const {
    stream([&](const Sink& sink) { sink(text); });
  }
  /// The same for a result that `produce` gives to its sink in parts.
  using Sink = std::function<void(std::string_view)>;
  void stream(const std::function<void(const Sink&)>& produce) const;

 private:
  std::string file_;  ///< Empty for stdout.
};

}  // namespace kokkos_overlays::cli
