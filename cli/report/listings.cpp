#include "cli/report/listings.hpp"

#include <algorithm>
#include <functional>
#include <set>
#include <unordered_set>
#include <utility>

#include "analysis/ranks.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

using support::format_bytes;
using support::format_duration;
using Cells = std::vector<std::string>;

/// The order in which columns are left out of a narrow table.
struct Drop {
  static constexpr int first = 1, second = 2, source = 3, third = 4, fourth = 5, fifth = 6,
                       last = 7;
};

/// Starts a listing whose lines are made with `add_line`.
Listing listing_of(std::string title, std::vector<Grid::Column> columns, const Run& run) {
  if (run.ranks > 1) {
    columns.insert(columns.end(), {{"Imbalance", Drop::fourth},
                                   {"Slowest rank", run.is_whole() ? Drop::fifth : Drop::first}});
  }
  return {std::move(title), std::move(columns), {}};
}

void add_line(Listing& listing, Grid::Line line, const Figures& figures, const Run& run) {
  if (run.ranks > 1) line.cells.insert(line.cells.end(), {figures.imbalance, figures.slowest_rank});
  if (!figures.source.empty()) {
    if (listing.columns.back().title != "Source")
      listing.columns.push_back({"Source", Drop::source});
    line.cells.push_back(figures.source);
  }
  listing.lines.push_back(std::move(line));
}

std::string innermost(const profile::Path& regions) {
  return regions.empty() ? "" : " in " + regions.back();
}

/// The heaviest nodes of a tree, and the regions around them.
class Selection {
 public:
  /// A node without a weight is shown only as a region around another.
  using Weight = std::function<std::optional<double>(const Node&)>;

  Selection(const Node& root, const RowLimit& limit, const Weight& weight) {
    std::vector<std::pair<double, const Node*>> candidates;
    collect(root, weight, candidates);
    std::stable_sort(candidates.begin(), candidates.end(),
                     [](const auto& a, const auto& b) { return a.first > b.first; });
    candidates.resize(shown_of(candidates.size(), limit));
    for (const auto& candidate : candidates) shown_.insert(candidate.second);
    add_regions_around(root);
  }

  bool has(const Node& node) const { return shown_.count(&node) > 0; }

 private:
  static void collect(const Node& region, const Weight& weight,
                      std::vector<std::pair<double, const Node*>>& candidates) {
    for (const Node& child : region.children) {
      if (const std::optional<double> found = weight(child))
        candidates.emplace_back(*found, &child);
      collect(child, weight, candidates);
    }
  }

  bool add_regions_around(const Node& node) {
    for (const Node& child : node.children) {
      if (add_regions_around(child)) shown_.insert(&node);
    }
    return has(node);
  }

  std::unordered_set<const Node*> shown_;
};

double seconds_outside_child_regions(const Node& region) {
  double seconds = 0;
  for (const Node& child : region.children) seconds += child.is_region() ? 0 : child.tree_seconds;
  return seconds;
}

std::string device_cell(const Node& node) {
  return node.device_kernels.launches() > 0 ? time_text(node.device_kernels) : "";
}

Cells own_time_cells(Cells cells, const Node& region, const Run& run) {
  cells.push_back(format_duration(region.seconds_in(SpanKind::host_code)));
  if (run.merged.mpi_seconds) cells.push_back(format_duration(region.seconds_in(SpanKind::mpi)));
  return cells;
}

void add_regions(Listing& listing, const Node& parent, std::size_t indent,
                 const Selection& selection, const Run& run) {
  for (const Node& region : parent.children) {
    if (!selection.has(region)) continue;
    const Figures f = tree_figures_of(region, run);
    Cells cells = own_time_cells({f.time, f.share}, region, run);
    if (!run.device.empty()) cells.push_back(device_cell(region));
    cells.insert(cells.end(), {f.interval, f.launches});
    add_line(listing, {tree_name_of(region), std::move(cells), indent}, f, run);
    add_regions(listing, region, indent + 2, selection, run);
  }
}

void add_kernel_line(Listing& listing, std::string name, const Node& node, const Run& run) {
  const Figures f = figures_of(node, run);
  add_line(listing, {std::move(name), {f.time, f.share, f.interval, f.launches, f.per_launch}}, f,
           run);
}

std::vector<Grid::Column> kernel_columns(const Run& run) {
  return {{"Time"},
          {"Share", Drop::last},
          {"95% interval", run.is_whole() && run.ranks > 1 ? Drop::first : Drop::fifth},
          {"Launches", Drop::third},
          {"Per launch", Drop::second}};
}

Listing kernel_listing(std::string title, const std::vector<const Node*>& kernels,
                       const Node& total, const Run& run, const RowLimit& limit) {
  Listing listing = listing_of(std::move(title), kernel_columns(run), run);
  const std::vector<std::string> labels = labels_of(kernels);
  const std::size_t shown = shown_of(kernels.size(), limit);
  for (std::size_t i = 0; i < shown; ++i) add_kernel_line(listing, labels[i], *kernels[i], run);
  if (shown < kernels.size()) {
    Node rest;
    for (std::size_t i = shown; i < kernels.size(); ++i) rest.tally += kernels[i]->all_kernels();
    add_kernel_line(listing, more_text(kernels.size() - shown, limit), rest, run);
  }
  add_kernel_line(listing, "Total", total, run);
  return listing;
}

class TreeLister {
 public:
  TreeLister(const Run& run, const RowLimit& limit)
      : run_(run), limit_(limit), selection_(run.root, limit, weight_of) {
    listing_ = listing_of("Region/kernel", columns(), run);
    add_children(run.root, 0);
    add("Total", run.root, figures_of(run.root, run), 0);
  }

  Listing listing() && { return std::move(listing_); }

 private:
  static std::optional<double> weight_of(const Node& node) {
    if (!node.children.empty()) return std::nullopt;
    return std::max(node.tree_seconds, node.device_kernels.seconds().value_or(0));
  }

  std::vector<Grid::Column> columns() const {
    std::vector<Grid::Column> all = kernel_columns(run_);
    if (!run_.is_whole()) return all;
    all.resize(2);
    if (run_.has_device_timeline()) all.push_back({"Device", Drop::last});
    all.insert(all.end(), {{"95% interval", Drop::first}, {"Calls", Drop::third}});
    return all;
  }

  void add(std::string name, const Node& node, const Figures& f, std::size_t indent) {
    Cells cells{f.time, f.share};
    if (run_.has_device_timeline()) cells.push_back(device_cell(node));
    cells.insert(cells.end(), {f.interval, f.launches});
    if (!run_.is_whole()) cells.push_back(f.per_launch);
    add_line(listing_, {std::move(name), std::move(cells), indent}, f, run_);
  }

  /// What the limit hides is summed in one line, so that each level still adds up.
  void add_children(const Node& region, std::size_t indent) {
    const std::vector<std::string> labels = labels_of(pointers_to(region.children));
    Node rest;
    std::size_t hidden = 0;
    for (std::size_t i = 0; i < labels.size(); ++i) {
      const Node& child = region.children[i];
      if (selection_.has(child) || child.type == SpanKind::host_code) {
        add(labels[i] + (child.is_region() ? "/" : ""), child, tree_figures_of(child, run_),
            indent);
        add_children(child, indent + 2);
      } else {
        ++hidden;
        rest.tally += child.all_kernels();
        rest.device_kernels += child.device_kernels;
        rest.tree_seconds += child.tree_seconds;
      }
    }
    if (hidden == 0) return;
    Figures figures;
    figures.time = format_duration(rest.tree_seconds);
    figures.share = share_text(rest.tree_seconds, run_);
    add(more_text(hidden, limit_), rest, run_.is_whole() ? figures : figures_of(rest, run_),
        indent);
  }

  const Run& run_;
  const RowLimit& limit_;
  Selection selection_;
  Listing listing_;
};

struct NamedNode {
  std::string name;
  const Node* node;
};

/// Fences, copies, MPI calls or sections, the longest first.
Listing span_listing(std::string title, std::vector<NamedNode> spans, const Run& run,
                     const RowLimit& limit) {
  const bool is_mpi = !spans.empty() && spans[0].node->type == SpanKind::mpi;
  const bool has_bytes = is_mpi || (!spans.empty() && spans[0].node->type == SpanKind::copy);
  const bool has_waiting = is_mpi && run.ranks > 1;
  std::vector<Grid::Column> columns{{"Time"},
                                    {"Share", Drop::last},
                                    {"95% interval", Drop::first},
                                    {"Calls", is_mpi ? Drop::last : Drop::second}};
  if (has_bytes) columns.push_back({"Bytes", is_mpi ? Drop::third : Drop::fifth});
  if (has_waiting) columns.push_back({"Waiting", Drop::last});
  Listing listing = listing_of(std::move(title), std::move(columns), run);
  const auto add = [&](std::string name, const Node& node) {
    const Figures f = figures_of(node, run);
    Cells cells{f.time, f.share, f.interval, f.launches};
    if (has_bytes) cells.push_back(node.bytes ? format_bytes(*node.bytes) : "-");
    if (has_waiting)
      cells.push_back(node.waiting_seconds ? format_duration(*node.waiting_seconds) : "-");
    add_line(listing, {std::move(name), std::move(cells)}, f, run);
  };
  std::stable_sort(spans.begin(), spans.end(), [](const NamedNode& a, const NamedNode& b) {
    return a.node->tally.seconds() > b.node->tally.seconds();
  });
  const std::size_t shown = shown_of(spans.size(), limit);
  Node rest;
  for (std::size_t i = 0; i < spans.size(); ++i) {
    if (i < shown) {
      add(std::move(spans[i].name), *spans[i].node);
    } else {
      rest.tally += spans[i].node->tally;
      profile::merge::sum_of_all(rest.bytes, spans[i].node->bytes);
      profile::merge::sum(rest.waiting_seconds, spans[i].node->waiting_seconds);
    }
  }
  if (shown < spans.size()) add(more_text(spans.size() - shown, limit), rest);
  return listing;
}

std::string or_unnamed(const std::string& name) { return name.empty() ? "(unnamed)" : name; }

}  // namespace

Listing breakdown_listing(const Run& run) {
  const std::optional<profile::Breakdown> breakdown = analysis::summed_breakdown(run.merged);
  if (!breakdown) return {};
  const bool has_device = !run.device.empty();
  Listing listing{run.ranks > 1 ? "Wall time, all ranks" : "Wall time",
                  {{has_device ? "Host" : "Time"}, {"Share"}},
                  {}};
  const auto add = [&](std::string_view name, double seconds, std::size_t indent = 0) {
    listing.lines.push_back(
        {std::string(name), {format_duration(seconds), share_text(seconds, run)}, indent});
  };
  double sample_waits = 0;
  for (const profile::SampleWait& wait : run.merged.sample_waits) sample_waits += wait.seconds;
  for (const profile::BreakdownPart& part :
       profile::longest_parts_of(run.merged, *breakdown, has_device)) {
    add(part.label, part.seconds);
    // The waits of all threads are summed, so only those of a single thread are a part of this one.
    if (part.key == info_of(SpanKind::sample_wait).part->key && sample_waits > 0 &&
        run.merged.threads == 1) {
      add("the sampler's own", sample_waits, 2);
    }
  }
  add("Total", run.wall_seconds);
  if (has_device) {
    const profile::Tally& kernels = run.device.kernels();
    listing.columns.insert(listing.columns.end(), {{"Device"}, {"Share", Drop::first}});
    listing.lines.insert(
        listing.lines.end() - 1,
        {"device kernels", {"", "", time_text(kernels), share_text(kernels.seconds(), run)}});
    if (const auto busy = profile::device_busy(run.merged)) {
      listing.lines.insert(listing.lines.end() - 1, {"device " + busy->label(),
                                                     {"", "", format_duration(busy->seconds),
                                                      share_text(busy->seconds, run)}});
    }
  }
  return listing;
}

Listing region_listing(const Run& run, const RowLimit& limit) {
  if (!run.is_whole()) return {};
  std::vector<Grid::Column> columns{{"Time"}, {"Share", Drop::last}, {"Host code", Drop::last}};
  if (run.merged.mpi_seconds) columns.push_back({"MPI", Drop::last});
  if (!run.device.empty()) columns.push_back({"Device", Drop::fifth});
  columns.insert(columns.end(), {{"95% interval", Drop::first}, {"Calls", Drop::second}});
  Listing listing = listing_of("Region", std::move(columns), run);
  std::size_t regions = 0;
  const Selection selection(run.root, limit, [&](const Node& node) -> std::optional<double> {
    if (!node.is_region()) return std::nullopt;
    ++regions;
    double on_device = 0;
    for (const Node& child : node.children) {
      if (child.is_kernel()) on_device += child.device_kernels.seconds().value_or(0);
    }
    return std::max(seconds_outside_child_regions(node), on_device);
  });
  add_regions(listing, run.root, 0, selection, run);
  if (regions == 0) return listing;
  const std::size_t hidden = regions - listing.lines.size();
  const double outside = seconds_outside_child_regions(run.root);
  listing.lines.push_back(
      {"(outside regions)",
       own_time_cells({format_duration(outside), share_text(outside, run)}, run.root, run)});
  if (hidden > 0) listing.lines.push_back({more_text(hidden, limit), {}});
  return listing;
}

std::vector<Listing> kernel_listings(const Run& run, const RowLimit& limit) {
  const std::vector<Node> totals = kernel_totals_of(run);
  if (run.is_whole() && run.kernels.empty()) return {};
  if (totals.size() == 1) {
    return {kernel_listing("Kernel", pointers_to(run.kernels), totals[0], run, limit)};
  }
  std::vector<const Node*> on_device;
  std::vector<const Node*> on_host;
  for (const Node& kernel : run.kernels) {
    (profile::is_device(kernel.backend) ? on_device : on_host).push_back(&kernel);
  }
  return {kernel_listing("Kernel on the device", on_device, totals[0], run, limit),
          kernel_listing("Kernel on the host", on_host, totals[1], run, limit)};
}

Listing tree_listing(const Run& run, const RowLimit& limit) {
  return TreeLister(run, limit).listing();
}

Listing fence_listing(const Run& run, const RowLimit& limit) {
  std::set<std::string> backends;
  for (const profile::Fence& fence : run.merged.fences) backends.insert(fence.backend);
  std::vector<NamedNode> fences;
  for_each_node(run, [&](const Node& node, const profile::Path& regions) {
    if (node.type != SpanKind::fence) return;
    const std::string backend = backends.size() > 1 ? " (" + node.backend + ")" : "";
    fences.push_back({or_unnamed(node.name) + backend + innermost(regions), &node});
  });
  return span_listing("Fence", std::move(fences), run, limit);
}

Listing copy_listing(const Run& run, const RowLimit& limit) {
  std::vector<NamedNode> copies;
  for_each_node(run, [&](const Node& node, const profile::Path& regions) {
    if (node.type != SpanKind::copy) return;
    copies.push_back({or_unnamed(node.name) + " (" + node.kind + ")" + innermost(regions), &node});
  });
  return span_listing("Copy", std::move(copies), run, limit);
}

Listing mpi_listing(const Run& run, const RowLimit& limit) {
  std::vector<NamedNode> calls;
  for_each_node(run, [&](const Node& node, const profile::Path& regions) {
    if (node.type == SpanKind::mpi) calls.push_back({node.name + innermost(regions), &node});
  });
  return span_listing("MPI call", std::move(calls), run, limit);
}

Listing section_listing(const Run& run, const RowLimit& limit) {
  std::vector<NamedNode> sections;
  sections.reserve(run.sections.size());
  for (const Node& section : run.sections) sections.push_back({or_unnamed(section.name), &section});
  return span_listing("Section", std::move(sections), run, limit);
}

Listing memory_listing(const Run& run, const RowLimit& limit) {
  Listing listing{"Peak memory", {{"Bytes"}}, {}};
  if (run.ranks > 1) listing.columns.push_back({"Highest rank"});
  for (const profile::Memory& peak : run.merged.memory) {
    Cells cells{format_bytes(peak.peak_bytes)};
    if (run.ranks > 1) cells.push_back(std::to_string(peak.peak_rank.value_or(run.merged.rank)));
    listing.lines.push_back({peak.space + innermost(peak.peak_regions), std::move(cells)});
    const std::size_t shown = shown_of(peak.at_peak.size(), limit);
    std::uint64_t rest = 0;
    for (std::size_t i = 0; i < peak.at_peak.size(); ++i) {
      const auto& [label, bytes] = peak.at_peak[i];
      if (i < shown) {
        listing.lines.push_back({or_unnamed(label), {format_bytes(bytes)}, 2});
      } else {
        profile::merge::sum(rest, bytes);
      }
    }
    if (rest > 0)
      listing.lines.push_back({std::string(profile::other_name), {format_bytes(rest)}, 2});
  }
  return listing;
}

}  // namespace kokkos_overlays::cli
