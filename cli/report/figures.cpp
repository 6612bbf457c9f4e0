#include "cli/report/figures.hpp"

#include <string_view>
#include <unordered_map>

#include "analysis/percent.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

using namespace analysis;

constexpr const char* unknown = "-";

std::string time_text(const std::optional<double>& seconds, const Tally& tally) {
  if (!seconds) return unknown;
  return (tally.partial() ? ">" : "") + support::format_duration(*seconds);
}

std::string interval_text(const Tally& tally) {
  const std::optional<Interval> bounds = tally.bounds();
  const double seconds = tally.seconds().value_or(0);
  if (!bounds) return unknown;
  if (bounds->low == bounds->high && !tally.partial()) return "exact";
  if (seconds == 0) return unknown;
  const std::string below = signed_percent(bounds->low / seconds - 1);
  return "-" + below.substr(1) + " " + signed_percent(bounds->high / seconds - 1);
}

}  // namespace

Figures figures_of(const Node& node, const Run& run) {
  const Tally& tally = node.tally;
  const std::optional<double> share = run.share(node.tally.seconds());
  Figures figures;
  figures.time = time_text(tally.seconds(), tally);
  figures.share = share ? percent(*share) : unknown;
  figures.interval = interval_text(tally);
  figures.launches = std::to_string(tally.launches());
  if (node.is_kernel()) {
    figures.per_launch =
        (tally.seconds_per_launch() ? support::format_duration(*tally.seconds_per_launch())
                                    : unknown) +
        (tally.latency_bound() ? "*" : "");
  }
  figures.imbalance = node.spread ? signed_percent(node.spread->imbalance()) : unknown;
  figures.slowest_rank = node.spread ? std::to_string(node.spread->slowest_rank) : unknown;
  return figures;
}

std::vector<std::string> labels_of(const std::vector<Node>& nodes) {
  std::unordered_map<std::string_view, int> uses;
  for (const Node& node : nodes) uses[node.name] += node.is_kernel() ? 1 : 0;
  std::vector<std::string> labels;
  for (const Node& node : nodes) {
    labels.push_back(node.name.empty() ? "(unnamed)" : node.name);
    if (node.is_kernel() && uses[node.name] > 1) {
      labels.back() += " (" + node.kind + ", " + node.backend + ")";
    }
  }
  return labels;
}

}  // namespace kokkos_overlays::cli
