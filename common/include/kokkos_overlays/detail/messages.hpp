// Everything we print. Each message goes to stderr in one write, and each line begins
// `kokkos-overlay: `.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace kokkos_overlays {

/// A routine warning. In a parallel job only rank 0 prints it, and says so.
void warn(std::string_view text);

namespace detail {

/// Whether this process is the one that prints summaries and routine warnings.
bool speaks_for_job();
/// A summary, or other text that is no warning. Like `warn`, from rank 0 only.
void inform(std::string_view text);
/// Something that went wrong on this rank, which therefore prints it.
void complain(std::string_view text);

/// Thrown during start-up, it ends the run with its text and status 2.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Call in a `catch (...)`: reports the first exception, and lets only thread cancellation go on.
void absorb_exception(const char* thrower);

}  // namespace detail
}  // namespace kokkos_overlays
