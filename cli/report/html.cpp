// The page gets every figure as finished text, so that it and the table cannot disagree.
#include <algorithm>

#include "analysis/ranks.hpp"
#include "cli/io/json.hpp"
#include "cli/report/figures.hpp"
#include "cli/report/formats.hpp"
#include "cli/report/notes.hpp"
#include "page_sources.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

using analysis::Interval;
using analysis::Spread;
using support::format_duration;

Json nodes_data(const std::vector<Node>& nodes, const Run& run);

Json spread_data(const Spread& spread) {
  return {{"min", spread.min},
          {"mean", spread.mean},
          {"max", spread.max},
          {"imbalance", spread.imbalance()},
          {"text", "Least " + format_duration(spread.min) + ", mean " +
                       format_duration(spread.mean) + ", most " + format_duration(spread.max) +
                       " on rank " + std::to_string(spread.slowest_rank)}};
}

Json node_data(const Node& node, const std::string& label, const Run& run) {
  const Figures figures = figures_of(node, run);
  Json data{{"name", support::printable(label)},
            {"seconds", or_null(node.tally.seconds())},
            {"launches", node.tally.launches()},
            {"samples", node.tally.samples()},
            {"text",
             {{"time", figures.time},
              {"share", figures.share},
              {"interval", figures.interval},
              {"perLaunch", figures.per_launch},
              {"imbalance", figures.imbalance}}}};
  if (const std::optional<Interval> bounds = node.tally.bounds()) {
    data["bounds"] = {
        {"low", bounds->low},
        {"high", bounds->high},
        {"text", format_duration(bounds->low) + " to " + format_duration(bounds->high)}};
  }
  if (node.spread) data["spread"] = spread_data(*node.spread);
  if (node.is_kernel()) {
    data["kind"] = support::printable(node.kind + ", " + node.backend);
  } else {
    data["children"] = nodes_data(node.children, run);
  }
  return data;
}

Json nodes_data(const std::vector<Node>& nodes, const Run& run) {
  const std::vector<std::string> labels = labels_of(nodes);
  Json list = Json::array();
  for (std::size_t i = 0; i < nodes.size(); ++i)
    list.push_back(node_data(nodes[i], labels[i], run));
  return list;
}

/// A bar for each rank, or for each group of neighbours where they are too many to see.
Json rank_bars(const Run& run) {
  constexpr std::size_t most_bars = 128;
  const std::size_t ranks_per_bar = (run.ranks + most_bars - 1) / most_bars;
  Json bars = Json::array();
  const std::vector<std::uint64_t> all = analysis::ranks_of(run.merged);
  const std::vector<double> seconds =
      run.merged.rank_seconds.value_or(std::vector{run.kernel_total.tree_seconds});
  for (std::size_t next = 0; next < all.size();) {
    std::vector<std::uint64_t> ranks;
    Interval range{seconds[next], seconds[next]};
    for (; ranks.size() < ranks_per_bar && next < all.size(); ++next) {
      ranks.push_back(all[next]);
      range = {std::min(range.low, seconds[next]), std::max(range.high, seconds[next])};
    }
    const std::string from = ranks.size() > 1 ? format_duration(range.low) + " to " : "";
    bars.push_back({{"ranks", analysis::describe_ranks(ranks)},
                    {"min", range.low},
                    {"max", range.high},
                    {"text", from + format_duration(range.high)}});
  }
  return bars;
}

/// Within a script element only `<` can start markup, and in JSON it occurs only within strings.
std::string script_safe(const std::string& json) {
  std::string safe;
  for (const char letter : json) safe += letter == '<' ? "\\u003c" : std::string(1, letter);
  return safe;
}

void fill(std::string& page, std::string_view marker, std::string_view content) {
  page.replace(page.find(marker), marker.size(), content);
}

}  // namespace

std::string as_html(const Run& run) {
  const Json data{{"title", title_of(run)},
                  {"facts", facts_of(run)},
                  {"warnings", warnings_of(run)},
                  {"legend", legend_of(run)},
                  {"ranks", rank_bars(run)},
                  {"root", node_data(run.root, "All kernels", run)},
                  {"kernels", nodes_data(run.kernels, run)}};
  std::string page(page::html);
  fill(page, "/* report.css */", page::css);
  fill(page, "/* report.js */", page::js);
  // Last, because a name may look like a marker.
  fill(page, "/* data */", script_safe(dump(data)));
  return page;
}

}  // namespace kokkos_overlays::cli
