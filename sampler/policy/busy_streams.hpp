// The streams on which a thread has launched, and for which it has not waited since.
#pragma once

#include <cstdint>

#include "kokkos_overlays/experimental/device.hpp"

namespace kokkos_overlays::sampler {

/// A stream is known by its instance alone, because a kernel's id holds the GPU's number and a
/// fence's id does not. Instances are numbered consecutively, so up to 64 are told apart.
class BusyStreams {
 public:
  [[gnu::always_inline]] void launched(std::uint32_t device, bool on_device) {
    bits_ |= on_device ? bit_of(device) : 0;
  }

  /// A fence of the program. That of another instance does not wait for our streams.
  [[gnu::always_inline]] void fenced(std::uint32_t device) {
    if (experimental::is_synchronous_id(device) || experimental::is_copy_fence(device)) return;
    bits_ &= experimental::instance_of(device) == 0 ? 0 : ~bit_of(device);
  }

  /// The thread has waited for the whole device, and goes on with this stream.
  void keep_only(std::uint32_t device) { bits_ = bit_of(device); }

  bool none() const { return bits_ == 0; }
  bool several() const { return (bits_ & (bits_ - 1)) != 0; }

 private:
  static std::uint64_t bit_of(std::uint32_t device) { return std::uint64_t{1} << (device % 64); }

  std::uint64_t bits_ = 0;
};

}  // namespace kokkos_overlays::sampler
