#include "chainer/error_stream.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "kokkos_overlays/experimental/threads.hpp"
#include "support/signal_shield.hpp"

// glibc's list of open streams, which no installed header declares.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
[[gnu::visibility("default")]] extern FILE* _IO_list_all;
[[gnu::visibility("default")]] void _IO_list_lock();
[[gnu::visibility("default")]] void _IO_list_unlock();
}
// NOLINTEND(bugprone-reserved-identifier)

namespace kokkos_overlays::detail {
namespace {

/// Whether the program has a stream of its own on descriptor 2. If that is a regular file, the
/// program has probably closed stderr and opened the file before we started.
bool has_other_stream() {
  bool found = false;
  _IO_list_lock();
  for (FILE* stream = _IO_list_all; stream != nullptr; stream = stream->_chain) {
    found = found || (stream != stderr && stream->_fileno == STDERR_FILENO);
  }
  _IO_list_unlock();
  return found;
}

class ErrorStream {
 public:
  ErrorStream() {
    // An inherited descriptor never has the close-on-exec flag.
    usable_ = fcntl(STDERR_FILENO, F_GETFD) == 0 && fstat(STDERR_FILENO, &file_) == 0;
    doubtful_ = usable_ && S_ISREG(file_.st_mode) && has_other_stream();
    // The number is high, so that the program's own files get the numbers that they would get
    // alone.
    constexpr int lowest_spare = 200;
    if (usable_) spare_ = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, lowest_spare);
  }

  /// A refusal is printed even in doubt, because a stream from `fdopen(2)` looks the same.
  void trust() { doubtful_ = false; }

  void write(std::string_view text) const {
    if (doubtful_) return;
    for (const int descriptor : {STDERR_FILENO, spare_}) {
      if (!leads_to_file(descriptor)) continue;
      support::SignalShield().write_all(descriptor, text);
      return;
    }
  }

  /// A daemon closes stderr so that whoever reads it sees the end. Our copy must not keep it open.
  void close_spare() {
    if (leads_to_file(spare_)) close(spare_);
    spare_ = -1;
  }

  int spare() const { return spare_; }

 private:
  bool leads_to_file(int descriptor) const {
    struct stat now {};
    return usable_ && fstat(descriptor, &now) == 0 && now.st_dev == file_.st_dev &&
           now.st_ino == file_.st_ino;
  }

  bool usable_ = false;
  bool doubtful_ = false;
  struct stat file_ {};
  int spare_ = -1;
};

ErrorStream& error_stream() {
  static ErrorStream stream;
  return stream;
}

}  // namespace

void remember_error_stream() {
  error_stream();
  pthread_atfork(nullptr, nullptr, [] { error_stream().close_spare(); });
}

void trust_error_stream() { error_stream().trust(); }

void write_to_error_stream(std::string_view text) { error_stream().write(text); }

}  // namespace kokkos_overlays::detail

/// A copy of the program's descriptors would keep its pipes and locks open, so only ours is kept.
/// The calls are direct, because a preloaded library would take them for the program's.
void kokkos_overlays::experimental::leave_program_descriptors() {
  constexpr long close_range = 436;  // On every architecture, from Linux 5.9.
  constexpr unsigned and_unshare = 2;
  const int kept = std::max(detail::error_stream().spare(), STDERR_FILENO);
  if (syscall(close_range, kept + 1, ~0U, and_unshare) == 0) {
    syscall(close_range, 0, STDERR_FILENO - 1, 0);
    syscall(close_range, STDERR_FILENO + 1, kept - 1, 0);
  } else if (unshare(CLONE_FILES) == 0) {
    for (long number = std::min(4096L, sysconf(_SC_OPEN_MAX)); number-- > 0;) {
      if (number != STDERR_FILENO && number != kept) syscall(SYS_close, number);
    }
  } else {
    return;
  }
  // Such a library, as Darshan is, knows files by their numbers, so the usual ones stay taken.
  const long taken = std::min(256L, sysconf(_SC_OPEN_MAX) / 2);
  const long filler = syscall(SYS_openat, AT_FDCWD, "/", O_PATH | O_CLOEXEC);
  for (long number = filler; number >= 0 && number < taken;) number = syscall(SYS_dup, filler);
}
