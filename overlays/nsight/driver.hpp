// The profiler calls of the CUDA driver. It is opened at run time, because a plugin that links it
// does not load on a login node.
#pragma once

#include <cstdint>
#include <optional>

namespace kokkos_overlays::nsight {

class Driver {
 public:
  using Context = void*;
  using Result = int;
  static constexpr Result success = 0;

  /// Warns, and returns nothing, where there is no driver.
  static std::optional<Driver> open();

  /// The context in which a kernel with this Kokkos device id will run; null if there is none.
  /// It creates none: that would cost the program a thread and device memory.
  Context context_for(std::uint32_t device) const;

  Result start_profiler(Context context) const { return call_in(context, profiler_start_); }
  Result stop_profiler(Context context) const { return call_in(context, profiler_stop_); }

 private:
  Driver() = default;
  Context current_context() const;
  Context active_primary_context(int ordinal) const;
  Result call_in(Context context, Result (*function)()) const;

  Result (*profiler_start_)() = nullptr;
  Result (*profiler_stop_)() = nullptr;
  Result (*get_current_)(Context*) = nullptr;
  Result (*set_current_)(Context) = nullptr;
  Result (*get_device_)(int* device, int ordinal) = nullptr;
  Result (*primary_state_)(int device, unsigned* flags, int* active) = nullptr;
  Result (*primary_retain_)(Context*, int device) = nullptr;
  Result (*primary_release_)(int device) = nullptr;
};

}  // namespace kokkos_overlays::nsight
