// The host's and the device's timelines, and what the sampler's summary and the report both say
// about them. The two timelines overlap, so their times are never added.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profile/profile.hpp"
#include "profile/tally.hpp"

namespace kokkos_overlays::profile {

/// Whether a kernel on this back end may still be running when its launch returns.
bool is_device(std::string_view backend);

/// Whether the times of device kernels include the latency of a launch and a fence.
bool has_fence_latency(const Header& header);

/// The time during which any kernel ran on the device.
struct DeviceBusy {
  double seconds = 0;
  bool is_upper_bound = false;

  std::string label() const { return is_upper_bound ? "busy, at most" : "busy"; }
};
/// It is known only if CUPTI timed all device kernels.
std::optional<DeviceBusy> device_busy(const Header& header);

/// The row's `self_seconds`, or what its other columns imply where a profile leaves that out.
double self_seconds_of(const Row& kernel);
double self_seconds_of(const Copy& copy);

struct BreakdownPart {
  std::string_view key;  ///< The part's key in a profile.
  std::string_view label;
  double seconds = 0;
};

/// The parts, the longest first. On a device, the kernels' part is labelled as launches.
std::vector<BreakdownPart> parts_of(const Breakdown& breakdown, bool has_device);

/// What ran on the device, collected from the rows of a profile.
class DeviceTimeline {
 public:
  /// A kernel on a host back end is ignored.
  void add(const Row& kernel);
  void add(const Fence& fence) { fence_calls_ += static_cast<double>(fence.calls); }

  bool empty() const { return kernels_.launches() == 0; }
  /// The sum of the device's kernels.
  const Tally& kernels() const { return kernels_; }

  /// A note if the host waited in fences for far longer than the device's kernel rows explain.
  std::optional<std::string> unexplained_wait(const Breakdown& breakdown) const;
  /// A note if much of the device's time has too few samples for an interval.
  std::optional<std::string> too_few_samples(const Header& header) const;

 private:
  Tally kernels_;
  double unbounded_seconds_ = 0;
  double fence_calls_ = 0;
};

}  // namespace kokkos_overlays::profile
