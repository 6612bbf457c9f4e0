#include "sampler/output/watch.hpp"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <linux/futex.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <ctime>
#include <string>
#include <system_error>
#include <utility>

#include "kokkos_overlays/messages.hpp"

namespace kokkos_overlays::sampler {
namespace {

/// A program may end its main thread with pthread_exit, and then ends with its last thread. The
/// watch thread must not keep it alive. The check opens no file, which would take a descriptor.
bool is_last_thread() {
  // The folder has two links and one for each thread, and a main thread that has ended stays
  // listed.
  struct stat threads {};
  std::array<char, 1> ignored{};
  return stat("/proc/self/task", &threads) == 0 && threads.st_nlink == 4 &&
         readlink("/proc/self/exe", ignored.data(), ignored.size()) < 0 && errno == ENOENT;
}

}  // namespace

void Watch::bypass_wrappers() {
  void* library = dlopen(LIBPTHREAD_SO, RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) return;
  create_ = reinterpret_cast<decltype(create_)>(dlsym(library, "pthread_create"));
  join_ = reinterpret_cast<decltype(join_)>(dlsym(library, "pthread_join"));
}

void Watch::start(double period, std::function<void()> tick) {
  period_ = period;
  tick_ = std::move(tick);
  state_ = State::running;
  // A new thread inherits the mask, so there is no moment at which it could take a signal.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const auto body = [](void* watch) -> void* {
    static_cast<Watch*>(watch)->run();
    return nullptr;
  };
  const int error = create_(&thread_, nullptr, body, this);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (error == 0) return;
  state_ = State::idle;
  throw std::system_error(error, std::generic_category());
}

void Watch::stop() {
  State expected = State::running;
  if (!state_.compare_exchange_strong(expected, State::stopped)) return;
  syscall(SYS_futex, &state_, FUTEX_WAKE_PRIVATE, 1, nullptr, nullptr, 0);
  join_(thread_, nullptr);
}

/// A condition variable would need a deadline on a clock, which the program or an administrator can
/// change. A futex takes a duration.
void Watch::sleep() {
  const timespec duration{0, static_cast<long>(period_ * 1e9)};
  syscall(SYS_futex, &state_, FUTEX_WAIT_PRIVATE, static_cast<std::uint32_t>(State::running),
          &duration, nullptr, 0);
}

void Watch::run() {
  pthread_setname_np(pthread_self(), "kokkos-overlay");
  const auto ticks_per_second = static_cast<std::uint64_t>(1 / period_);
  Once failure_warning;
  for (std::uint64_t ticks = 1; sleep(), running(); ++ticks) {
    try {
      tick_();
    } catch (const std::exception& error) {
      if (failure_warning.first()) {
        complain(std::string("warning: the watch thread could not flush: ") + error.what() + ".");
      }
    }
    if (ticks % ticks_per_second == 0 && is_last_thread()) state_ = State::stopped;
  }
}

}  // namespace kokkos_overlays::sampler
