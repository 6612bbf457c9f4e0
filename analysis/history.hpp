// Follows each kernel and region through the windows of a history, and finds when it changed.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "profile/profile.hpp"

namespace kokkos_overlays::analysis {

/// One kernel or region in all windows. It points into the history.
struct Series {
  std::string name;     ///< Only a kernel has it.
  std::string backend;  ///< Only a kernel has it.
  profile::Path path;   ///< Only a region has it.
  /// By window. It is null where the window does not list it.
  std::vector<const profile::WindowSpan*> spans;
  double seconds = 0;  ///< The sum over the windows. For a region, of its `own_seconds`.

  bool is_region() const { return !path.empty(); }
  /// Whether calls end in most windows that list it. A region around the whole run has one call.
  bool has_means() const;
};

/// The longest come first.
std::vector<Series> series_of(const std::vector<profile::Window>& history);

/// Whether the window's time may be far off: it is partial, or has few samples or a wide interval.
bool is_rough(const profile::WindowSpan& span);

/// The share of the window in which a host thread was ready but had no core.
std::optional<double> queued_share(const profile::Window& window);

/// A lasting change in the time of a call, by a factor of 1.5 or more.
struct TimeChange {
  const Series* series = nullptr;
  std::size_t window = 0;  ///< The first window on the new level.
  /// The first window in which the change may have come. Those from it up to `window` have no
  /// time, or one between the levels.
  std::size_t earliest = 0;
  double before = 0;  ///< The median time of a call on the old level.
  double after = 0;
  double effect = 0;  ///< The seconds gained or lost, as a share of the windows on the slow level.
  /// The shares of the time in which a host thread had no core. They are set if that explains most
  /// of the change.
  std::optional<std::pair<double, double>> queued = {};
};

/// The changes that matter to the run's time. Kernels come first, and then the largest effect. A
/// region is left out if one within it changed at the same time.
std::vector<TimeChange> changes_of(const std::vector<profile::Window>& history,
                                   const std::vector<Series>& all);

}  // namespace kokkos_overlays::analysis
