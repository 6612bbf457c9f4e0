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

/// What an empty kernel and a fence take together on today's GPUs, by published figures.
inline constexpr double usual_round_trip = 9e-6;
inline constexpr double longest_round_trip = 13e-6;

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

/// The parts in the order of a profile. On a device, the kernels' part is labelled as launches.
/// `launch_wait` of that part, and `mpi` of the host code, become parts of their own.
std::vector<BreakdownPart> parts_of(const Breakdown& breakdown, bool has_device,
                                    std::optional<double> launch_wait, std::optional<double> mpi);
/// Those of a run with this breakdown, the longest first.
std::vector<BreakdownPart> longest_parts_of(const Header& header, const Breakdown& breakdown,
                                            bool has_device);

/// What ran on the device, collected from the rows of a profile.
class DeviceTimeline {
 public:
  /// A kernel on a host back end is ignored.
  void add(const Row& kernel);
  void add(const Fence& fence) { fence_calls_ += static_cast<double>(fence.calls); }

  bool empty() const { return kernels_.launches() == 0; }
  /// The sum of the device's kernels.
  const Tally& kernels() const { return kernels_; }
  /// The least that they took, without the latency of timing them.
  double work_seconds(const Header& header) const;
  double fence_calls() const { return fence_calls_; }

  /// What a reader must know to compare the two timelines. `breakdown` is summed over the ranks.
  std::vector<std::string> notes(const Header& header, const Breakdown& breakdown) const;

 private:
  std::optional<std::string> busy_during_host_code(const Header& header,
                                                   const Breakdown& breakdown) const;
  std::optional<std::string> unexplained_wait(const Breakdown& breakdown) const;
  std::optional<std::string> too_few_samples(const Header& header) const;

  Tally kernels_;
  double unbounded_seconds_ = 0;
  double fence_calls_ = 0;
};

}  // namespace kokkos_overlays::profile
