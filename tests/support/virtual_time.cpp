#include "tests/support/virtual_time.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cmath>
#include <csignal>
#include <cstdarg>
#include <cstdlib>
#include <ctime>
#include <string>
#include <string_view>

#include "support/text.hpp"
#include "tests/support/simulated_device.hpp"

namespace {

constexpr std::int64_t second = 1'000'000'000;
constexpr std::int64_t reading_cost = 25;

std::atomic<std::int64_t> virtual_nanoseconds{-1};
std::atomic<std::uint64_t> watch_readings{0};
std::atomic<std::int64_t> queued_nanoseconds{0};
std::atomic<bool> has_proc{true};
thread_local std::uint64_t readings = 0;
thread_local std::uint64_t stall_at_reading = 0;
thread_local std::int64_t stall = 0;

bool is_watch_thread() {
  thread_local const bool has_its_name = [] {
    std::array<char, 16> name{};
    prctl(PR_GET_NAME, name.data());
    return std::string_view(name.data()) == "kokkos-overlay";
  }();
  return has_its_name;
}

/// Only the sampler's own threads block all signals.
bool is_sampler_thread() {
  thread_local const bool blocks_all = [] {
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    return sigismember(&blocked, SIGUSR2) == 1 && sigismember(&blocked, SIGWINCH) == 1;
  }();
  return blocks_all;
}

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" [[gnu::visibility("default")]] int clock_gettime(clockid_t clock,
                                                            timespec* time) noexcept {
  if (clock == CLOCK_MONOTONIC) ++readings;
  if (clock != CLOCK_MONOTONIC || virtual_nanoseconds < 0) {
    return static_cast<int>(syscall(SYS_clock_gettime, clock, time));
  }
  const std::int64_t now = virtual_nanoseconds.fetch_add(is_sampler_thread() ? 0 : reading_cost);
  *time = {now / second, now % second};
  if (readings == stall_at_reading) virtual_nanoseconds += stall;
  if (is_watch_thread()) ++watch_readings;
  return 0;
}

// The real scheduler's statistics do not fit the fake clock. Only the first thread has any time.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" [[gnu::visibility("default")]] int openat(int folder, const char* path, int flags, ...) {
  namespace support = kokkos_overlays::support;
  if (!has_proc && support::starts_with(path, "/proc/")) {
    errno = ENOENT;
    return -1;
  }
  if (virtual_nanoseconds < 0 || !support::ends_with(path, "/schedstat")) {
    std::va_list rest;
    va_start(rest, flags);
    const mode_t mode = (flags & O_CREAT) != 0 ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return static_cast<int>(syscall(SYS_openat, folder, path, flags, mode));
  }
  const bool is_first = support::contains(path, "/" + std::to_string(getpid()) + "/");
  const std::string text = is_first ? std::to_string(virtual_nanoseconds - queued_nanoseconds) +
                                          " " + std::to_string(queued_nanoseconds) + " 1\n"
                                    : "0 0 1\n";
  // Unlike write, a mapping adds nothing to the process's count of bytes.
  const int file = memfd_create("schedstat", MFD_CLOEXEC);
  if (ftruncate(file, static_cast<off_t>(text.size())) != 0) return -1;
  void* content = mmap(nullptr, text.size(), PROT_WRITE, MAP_SHARED, file, 0);
  text.copy(static_cast<char*>(content), text.size());
  munmap(content, text.size());
  return file;
}

namespace ko_test {

void start_virtual_time() {
  virtual_nanoseconds = second;
  setenv("KOKKOS_TOOLS_SAMPLER_CPU_RATE", "0", 1);  // Samples follow the real time.
}

void jump_to(double time) {
  virtual_nanoseconds = std::max<std::int64_t>(virtual_nanoseconds, std::llround(time * second));
}

void wait_for_core(double seconds) {
  virtual_nanoseconds += std::llround(seconds * second);
  queued_nanoseconds += std::llround(seconds * second);
}

void hide_proc() { has_proc = false; }

void stall_after_readings(int count, double seconds) {
  stall_at_reading = readings + static_cast<std::uint64_t>(count);
  stall = std::llround(seconds * second);
}

void await_watch_thread() {
  // A round reads the clock at most twice with one program thread, and one may be under way.
  const std::uint64_t enough = watch_readings + 3;
  while (watch_readings < enough) usleep(1000);
}

void pass_watched_time(double seconds) {
  constexpr double until_first_round = 0.01;
  const double start = now();
  jump_to(start + std::min(seconds, until_first_round));
  await_watch_thread();
  jump_to(start + seconds);
}

std::uint64_t clock_readings() { return readings; }

}  // namespace ko_test
