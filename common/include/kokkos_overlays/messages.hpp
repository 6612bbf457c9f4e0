// Messages for the user. Each one goes to stderr in one write, and each line begins
// `kokkos-overlay: `.
#pragma once

#include <atomic>
#include <string_view>

namespace kokkos_overlays {

/// Prints a routine warning. In a parallel job only rank 0 prints it, and says so.
void warn(std::string_view text);

/// Prints a summary, or other text that is not a warning. Only rank 0 prints it.
void inform(std::string_view text);

/// Prints something that went wrong on this rank, whichever rank it is.
void complain(std::string_view text);

/// Whether this process is the one that prints summaries and routine warnings.
bool is_root_rank();

/// Lets something, usually a warning, happen only once across all threads.
class Once {
 public:
  /// Returns true for exactly one caller.
  bool first() { return !done() && !done_.exchange(true); }
  bool done() const { return done_.load(); }

 private:
  std::atomic<bool> done_{false};
};

}  // namespace kokkos_overlays
