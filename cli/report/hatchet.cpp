// Hatchet's "literal" form: a list of trees, for GraphFrame.from_literal.
#include "cli/io/json.hpp"
#include "cli/report/formats.hpp"

namespace kokkos_overlays::cli {
namespace {

Json frame_of(const Node& node) {
  // Hatchet fails on an empty name.
  Json frame{{"name", node.name.empty() ? "(unnamed)" : node.name},
             {"type", node.is_kernel() ? "kernel" : "region"}};
  if (node.is_kernel()) {
    frame["kind"] = node.kind;
    frame["backend"] = node.backend;
  }
  return frame;
}

/// Hatchet takes a metric without `(inc)` for the node's own, which for a region is nothing.
Json metrics_of(const Node& node) {
  profile::Row sum;
  node.tally.store(sum);
  return {{"time", node.is_kernel() ? or_null(sum.seconds) : Json(0.0)},
          {"time (inc)", or_null(sum.seconds)},
          {"time low (inc)", or_null(sum.seconds_low)},
          {"time high (inc)", or_null(sum.seconds_high)},
          {"launches", node.is_kernel() ? sum.launches : 0},
          {"launches (inc)", sum.launches},
          {"untimed launches (inc)", node.tally.untimed_launches()}};
}

Json tree_of(const Node& node) {
  Json children = Json::array();
  for (const Node& child : node.children) children.push_back(tree_of(child));
  return {
      {"frame", frame_of(node)}, {"metrics", metrics_of(node)}, {"children", std::move(children)}};
}

}  // namespace

std::string as_hatchet(const Run& run) {
  Json tree = tree_of(run.root);
  tree["frame"]["name"] = "(run)";
  return dump(Json::array({std::move(tree)}));
}

}  // namespace kokkos_overlays::cli
