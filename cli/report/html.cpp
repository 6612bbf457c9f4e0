// The page gets every figure as finished text, so that it and the table cannot disagree.
#include <algorithm>

#include "analysis/mpi.hpp"
#include "analysis/ranks.hpp"
#include "cli/advise/wording.hpp"
#include "cli/format/page.hpp"
#include "cli/report/facts.hpp"
#include "cli/report/figures.hpp"
#include "cli/report/formats.hpp"
#include "cli/report/history.hpp"
#include "cli/report/listings.hpp"
#include "cli/report/notes.hpp"
#include "page_sources.hpp"
#include "profile/history.hpp"
#include "support/short_names.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

using analysis::Interval;
using analysis::Spread;
using analysis::Tally;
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
  const Figures in_tree = tree_figures_of(node, run);
  Json data{
      {"name", support::printable(label)},
      {"type", node.type_name()},
      {"seconds", or_null(node.tally.seconds())},
      {"perLaunch", or_null(node.tally.seconds_per_launch())},
      {"launches", node.tally.launches()},
      {"samples", node.tally.samples()},
      {"text",
       {{"time", figures.time},
        {"share", figures.share},
        {"interval", figures.interval},
        {"perLaunch", figures.per_launch},
        {"imbalance", figures.imbalance}}},
      {"tree", {{"width", node.tree_seconds}, {"time", in_tree.time}, {"share", in_tree.share}}}};
  if (const Tally& device = node.device_kernels; device.launches() > 0) {
    data["device"] = {{"width", device.seconds().value_or(0)},
                      {"time", time_text(device)},
                      {"share", share_text(device.seconds(), run)}};
  }
  if (const std::optional<Interval> bounds = node.tally.bounds()) {
    data["bounds"] = {
        {"low", bounds->low},
        {"high", bounds->high},
        {"text", format_duration(bounds->low) + " to " + format_duration(bounds->high)}};
  }
  if (const profile::Part* part = info_of(node.type).part) data["part"] = part->key;
  if (node.spread) data["spread"] = spread_data(*node.spread);
  if (node.is_kernel()) data["kind"] = support::printable(node.kind + ", " + node.backend);
  if (node.type == SpanKind::copy || node.bytes > 0U)
    data["kind"] = support::format_bytes(*node.bytes);
  if (node.efficiency)
    data["kind"] = "Parallel efficiency " + support::percent(node.efficiency->parallel);
  if (node.source) data["source"] = node.source->text();
  if (node.is_region() || !node.children.empty()) data["children"] = nodes_data(node.children, run);
  return data;
}

Json nodes_data(const std::vector<Node>& nodes, const Run& run) {
  const std::vector<std::string> labels = labels_of(pointers_to(nodes));
  Json list = Json::array();
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    list.push_back(node_data(nodes[i], labels[i], run));
  }
  return list;
}

Json part_data(std::string_view key, std::string_view label, const std::string& time,
               const std::optional<double>& seconds, const Run& run) {
  return {{"key", key},
          {"label", label},
          {"width", run.share(seconds).value_or(0)},
          {"time", time},
          {"share", share_text(seconds, run)}};
}

/// The host's timeline and the device's, each as a list of parts of the wall time.
Json timelines_data(const Run& run) {
  Json timelines = Json::array();
  if (!run.is_whole()) return timelines;
  Json host = Json::array();
  for (const auto& [key, label, seconds] : profile::longest_parts_of(
           run.merged, *analysis::summed_breakdown(run.merged), !run.device.empty())) {
    host.push_back(part_data(key, label, format_duration(seconds), seconds, run));
  }
  timelines.push_back({{"name", "Host"}, {"parts", std::move(host)}});
  if (!run.device.empty()) {
    const Tally& device = run.device.kernels();
    const Json part = part_data("kernels", "kernels", time_text(device), device.seconds(), run);
    timelines.push_back({{"name", "Device"}, {"parts", Json::array({part})}});
  }
  if (const auto busy = profile::device_busy(run.merged)) {
    const Json part = part_data("kernels", "device " + busy->label(),
                                format_duration(busy->seconds), busy->seconds, run);
    timelines.push_back({{"name", "Device"}, {"parts", Json::array({part})}});
  }
  return timelines;
}

/// Each key is the id of the page's section for that listing.
Json listings_data(const Run& run) {
  const RowLimit limit{1000, "see --format csv"};
  return {{"regions", listing_data(region_listing(run, limit))},
          {"efficiency", listing_data(efficiency_listing(run, {10, limit.hint}))},
          {"functions", listing_data(function_listing(run, {20, limit.hint}))},
          {"hot-lines", listing_data(hot_line_listing(run, {5, ""}, 5))},
          {"mpi", listing_data(mpi_listing(run, limit))},
          {"mpi-places", listing_data(mpi_place_listing(run, {20, limit.hint}))},
          {"fences", listing_data(fence_listing(run, limit))},
          {"copies", listing_data(copy_listing(run, limit))},
          {"sections", listing_data(section_listing(run, limit))},
          {"memory", listing_data(memory_listing(run, limit))}};
}

Json metadata_data(const Run& run) {
  Json entries = Json::array();
  for (const auto& [key, value] : run.merged.metadata) {
    entries.push_back(Json::array({support::printable(key), support::printable(value)}));
  }
  return entries;
}

/// A bar for each rank, or for each group of neighbours where they are too many to see. It has the
/// least and the most work in the group. With MPI, the rest up to the wall time is drawn above
/// that.
Json rank_bars(const Run& run) {
  constexpr std::size_t most_bars = 128;
  const std::size_t ranks_per_bar = (run.ranks + most_bars - 1) / most_bars;
  const std::vector<std::uint64_t> all = analysis::ranks_of(run.merged);
  const std::optional<std::vector<double>> with_mpi = analysis::work_by_rank(run.merged);
  const std::vector<double> work = with_mpi.value_or(
      run.merged.rank_seconds.value_or(std::vector{run.kernel_total.tree_seconds}));
  const auto range_text = [](double low, double high) {
    return (low < high ? format_duration(low) + " to " : "") + format_duration(high);
  };
  Json bars = Json::array();
  for (std::size_t first = 0; first < all.size(); first += ranks_per_bar) {
    const auto begin = static_cast<std::ptrdiff_t>(first);
    const auto end = static_cast<std::ptrdiff_t>(std::min(all.size(), first + ranks_per_bar));
    const auto [least, most] = std::minmax_element(work.begin() + begin, work.begin() + end);
    Json& bar = bars.emplace_back(
        Json{{"ranks", analysis::describe_ranks({all.begin() + begin, all.begin() + end})},
             {"min", *least},
             {"max", *most},
             {"text", range_text(*least, *most)}});
    if (!with_mpi) continue;
    const profile::RankProcess& idlest = run.merged.processes[least - work.begin()];
    const profile::RankProcess& busiest = run.merged.processes[most - work.begin()];
    bar["wall"] = std::max(idlest.wall_seconds, busiest.wall_seconds);
    bar["busiest"] = busiest.rank;
    bar["most"] = format_duration(*most);
    bar["mpi"] = range_text(*busiest.mpi_seconds, *idlest.mpi_seconds);
  }
  return bars;
}

Json windows_data(const HistoryView& history) {
  Json windows = Json::array();
  for (const profile::Window& window : history.windows) {
    Json parts = Json::array();
    for (const auto& [key, label, seconds] : history.parts_of(window)) {
      const double all = profile::seconds_of(window);
      parts.push_back({{"key", key},
                       {"label", label},
                       {"height", all > 0 ? seconds / all : 0},
                       {"share", share_of_window(seconds, window)}});
    }
    windows.push_back({{"start", window.start},
                       {"end", window.end},
                       {"name", history.name_of(window)},
                       {"parts", std::move(parts)}});
  }
  return windows;
}

/// A row of bars for the launches, for the process, and for each of the kernels and regions that
/// matter most.
Json series_data(const HistoryView& history) {
  Json bars = Json::array();
  for (const profile::Window& window : history.windows) {
    const double rate = launch_rate(window);
    bars.push_back({{"value", rate},
                    {"text", rate_text(rate) + "/s"},
                    {"detail", support::count_of(window.launches, "launch", "launches")}});
  }
  Json rows = Json::array();
  rows.push_back({{"name", "Launches"}, {"type", "rate"}, {"unit", "per second"}, {"bars", bars}});
  for (const UsageSeries& one : history.usage()) {
    bars = Json::array();
    for (const Point& point : one.points)
      bars.push_back({{"value", or_null(point.value)}, {"text", point.text}, {"detail", ""}});
    rows.push_back({{"name", one.name}, {"type", "rate"}, {"unit", one.meaning}, {"bars", bars}});
  }
  std::vector<const analysis::Series*> shown = history.foremost(false, 8);
  for (const analysis::Series* region : history.foremost(true, 4)) shown.push_back(region);
  std::vector<std::string> labels;
  labels.reserve(shown.size());
  for (const analysis::Series* series : shown) labels.push_back(history.label_of(*series));
  support::NameShortener shortener(labels);
  for (std::size_t row = 0; row < shown.size(); ++row) {
    const analysis::Series* series = shown[row];
    constexpr std::size_t longest_label = 34;
    bars = Json::array();
    for (std::size_t i = 0; i < history.windows.size(); ++i) {
      const Point point = history.point_of(*series, i);
      bars.push_back({{"value", or_null(point.value)},
                      {"text", point.text},
                      {"detail", point.detail},
                      {"rough", point.is_rough}});
    }
    Json changes = Json::array();
    for (const analysis::TimeChange& change : history.changes) {
      if (change.series == series) changes.push_back(history.windows[change.window].start);
    }
    const char* unit = !series->is_region()  ? "time per launch"
                       : series->has_means() ? "region, time per call"
                                             : "region, share of the time";
    rows.push_back({{"name", labels[row]},
                    {"label", shortener.shorten(labels[row], longest_label)},
                    {"type", series->is_region() ? "region" : "kernel"},
                    {"unit", unit},
                    {"bars", bars},
                    {"changes", std::move(changes)}});
  }
  return rows;
}

/// A history of one window shows no change, so the page leaves it out.
Json history_data(const Run& run) {
  if (run.merged.history.size() < 2) return nullptr;
  const HistoryView history(run);
  Json ticks = Json::array();
  for (const double seconds : history.ticks()) {
    ticks.push_back({{"at", seconds}, {"text", history.clock_text(seconds)}});
  }
  return {{"windows", windows_data(history)},
          {"series", series_data(history)},
          {"ticks", std::move(ticks)},
          {"steady", history.changes.empty() && history.usage().empty()},
          {"changes", history.describe_changes()}};
}

Json advice_data(const analysis::AdviceList& list, const Run& run) {
  Json changes = Json::array();
  for (const analysis::Advice& advice : list.advice) {
    changes.push_back({{"headline", headline_of(advice)},
                       {"saving", saving_of(advice, run)},
                       {"evidence", advice.evidence},
                       {"lines", lines_of(advice)},
                       {"action", advice.action}});
  }
  return {{"changes", std::move(changes)}, {"notes", list.notes}, {"minor", list.is_minor}};
}

}  // namespace

std::string as_html(const Run& run) {
  const analysis::AdviceList advice = analysis::advise(run);
  Json data{{"title", title_of(run)},
            {"diagnosis", advice.diagnosis.text},
            {"facts", facts_of(run)},
            {"warnings", limits_of(run)},
            {"legend", legend_of(run)},
            {"ranks", rank_bars(run)},
            {"whole", run.is_whole()},
            {"timelines", timelines_data(run)},
            {"history", history_data(run)},
            {"advice", advice_data(advice, run)},
            {"listings", listings_data(run)},
            {"metadata", metadata_data(run)},
            {"root", node_data(run.root, run.root.name, run)},
            {"totals", nodes_data(kernel_totals_of(run), run)},
            {"kernels", nodes_data(run.kernels, run)}};
  data["shortNames"] = short_names_data(data, {"root", "kernels", "listings"});
  return make_page("Kokkos profile", page::report_html, page::report_js, data);
}

}  // namespace kokkos_overlays::cli
