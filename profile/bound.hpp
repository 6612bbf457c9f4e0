// What bounds a run. The sampler's summary and the reports decide that in the same way.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "profile/profile.hpp"
#include "profile/timelines.hpp"

namespace kokkos_overlays::profile {

struct Bound {
  enum class By : std::uint8_t { placement, startup, mpi, host_code, launches, copies, kernels };

  By by = By::kernels;
  std::string sentence;  ///< `Kernels take 82% of the run.`

  /// The value of `bound_by`.
  std::string_view name() const;
};

/// Collects the rows of a profile that covers the whole run.
class BoundFinder {
 public:
  explicit BoundFinder(const Header& header) : header_(header) {}

  void add(const Row& kernel);

  /// `breakdown` is summed over the ranks, and `without_core` is the longest that a thread of any
  /// rank could not run.
  Bound find(const Breakdown& breakdown, const DeviceTimeline& device, double without_core) const;

 private:
  const Header& header_;
  std::uint64_t launches_ = 0;
  double host_kernels_ = 0;
  double brief_host_kernels_ = 0;  ///< Those whose time is mostly the cost of a launch.
};

/// `Start-up takes 3.00 s before...`, or nothing if it is short beside the run.
std::string describe_slow_start(const Header& header);

/// ` The largest part is 'flux', with 57% of the run.`
std::string describe_largest(const std::string& item, double seconds, double wall_seconds);
/// `the code of the region 'setup'`
std::string describe_host_code(const Path& region);

}  // namespace kokkos_overlays::profile
