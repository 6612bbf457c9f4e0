// A node's numbers as people read them, the same in the table and in the page.
#pragma once

#include <string>
#include <vector>

#include "analysis/run.hpp"

namespace kokkos_overlays::cli {

using analysis::Node;
using analysis::Run;

/// `-` stands for what is unknown, and `>` before a time for one that leaves out launches.
struct Figures {
  std::string time;
  std::string share;
  std::string interval;  ///< Relative to the time.
  std::string launches;
  std::string per_launch;  ///< Empty for a region. Ends in `*` where latency-bound.
  std::string imbalance;
  std::string slowest_rank;
};

/// Visits the kernels among the leaves of the run's tree.
inline void for_each_kernel_row(const Run& run, const analysis::NodeVisitor& visit) {
  for_each_node(run, [&](const Node& node, const profile::Path& regions) {
    if (node.is_kernel()) visit(node, regions);
  });
}

Figures figures_of(const Node& node, const Run& run);

/// The nodes' names, with kind and back end added where two kernels would look the same.
std::vector<std::string> labels_of(const std::vector<Node>& nodes);

}  // namespace kokkos_overlays::cli
