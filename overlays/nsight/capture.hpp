// Keeps the CUDA profiler running while at least one kernel is open, on any thread. The driver does
// not count starts: the first stop would end the capture of every other kernel.
#pragma once

#include <cstdint>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "kokkos_overlays/messages.hpp"
#include "overlays/nsight/driver.hpp"

namespace kokkos_overlays::nsight {

class Capture {
 public:
  explicit Capture(const Driver& driver) : driver_(driver) {}

  void begin(std::uint64_t id, const char* name, std::uint32_t device);
  /// Does nothing for a kernel that is not being captured.
  void end(std::uint64_t id);
  void end_all();

 private:
  /// Why the profiler is not running for this device; empty if it is.
  std::string start(std::uint32_t device);
  void stop();

  Driver driver_;
  std::mutex mutex_;
  std::set<std::uint64_t> open_;
  std::vector<CUcontext> started_;
  Once failure_warning_;
};

}  // namespace kokkos_overlays::nsight
