#include "support/signal_shield.hpp"

#include <pthread.h>
#include <unistd.h>

#include <cerrno>
#include <ctime>

namespace kokkos_overlays::support {

SignalShield::SignalShield() {
  sigset_t shielded;
  sigemptyset(&shielded);
  sigaddset(&shielded, SIGPIPE);
  sigaddset(&shielded, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &shielded, &previous_mask_);
  sigpending(&pending_before_);
}

SignalShield::~SignalShield() { pthread_sigmask(SIG_SETMASK, &previous_mask_, nullptr); }

bool SignalShield::write_all(int descriptor, std::string_view text) const {
  while (!text.empty()) {
    const ssize_t written = write(descriptor, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno != EINTR) {
      break;
    }
  }
  if (text.empty()) return true;

  const int error = errno;
  const int raised = error == EPIPE ? SIGPIPE : error == EFBIG ? SIGXFSZ : 0;
  if (raised != 0 && sigismember(&pending_before_, raised) == 0) {
    sigset_t ours;
    sigemptyset(&ours);
    sigaddset(&ours, raised);
    const timespec at_once{};
    sigtimedwait(&ours, nullptr, &at_once);
  }
  errno = error;
  return false;
}

}  // namespace kokkos_overlays::support
