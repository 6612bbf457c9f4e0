#pragma once

namespace kokkos_overlays::sampler {

/// Marks this thread, for a scope, as one that may hold a lock of the sampler. If a signal handler
/// then calls `exit`, we must not wait for that lock to write the profile.
class Busy {
 public:
  Busy();
  Busy(const Busy&) = delete;
  Busy& operator=(const Busy&) = delete;
  ~Busy() { --depth_; }

 private:
  int& depth_;
};

}  // namespace kokkos_overlays::sampler
