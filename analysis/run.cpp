#include "analysis/run.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>
#include <utility>

#include "analysis/functions.hpp"
#include "analysis/mpi.hpp"
#include "analysis/ranks.hpp"

namespace kokkos_overlays::analysis {
namespace {

bool comes_first(const Node& a, const Node& b) {
  const auto size = [](const Node& node) {
    return std::tuple(node.tree_seconds, node.tally.seconds(), node.tally.launches());
  };
  if (size(a) != size(b)) return size(a) > size(b);
  return std::tie(a.name, a.kind, a.backend) < std::tie(b.name, b.kind, b.backend);
}

/// No thread can have spent more than the wall time, whatever a wide interval says.
void limit_to_wall_time(Tally& tally, const Run& run) {
  tally.limit_upper_bound(run.wall_seconds * static_cast<double>(run.merged.threads));
}

template <class RowType>
Node node_of(SpanKind type, const std::string& name, const RowType& row, const Run& run) {
  Node node;
  node.type = type;
  node.name = name;
  node.tally = Tally(row);
  node.tree_seconds = row.seconds.value_or(0);
  if constexpr (std::is_base_of_v<profile::Called, RowType>) node.source = row.source;
  node.spread = run.spread_of(row, node.tally);
  limit_to_wall_time(node.tally, run);
  return node;
}

Node kernel_node(const profile::Row& row, const Tally& tally, const Run& run) {
  Node node = node_of(SpanKind::kernel, row.name, row, run);
  node.kind = row.kind;
  node.backend = row.backend;
  node.picks = row.picks;
  node.holds_kernels = row.holds_kernels;
  node.folded = row.folded;
  node.self_seconds = profile::self_seconds_of(row);
  node.tally = tally;
  if (!run.is_whole()) {
    node.host_kernels = tally.without_nested();
    return node;
  }
  const bool on_device = profile::is_device(row.backend);
  if (!on_device) limit_to_wall_time(node.tally, run);
  (on_device ? node.device_kernels : node.host_kernels) = node.tally.without_nested();
  return node;
}

Node plain_node(SpanKind type, const char* name, double seconds, std::uint64_t calls = 0) {
  profile::Span span;
  span.calls = calls;
  span.seconds = seconds;
  Node node;
  node.type = type;
  node.name = name;
  node.tally = Tally(span);
  node.is_plain = true;
  node.tree_seconds = seconds;
  return node;
}

/// They add up to the host code, and so shrink if chance has given them more.
std::vector<Node> function_nodes(const HostCode& code) {
  std::vector<Node> nodes;
  if (code.functions.empty() && code.unsampled_seconds == 0) return nodes;
  const double scale =
      code.sampled_seconds > code.seconds ? code.seconds / code.sampled_seconds : 1;
  for (const profile::Function* row : code.functions) {
    nodes.push_back(plain_node(SpanKind::function, label_of(*row).c_str(), row->seconds * scale));
    nodes.back().source = row->source;
  }
  if (const double rest = code.seconds - code.sampled_seconds; rest > 0)
    nodes.push_back(plain_node(SpanKind::function, no_samples_name, rest));
  std::stable_sort(nodes.begin(), nodes.end(), comes_first);
  return nodes;
}

class TreeBuilder {
 public:
  explicit TreeBuilder(const Run& run) : run_(run) {
    run.is_whole() ? add_rows(run.merged) : add_kernels_only(run.merged);
  }

  Node build() && { return build(root_); }

 private:
  struct Region {
    Node node;
    std::optional<double> host_seconds;
    std::vector<Node> functions;
    profile::RankSpread spread;
    std::map<std::string, Region> regions;
  };

  Region& region(const profile::Path& path) {
    Region* found = &root_;
    for (const std::string& name : path) {
      found = &found->regions[name];
      if (found->node.name.empty()) found->node.name = name;
    }
    return *found;
  }

  Node& add(const profile::Path& path, Node leaf) {
    return region(path).node.children.emplace_back(std::move(leaf));
  }

  void add_kernels_only(const profile::Profile& merged) {
    root_.node.name = "All kernels";
    for (const profile::Row& row : merged.kernels) {
      Node& node = add(row.regions, kernel_node(row, Tally(row), run_));
      node.tree_seconds = node.host_kernels.seconds().value_or(0);
    }
    for (const profile::PathSpread& row : merged.path_spreads) region(row.path).spread = row;
  }

  void add_rows(const profile::Profile& merged) {
    root_.node = plain_node(SpanKind::region, "Whole run", run_.wall_seconds);
    for (const profile::Row& row : merged.kernels) {
      Node& node = add(row.regions, kernel_node(row, Tally(row), run_));
      node.tree_seconds = node.self_seconds;
    }
    const std::map<profile::Path, double> own_code = own_code_of(merged);
    if (merged.host_seconds) root_.host_seconds = own_code.at({});
    root_.node.efficiency = merged.efficiency;
    for (const profile::Region& row : merged.regions) {
      Region& found = region(row.path);
      found.node.tally = node_of(SpanKind::region, "", row, run_).tally;
      found.node.folded = row.folded;
      found.node.efficiency = row.efficiency;
      if (row.host_seconds) found.host_seconds = own_code.at(row.path);
      found.spread = row;
    }
    for (const auto& [path, code] : host_code_of(merged))
      region(path).functions = function_nodes(code);
    for (const profile::Fence& row : merged.fences) {
      Node& node = add(row.regions, node_of(SpanKind::fence, row.name, row, run_));
      node.backend = row.backend;
      node.folded = row.folded;
    }
    for (const profile::Copy& row : merged.copies) {
      Node& node = add(row.regions, node_of(SpanKind::copy, row.label, row, run_));
      node.kind = row.from == row.to ? row.from : row.from + " to " + row.to;
      node.bytes = row.bytes;
      node.folded = row.folded;
      node.tree_seconds = profile::self_seconds_of(row);
    }
    for (const profile::MpiCall& row : merged.mpi) {
      if (!merged.mpi_seconds) break;  // Some rank has its calls in its host code.
      Node& node = add(row.regions, node_of(SpanKind::mpi, row.name, row, run_));
      node.bytes = row.bytes;
      node.waiting_seconds = row.waiting_seconds;
      node.source = source_of(row, merged);
      node.tree_seconds = row.self_seconds.value_or(node.tree_seconds);
    }
    for (const profile::SampleWait& row : merged.sample_waits) {
      add(row.regions,
          plain_node(SpanKind::sample_wait, "(sampler's fences)", row.seconds, row.calls));
    }
  }

  static double sum_of_children(const Node& node) {
    double sum = 0;
    for (const Node& child : node.children) sum += child.tree_seconds;
    return sum;
  }

  /// The rows that did not fit under MAX_ROWS stand at the top, but their time is also in the
  /// regions in which they ran. This removes the part that would count twice.
  static void trim_overflow_rows(Node& region, bool all_rows, double& excess) {
    for (Node& child : region.children) {
      if (!all_rows && child.name != profile::other_name) continue;
      if (child.is_region()) {
        trim_overflow_rows(child, true, excess);
        child.tree_seconds = sum_of_children(child);
      } else if (child.type != SpanKind::host_code) {
        const double trimmed = std::clamp(excess, 0.0, child.tree_seconds);
        child.tree_seconds -= trimmed;
        excess -= trimmed;
      }
    }
  }

  /// Adds the leaves that make the children of a region add up to it.
  void add_remainders(Node& node, const Region& region) const {
    const double seconds = node.tally.seconds().value_or(0);
    const double rest = seconds - sum_of_children(node);
    const double host = region.host_seconds.value_or(std::max(0.0, rest));
    if (double excess = host - rest; &region == &root_ && run_.merged.threads == 1) {
      trim_overflow_rows(node, false, excess);
    }
    if (node.tally.seconds() || region.host_seconds) {
      node.children.push_back(plain_node(SpanKind::host_code, "(host code)", host));
      node.children.back().children = region.functions;
    }
    constexpr double rounding = 1e-6;
    if (rest - host > rounding * seconds) {
      node.children.push_back(plain_node(SpanKind::unlisted, "(not listed)", rest - host));
    }
  }

  Node build(Region& region) const {
    Node node = std::move(region.node);
    for (auto& [name, child] : region.regions) node.children.push_back(build(child));
    for (const Node& child : node.children) {
      node.host_kernels += child.host_kernels;
      node.device_kernels += child.device_kernels;
    }
    if (run_.is_whole()) {
      limit_to_wall_time(node.host_kernels, run_);
      add_remainders(node, region);
    } else {
      node.sums_kernels = true;
      node.tally = node.host_kernels;
    }
    node.tree_seconds = sum_of_children(node);
    node.spread = run_.spread_of(region.spread, node.tally);
    std::stable_sort(node.children.begin(), node.children.end(), comes_first);
    return node;
  }

  const Run& run_;
  Region root_;
};

std::vector<Node> kernels_of(const Run& run) {
  using Kernel = std::tuple<std::string_view, std::string_view, std::string_view>;
  std::map<Kernel, profile::RowSum<profile::Row>> sums;
  for (const profile::Row& row : run.merged.kernels)
    sums[{row.name, row.kind, row.backend}].add(row);
  std::map<Kernel, profile::RankSpread> spreads;
  for (const profile::KernelSpread& row : run.merged.kernel_spreads) {
    spreads[{row.name, row.kind, row.backend}] = row;
  }
  std::vector<Node> kernels;
  for (const auto& [key, sum] : sums) {
    kernels.push_back(kernel_node(sum.row(), sum.tally(), run));
    kernels.back().spread = run.spread_of(spreads[key], sum.tally());
  }
  std::sort(kernels.begin(), kernels.end(), comes_first);
  return kernels;
}

Node kernel_total_of(const Run& run) {
  Node total;
  total.sums_kernels = true;
  total.host_kernels = run.root.host_kernels;
  total.device_kernels = run.root.device_kernels;
  total.tally = total.all_kernels();
  total.tree_seconds = total.tally.seconds().value_or(0);
  if (run.ranks == 1) return total;
  const std::vector<double>& seconds = *run.merged.rank_seconds;
  const double min = *std::min_element(seconds.begin(), seconds.end());
  const auto max = std::max_element(seconds.begin(), seconds.end());
  const std::uint64_t slowest = (*run.merged.merged_ranks)[max - seconds.begin()];
  // A rank that timed none of its launches is stored as 0 s.
  if (min > 0 || !total.tally.partial()) {
    total.spread = run.spread_of({min, *max, slowest}, total.tally);
  }
  return total;
}

void visit_children(const Node& region, profile::Path& path, const NodeVisitor& visit) {
  for (const Node& child : region.children) {
    visit(child, path);
    if (!child.is_region()) continue;
    path.push_back(child.name);
    visit_children(child, path, visit);
    path.pop_back();
  }
}

}  // namespace

Tally Node::all_kernels() const {
  Tally all = host_kernels;
  all += device_kernels;
  return all;
}

double Node::seconds_in(SpanKind kind_of_child) const {
  double seconds = 0;
  for (const Node& child : children)
    seconds += child.type == kind_of_child ? child.tree_seconds : 0;
  return seconds;
}

Run::Run(profile::Profile profile)
    : merged(std::move(profile)),
      ranks(ranks_of(merged).size()),
      wall_seconds(summed_wall_seconds(merged)) {
  root.sums_kernels = !merged.breakdown;
  root = TreeBuilder(*this).build();
  kernels = kernels_of(*this);
  kernel_total = kernel_total_of(*this);
  if (!is_whole()) root.spread = kernel_total.spread;
  for (const profile::Section& row : merged.sections) {
    sections.push_back(node_of(SpanKind::section, row.name, row, *this));
  }
  for (const profile::Row& row : merged.kernels) device.add(row);
  for (const profile::Fence& row : merged.fences) device.add(row);
}

std::optional<double> Run::share(const std::optional<double>& seconds) const {
  const double whole = root.tally.seconds().value_or(0);
  return seconds && whole > 0 ? std::optional(*seconds / whole) : std::nullopt;
}

std::optional<Spread> Run::spread_of(const profile::RankSpread& stored, const Tally& tally) const {
  const auto& [min, max, slowest_rank] = stored;
  if (!min || !max || !slowest_rank || !tally.seconds()) return std::nullopt;
  return Spread{*min, *tally.seconds() / static_cast<double>(ranks), *max, *slowest_rank};
}

void for_each_node(const Run& run, const NodeVisitor& visit) {
  profile::Path path;
  visit_children(run.root, path, visit);
}

}  // namespace kokkos_overlays::analysis
