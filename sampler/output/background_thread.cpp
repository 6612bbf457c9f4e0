#include "sampler/output/background_thread.hpp"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <linux/futex.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cfenv>
#include <climits>
#include <csignal>
#include <ctime>
#include <system_error>

#include "kokkos_overlays/experimental/threads.hpp"

#include "support/loaded_library.hpp"

namespace kokkos_overlays::sampler {
namespace {

auto* create_thread = &pthread_create;
auto* join_thread = &pthread_join;

/// The default is the limit of `ulimit -s`, which job scripts raise to many gigabytes. The
/// program's thread-local data lies in the stack too.
std::size_t stack_size() {
  std::size_t bytes = std::size_t{1} << 20U;
  support::for_each_loaded_object([&](const dl_phdr_info& object) {
    for (int i = 0; i < object.dlpi_phnum; ++i) {
      if (object.dlpi_phdr[i].p_type == PT_TLS) bytes += object.dlpi_phdr[i].p_memsz;
    }
    return true;
  });
  return bytes;
}

}  // namespace

double thread_processor_seconds() {
  timespec time{};
  syscall(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

void Flag::set() {
  state_ = 1;
  syscall(SYS_futex, &state_, FUTEX_WAKE_PRIVATE, INT_MAX, nullptr, nullptr, 0);
}

/// A preloaded library may replace clock_gettime, so the deadline comes from the kernel. With a
/// deadline, the program's signals cannot prolong the wait.
bool Flag::wait(double seconds) const {
  constexpr std::int64_t second = 1'000'000'000;
  timespec end{};
  syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &end);
  const std::int64_t nanoseconds =
      end.tv_nsec + static_cast<std::int64_t>(std::min(seconds, 1e9) * 1e9);
  end = {end.tv_sec + nanoseconds / second, nanoseconds % second};
  while (!is_set()) {
    const long result = syscall(SYS_futex, &state_, FUTEX_WAIT_BITSET_PRIVATE, 0,
                                seconds > 0 ? &end : nullptr, nullptr, FUTEX_BITSET_MATCH_ANY);
    if (result != 0 && errno == ETIMEDOUT) break;
  }
  return is_set();
}

bool BackgroundThread::has_room() {
  constexpr rlim_t least_limit = rlim_t{8} << 30U;  // Our threads then take under 2% of it.
  rlimit limit{};
  return getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur >= least_limit;
}

void BackgroundThread::bypass_wrappers() {
  void* library = dlopen(LIBPTHREAD_SO, RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) return;
  create_thread = reinterpret_cast<decltype(create_thread)>(dlsym(library, "pthread_create"));
  join_thread = reinterpret_cast<decltype(join_thread)>(dlsym(library, "pthread_join"));
}

void BackgroundThread::start(const char* name, const std::function<void()>& body) {
  join();
  name_ = name;
  body_ = &body;
  ended_.clear();
  // The first thread starts with the program's Kokkos. Later the loader's lock may be held for
  // ever.
  static const std::size_t stack = stack_size();
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack);
  // A new thread inherits the mask, so there is no moment at which it could take a signal.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const auto run = [](void* erased) -> void* {
    auto& self = *static_cast<BackgroundThread*>(erased);
    prctl(PR_SET_NAME, self.name_);
    // The thread has inherited the program's floating-point traps, and a trap would end the
    // process.
    std::fesetenv(FE_DFL_ENV);
    if (self.descriptors_ == Descriptors::own) experimental::leave_program_descriptors();
    (*self.body_)();
    self.ended_.set();
    return nullptr;
  };
  const int error = create_thread(&thread_, &attributes, run, this);
  pthread_attr_destroy(&attributes);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (error != 0) throw std::system_error(error, std::generic_category());
  started_ = true;
}

bool BackgroundThread::join(double seconds) {
  if (!started_) return true;
  if (!ended_.wait(seconds)) return false;
  join_thread(thread_, nullptr);
  started_ = false;
  return true;
}

}  // namespace kokkos_overlays::sampler
