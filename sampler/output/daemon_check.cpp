#include "sampler/output/daemon_check.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <new>
#include <string>

namespace kokkos_overlays::sampler {
namespace {

bool has_program(const std::string& process) {
  char ignored = 0;
  return readlink(("/proc/" + process + "/exe").c_str(), &ignored, 1) >= 0 || errno != ENOENT;
}

/// A process that has ended still takes signals until it is reaped, but it has no program.
bool is_gone(pid_t process) {
  if (kill(process, 0) != 0 && errno == ESRCH) return true;
  return !has_program(std::to_string(process)) && has_program("self");
}

}  // namespace

DaemonCheck::DaemonCheck() : parent_(getpid()) {
  void* page =
      mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page != MAP_FAILED) shared_ = new (page) Shared;
}

bool DaemonCheck::parent_ends(bool finalized) {
  if (shared_ == nullptr) return false;
  shared_->parent = finalized ? Parent::finalized : Parent::exiting;
  const pid_t child = shared_->active_child;
  return !finalized && child != 0 && !is_gone(child) && !shared_->found.exchange(true);
}

void DaemonCheck::parent_resumes() {
  if (shared_ != nullptr) shared_->parent = Parent::running;
}

bool DaemonCheck::child_is_active() {
  if (shared_ == nullptr || shared_->found) return false;
  shared_->active_child = getpid();
  // The parent may have looked for a child a moment ago, and be writing its profile now.
  constexpr int most_milliseconds = 10'000;
  static std::atomic<int> waited{0};
  while (shared_->parent == Parent::exiting && !shared_->found && !is_gone(parent_) &&
         waited++ < most_milliseconds) {
    usleep(1000);
  }
  return is_gone(parent_) && shared_->parent != Parent::finalized && !shared_->found.exchange(true);
}

bool DaemonCheck::is_first_child_beside_parent() {
  return shared_ != nullptr && !shared_->found && shared_->parent == Parent::running &&
         !shared_->has_had_child.exchange(true);
}

}  // namespace kokkos_overlays::sampler
