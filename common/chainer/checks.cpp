#include "kokkos_overlays/checks.hpp"

#include <unistd.h>

#include <atomic>
#include <cstdlib>

#include "kokkos_overlays/messages.hpp"

namespace kokkos_overlays {

void report_finding(CheckLevel level, std::string_view finding) {
  if (level == CheckLevel::warn) warn(finding);
  if (level == CheckLevel::error) complain(std::string("error: ").append(finding));
}

void fail_check(CheckLevel level) {
  static std::atomic<pid_t> failed{0};
  if (level != CheckLevel::error || failed.exchange(getpid()) != 0) return;
  // glibc lets a handler call exit again, and runs the remaining handlers with the new status;
  // _exit would skip the program's own.
  on_exit(
      [](int status, void*) {
        if ((status & 0xff) == 0 && failed.load() == getpid()) std::exit(3);
      },
      nullptr);
}

}  // namespace kokkos_overlays
