// What the command says beside its result.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace kokkos_overlays::cli {

/// The exit status for bad input, which any exception stands for.
inline constexpr int bad_input_status = 2;

/// One message on stderr, in one write.
void say(std::string_view message);

/// A path within a message: in quotes, and whole unless it is absurdly long.
std::string quote_path(std::string_view path);

/// Throws for an option's value, with `advice` on what is accepted.
[[noreturn]] void refuse_value(std::string_view option, std::string_view value,
                               std::string_view advice);

/// Counts files on stderr, where that is a terminal and they are many. Leaves no trace.
class Progress {
 public:
  explicit Progress(std::size_t files);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void show(std::size_t done);

 private:
  std::size_t files_;
  std::size_t shown_width_ = 0;
  bool visible_;
};

}  // namespace kokkos_overlays::cli
