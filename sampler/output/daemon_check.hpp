// Finds out that the program has daemonized: the sampled process has ended without finalizing, and
// a forked child, whose events are not handled, goes on using Kokkos.
//
// Either process may be the one to find out, so they share a page of memory.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <cstdint>

namespace kokkos_overlays::sampler {

class DaemonCheck {
 public:
  DaemonCheck();

  /// The sampled process calls it at its end. Returns true if it is the one to find out.
  bool parent_ends(bool finalized);
  /// Another Kokkos has started in it since.
  void parent_resumes();
  /// A child that uses Kokkos calls it now and then. Returns true if it is the one to find out. The
  /// sampled process is then gone.
  bool child_is_active();
  /// It follows that call. Returns true once for all children, while the sampled process runs.
  bool is_first_child_beside_parent();

 private:
  enum class Parent : std::uint8_t { running, exiting, finalized };
  struct Shared {
    std::atomic<Parent> parent{Parent::running};
    std::atomic<pid_t> active_child{0};
    std::atomic<bool> found{false};
    std::atomic<bool> has_had_child{false};
  };

  pid_t parent_;
  Shared* shared_ = nullptr;  ///< It is null if there was no memory for it.
};

}  // namespace kokkos_overlays::sampler
