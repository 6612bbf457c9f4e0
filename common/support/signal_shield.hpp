// Writes that cannot kill the program.
#pragma once

#include <csignal>
#include <string_view>

namespace kokkos_overlays::support {

/// A write to a closed pipe raises SIGPIPE, and one past `ulimit -f` SIGXFSZ. While a shield lives
/// this thread's writes just fail instead; the program's handlers are not touched.
class SignalShield {
 public:
  SignalShield();
  SignalShield(const SignalShield&) = delete;
  SignalShield& operator=(const SignalShield&) = delete;
  ~SignalShield();

  /// False, with errno set, unless all of `text` was written.
  bool write_all(int descriptor, std::string_view text) const;

 private:
  sigset_t previous_mask_{};
  sigset_t pending_before_{};
};

}  // namespace kokkos_overlays::support
