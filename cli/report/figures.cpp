#include "cli/report/figures.hpp"

#include <cmath>
#include <unordered_map>

#include "analysis/percent.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

using analysis::signed_percent;
using support::format_duration;

constexpr const char* unknown = "-";

std::string interval_of(const profile::Tally& tally) {
  const std::optional<profile::Interval> bounds = tally.bounds();
  const double seconds = tally.seconds().value_or(0);
  if (!bounds) return unknown;
  if (bounds->low == bounds->high && !tally.partial()) return "exact";
  if (seconds == 0) return unknown;
  return interval_text({bounds->low / seconds, bounds->high / seconds});
}

}  // namespace

std::string interval_text(const profile::Interval& factors) {
  return "-" + signed_percent(factors.low - 1).substr(1) + " " + signed_percent(factors.high - 1);
}

std::string source_text(const std::optional<profile::Source>& source) {
  constexpr std::size_t longest_file = 21;
  return source ? source->text(longest_file) : "";
}

std::string time_text(const profile::Tally& tally) {
  if (!tally.seconds()) return unknown;
  return (tally.partial() ? ">" : "") + format_duration(*tally.seconds());
}

std::string share_text(const std::optional<double>& seconds, const Run& run) {
  const std::optional<double> share = run.share(seconds);
  return share ? support::percent(*share) : unknown;
}

Figures figures_of(const Node& node, const Run& run) {
  const profile::Tally& tally = node.tally;
  Figures figures;
  figures.time = time_text(tally);
  figures.share = share_text(tally.seconds(), run);
  if (tally.launches() > 0 || node.sums_kernels)
    figures.launches = std::to_string(tally.launches());
  figures.source = source_text(node.source);
  if (node.is_plain) return figures;
  figures.interval = interval_of(tally);
  if (node.is_kernel()) {
    const std::optional<double> seconds = tally.seconds_per_launch();
    figures.per_launch = seconds ? format_duration(*seconds) : unknown;
    if (tally.latency_bound()) figures.per_launch += '*';
  }
  figures.imbalance = node.spread ? signed_percent(node.spread->imbalance()) : unknown;
  figures.slowest_rank = node.spread ? std::to_string(node.spread->slowest_rank) : unknown;
  return figures;
}

bool is_whole_row(const Node& node) {
  constexpr double rounding = 1e-6;
  const std::optional<double> seconds = node.tally.seconds();
  return seconds && std::abs(*seconds - node.tree_seconds) <= rounding * *seconds;
}

Figures tree_figures_of(const Node& node, const Run& run) {
  Figures figures = figures_of(node, run);
  if (is_whole_row(node)) return figures;
  if (node.tally.seconds() && node.is_region()) return figures;
  if (!node.tally.seconds() && node.tree_seconds == 0) return figures;
  // A region that was never timed took at least as long as what was timed within it.
  figures.time = (node.is_region() ? ">" : "") + format_duration(node.tree_seconds);
  figures.share = share_text(node.tree_seconds, run);
  if (!node.is_kernel() || node.device_kernels.launches() == 0) figures.interval.clear();
  return figures;
}

std::string tree_name_of(const Node& node) {
  std::string name = support::trim(node.name).empty() ? "(unnamed)" : node.name;
  if (info_of(node.type).barrier == profile::Barrier::none || node.type == SpanKind::mpi)
    return name;
  return node.type_name() + ": " + name + (node.kind.empty() ? "" : " (" + node.kind + ")");
}

std::vector<std::string> labels_of(const std::vector<const Node*>& nodes) {
  std::vector<std::string> labels;
  std::unordered_map<std::string, int> uses;
  for (const Node* node : nodes) {
    labels.push_back(tree_name_of(*node));
    if (!node->backend.empty()) ++uses[labels.back()];
  }
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const Node& node = *nodes[i];
    if (!node.backend.empty() && uses[labels[i]] > 1) {
      labels[i] += " (" + (node.is_kernel() ? node.kind + ", " : "") + node.backend + ")";
    }
    if (node.holds_kernels) labels[i] += " (holds kernels)";
  }
  return labels;
}

std::vector<const Node*> pointers_to(const std::vector<Node>& nodes) {
  std::vector<const Node*> pointers;
  pointers.reserve(nodes.size());
  for (const Node& node : nodes) pointers.push_back(&node);
  return pointers;
}

std::vector<Node> kernel_totals_of(const Run& run) {
  const Node& all = run.kernel_total;
  if (all.host_kernels.launches() == 0 || !run.has_device_timeline()) {
    std::vector<Node> totals{all};
    totals[0].name = "Total";
    return totals;
  }
  std::vector<Node> totals(2);
  totals[0].name = "Total on the device";
  totals[0].tally = totals[0].device_kernels = all.device_kernels;
  totals[1].name = "Total on the host";
  totals[1].tally = totals[1].host_kernels = all.host_kernels;
  return totals;
}

}  // namespace kokkos_overlays::cli
