#pragma once

#include <mutex>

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

class BusyLock {
 public:
  explicit BusyLock(std::mutex& mutex) : lock_(mutex) {}

 private:
  Busy busy_;
  std::lock_guard<std::mutex> lock_;
};

}  // namespace kokkos_overlays::sampler
