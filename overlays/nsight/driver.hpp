// The profiler calls of the CUDA driver. It is opened at run time, because a plugin that links it
// does not load on a login node.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <optional>

namespace kokkos_overlays::nsight {

class Driver {
 public:
  /// Warns, and returns nothing, where there is no driver.
  static std::optional<Driver> open();

  /// The context in which a kernel with this Kokkos device id will run; null if there is none.
  /// It creates none: that would cost the program a thread and device memory.
  CUcontext context_for(std::uint32_t device) const;

  CUresult start_profiler(CUcontext context) const { return call_in(context, profiler_start_); }
  CUresult stop_profiler(CUcontext context) const { return call_in(context, profiler_stop_); }

 private:
  Driver() = default;
  CUcontext current_context() const;
  CUcontext active_primary_context(int ordinal) const;
  CUresult call_in(CUcontext context, CUresult (*function)()) const;

  CUresult (*profiler_start_)() = nullptr;
  CUresult (*profiler_stop_)() = nullptr;
  decltype(&cuCtxGetCurrent) get_current_ = nullptr;
  decltype(&cuCtxSetCurrent) set_current_ = nullptr;
  decltype(&cuDeviceGet) get_device_ = nullptr;
  decltype(&cuDevicePrimaryCtxGetState) primary_state_ = nullptr;
  decltype(&cuDevicePrimaryCtxRetain) primary_retain_ = nullptr;
  decltype(&cuDevicePrimaryCtxRelease) primary_release_ = nullptr;
};

}  // namespace kokkos_overlays::nsight
