#include "sampler/output/watch.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cmath>
#include <string>
#include <system_error>
#include <utility>

#include "kokkos_overlays/messages.hpp"
#include "profile/identity.hpp"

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

void Watch::start(double period, std::function<void()> tick) {
  period_ = period;
  tick_ = std::move(tick);
  running_ = true;
  try {
    thread_.start("kokkos-overlay", body_);
  } catch (const std::system_error&) {
    running_ = false;
    throw;
  }
}

void Watch::stop() {
  if (!running_.exchange(false)) return;
  wake();
  thread_.join();
}

void Watch::run() {
  const auto ticks_per_second = static_cast<std::uint64_t>(1 / period_);
  Once failure_warning;
  for (std::uint64_t ticks = 1;; ++ticks) {
    wake_.wait(period_ - std::fmod(profile::unix_time(), period_));
    wake_.clear();
    // The worker that the last tick may have started has usually ended by now.
    if (ticks > 1 && ticks % ticks_per_second == 1 && is_last_thread()) running_ = false;
    if (!running_) return;
    try {
      tick_();
    } catch (const std::exception& error) {
      if (failure_warning.first()) {
        complain(std::string("warning: the watch thread failed: ") + error.what() + ".");
      }
    }
  }
}

}  // namespace kokkos_overlays::sampler
