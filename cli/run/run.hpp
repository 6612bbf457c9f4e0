// One run of a program, with its ranks merged.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "profile/profile.hpp"
#include "profile/tally.hpp"

namespace kokkos_overlays::cli {

using profile::Interval;
using profile::Tally;

/// How a node's time is spread over the ranks. A rank that never launched it has spent 0 s.
struct Spread {
  double min = 0;
  double mean = 0;
  double max = 0;
  std::uint64_t slowest_rank = 0;

  /// By how much the slowest rank passes the mean.
  double imbalance() const { return max > mean && mean > 0 ? max / mean - 1 : 0; }
};

/// A kernel, or a region with all that ran in it.
struct Node {
  std::string name;
  bool is_kernel = false;
  std::string kind;
  std::string backend;
  Tally tally;
  /// Empty with one rank, or where some rank's time is unknown.
  std::optional<Spread> spread;
  std::vector<Node> children;  ///< The longest first.
};

struct Run {
  profile::Profile header;                       ///< Without its `kernels`.
  std::map<std::uint64_t, double> rank_seconds;  ///< The kernel time of each rank that was read.
  std::vector<std::uint64_t> unfinished_ranks;   ///< As far as they are known.
  bool commands_differ = false;
  Node root;                  ///< The tree of regions; its leaves are the profile's rows.
  std::vector<Node> kernels;  ///< Each summed over its regions; the longest first.

  /// A node's part of the summed kernel time.
  std::optional<double> share(const Node& node) const;
  /// Such as `2, 5-7`; empty if none is known to be missing.
  std::string missing_ranks() const;
};

/// Rising ranks as `0-3, 7`, cut short if that gets long.
std::string describe_ranks(const std::vector<std::uint64_t>& ranks);

using RowVisitor = std::function<void(const Node& kernel, const std::vector<std::string>& regions)>;
/// Visits the leaves of the run's tree.
void for_each_row(const Run& run, const RowVisitor& visit);

}  // namespace kokkos_overlays::cli
