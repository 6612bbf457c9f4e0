// One run of a program, arranged for reading: a merged profile, its tree of regions, and its sums.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "profile/profile.hpp"
#include "profile/span_kinds.hpp"
#include "profile/tally.hpp"
#include "profile/timelines.hpp"

namespace kokkos_overlays::analysis {

using profile::Interval;
using profile::SpanKind;
using profile::Tally;

/// How a node's time is spread over the ranks. A rank that never ran it has spent 0 s.
struct Spread {
  double min = 0;
  double mean = 0;
  double max = 0;
  std::uint64_t slowest_rank = 0;

  /// The fraction by which the slowest rank exceeds the mean.
  double imbalance() const { return max > mean && mean > 0 ? max / mean - 1 : 0; }
};

/// A row of the profile, a sum of rows, or a remainder.
struct Node {
  SpanKind type = SpanKind::region;
  std::string name;     ///< For a copy, this is the label.
  std::string kind;     ///< For a copy, this is `Host to Cuda`, or `Host` within one space.
  std::string backend;  ///< Only kernels and fences have one.
  Tally tally;          ///< The count and time of the node's row.
  /// The node's part of its parent. The children of a region add up to the region.
  double tree_seconds = 0;
  double self_seconds = 0;  ///< For a kernel, the time in which it was the host's innermost span.
  Tally host_kernels;       ///< The kernels in this node and below it that are part of the tree.
  Tally device_kernels;     ///< Those whose time runs beside the tree, on a device.
  std::optional<std::uint64_t> bytes = 0;  ///< It is empty for an MPI call that does not tell.
  std::optional<double> waiting_seconds;   ///< For an MPI call.
  std::optional<profile::Efficiency> efficiency;  ///< For a region.
  std::optional<profile::Source> source;  ///< Of the first call, or a function's hottest line.
  std::optional<std::uint64_t> picks;
  bool holds_kernels = false;
  bool folded = false;
  bool is_plain = false;      ///< It has a time, but no estimate and no spread over the ranks.
  bool sums_kernels = false;  ///< It has no row, and `tally` is the sum of the kernels within it.
  std::optional<Spread> spread;  ///< It is empty with one rank, or if some rank's time is unknown.
  std::vector<Node> children;    ///< The longest come first. Those of host code are its functions.

  bool is_kernel() const { return type == SpanKind::kernel; }
  bool is_region() const { return type == SpanKind::region; }
  std::string type_name() const { return std::string(info_of(type).name); }
  /// The kernels on all back ends. Kernels that ran within others count once.
  Tally all_kernels() const;
  /// For a region, the time of its children of one kind.
  double seconds_in(SpanKind kind_of_child) const;
};

/// The tree divides the host's wall time. A profile that covers only kernels, as those of release
/// 0.1 do, is converted here: its tree divides the time of all kernels, on one timeline.
struct Run {
  /// Takes the result of `merge` or `fold`.
  explicit Run(profile::Profile profile);

  profile::Profile merged;     ///< All tables, summed over the ranks.
  std::size_t ranks = 1;       ///< The number of ranks that were merged.
  double wall_seconds = 0;     ///< The sum over those ranks.
  Node root;                   ///< The tree of regions. Its leaves are rows and remainders.
  std::vector<Node> kernels;   ///< Each is summed over its regions. The longest come first.
  std::vector<Node> sections;  ///< The longest come first.
  Node kernel_total;           ///< The sum of `kernels`.
  profile::DeviceTimeline device;

  /// It is false if the profile covers only kernels.
  bool is_whole() const { return !root.sums_kernels; }
  /// Whether a device has a timeline beside the tree.
  bool has_device_timeline() const { return root.device_kernels.launches() > 0; }
  /// A time as a fraction of the tree's.
  std::optional<double> share(const std::optional<double>& seconds) const;
  /// The spread that a merged row stores, with the mean that follows from the row's tally.
  std::optional<Spread> spread_of(const profile::RankSpread& stored, const Tally& tally) const;
};

using NodeVisitor = std::function<void(const Node& node, const profile::Path& regions)>;
/// Visits each node below the root, a region before its children, with the regions around it. It
/// leaves out functions.
void for_each_node(const Run& run, const NodeVisitor& visit);

}  // namespace kokkos_overlays::analysis
