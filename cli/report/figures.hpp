// A node's numbers and name as people read them. The table and the page share them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/run.hpp"

namespace kokkos_overlays::cli {

using analysis::Node;
using analysis::Run;
using profile::SpanKind;

/// `-` stands for an unknown figure. A time that leaves out launches starts with `>`.
struct Figures {
  std::string time;
  std::string share;
  std::string interval;  ///< It is relative to the time.
  std::string launches;
  std::string per_launch;  ///< Only a kernel has it. It ends in `*` if that is latency-bound.
  std::string imbalance;
  std::string slowest_rank;
  std::string source;
};

/// The figures of the node's own row. For a device kernel, the time is the device's.
Figures figures_of(const Node& node, const Run& run);
/// The figures of the node as a part of the tree. In a whole run, the time is the host's.
Figures tree_figures_of(const Node& node, const Run& run);

/// Whether the node's part of the tree is the time of its row, to which the row's bounds apply.
bool is_whole_row(const Node& node);

std::string time_text(const profile::Tally& tally);
/// From the factors by which the bounds differ from the time.
std::string interval_text(const profile::Interval& factors);
std::string source_text(const std::optional<profile::Source>& source);
std::string share_text(const std::optional<double>& seconds, const Run& run);

/// The node's name, after `fence: ` or `copy: ` and with a copy's direction.
std::string tree_name_of(const Node& node);
/// The tree names of nodes, with kind and back end added where two would look the same.
std::vector<std::string> labels_of(const std::vector<const Node*>& nodes);
std::vector<const Node*> pointers_to(const std::vector<Node>& nodes);

/// The sum of the run's kernels, or two sums if it has kernels on both the host and a device.
std::vector<Node> kernel_totals_of(const Run& run);

}  // namespace kokkos_overlays::cli
