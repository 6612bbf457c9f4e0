// Hatchet's "literal" form: a list of trees, for GraphFrame.from_literal.
#include "cli/format/json.hpp"
#include "cli/report/formats.hpp"

namespace kokkos_overlays::cli {
namespace {

Json frame_of(const Node& node) {
  // Hatchet fails on an empty name.
  Json frame{{"name", node.name.empty() ? "(unnamed)" : node.name}, {"type", node.type_name()}};
  if (node.is_kernel() || !node.kind.empty()) frame["kind"] = node.kind;
  if (node.is_kernel() || !node.backend.empty()) frame["backend"] = node.backend;
  return frame;
}

double own_seconds_of(const Node& region) {
  for (const Node& child : region.children) {
    if (child.type == SpanKind::host_code && child.children.empty()) return child.tree_seconds;
  }
  return 0;
}

/// Hatchet takes a metric without `(inc)` for the node's own part. A region's is its host code,
/// unless that is divided among functions.
Json metrics_of(const Node& node, const Run& run) {
  const profile::Tally kernels = node.all_kernels();
  const Json time = run.is_whole() || node.tally.seconds() ? Json(node.tree_seconds) : Json();
  const std::optional<profile::Interval> bounds =
      is_whole_row(node) ? node.tally.bounds() : std::nullopt;
  Json metrics{{"time", node.is_region() ? Json(own_seconds_of(node)) : time},
               {"time (inc)", time},
               {"time low (inc)", bounds ? Json(bounds->low) : Json()},
               {"time high (inc)", bounds ? Json(bounds->high) : Json()},
               {"launches", node.is_kernel() ? kernels.launches() : 0},
               {"launches (inc)", kernels.launches()},
               {"untimed launches (inc)", kernels.untimed_launches()}};
  if (run.is_whole()) {
    const profile::Tally& device = node.device_kernels;
    const Json device_time = device.launches() > 0 ? or_null(device.seconds()) : Json(0.0);
    metrics["device time"] = node.is_kernel() ? device_time : Json(0.0);
    metrics["device time (inc)"] = device_time;
    metrics["calls"] = node.tally.launches();
    metrics["bytes"] = or_null(node.bytes);
  }
  return metrics;
}

Json tree_of(const Node& node, const Run& run) {
  Json children = Json::array();
  for (const Node& child : node.children) {
    if (child.type != SpanKind::host_code) {
      children.push_back(tree_of(child, run));
      continue;
    }
    for (const Node& function : child.children) children.push_back(tree_of(function, run));
  }
  return {{"frame", frame_of(node)},
          {"metrics", metrics_of(node, run)},
          {"children", std::move(children)}};
}

}  // namespace

std::string as_hatchet(const Run& run) {
  Json tree = tree_of(run.root, run);
  tree["frame"]["name"] = "(run)";
  return dump(Json::array({std::move(tree)}));
}

}  // namespace kokkos_overlays::cli
