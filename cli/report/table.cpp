#include <algorithm>
#include <unordered_set>
#include <utility>

#include "cli/io/grid.hpp"
#include "cli/report/figures.hpp"
#include "cli/report/formats.hpp"
#include "cli/report/notes.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

class Table {
 public:
  Table(const Run& run, const TableLayout& layout)
      : run_(run), grid_(layout.by == Grouping::kernel ? "Kernel" : "Region/kernel", columns()) {
    const std::vector<Node>& top = layout.by == Grouping::kernel ? run.kernels : run.root.children;
    hide_all_but_longest(top, layout.most_kernels);
    add_nodes(top, 0);
    if (!hidden_.empty()) {
      add_line("(" + std::to_string(hidden_.size()) + " more: --top 0)", rest_, 0);
    }
    add_line("Total", run.root, 0);
  }

  const Grid& grid() const { return grid_; }

 private:
  bool has_ranks() const { return run_.ranks > 1; }

  std::vector<Grid::Column> columns() const {
    std::vector<Grid::Column> all{
        {"Time"}, {"Share", 6}, {"95% interval", 5}, {"Launches", 3}, {"Per launch", 2}};
    if (has_ranks()) all.insert(all.end(), {{"Imbalance", 4}, {"Slowest rank", 1}});
    return all;
  }

  static void collect_kernels(const std::vector<Node>& nodes, std::vector<const Node*>& kernels) {
    for (const Node& node : nodes) {
      if (node.is_kernel()) kernels.push_back(&node);
      collect_kernels(node.children, kernels);
    }
  }

  void hide_all_but_longest(const std::vector<Node>& nodes, std::size_t most) {
    if (most == 0) return;
    std::vector<const Node*> kernels;
    collect_kernels(nodes, kernels);
    std::stable_sort(kernels.begin(), kernels.end(), [](const Node* a, const Node* b) {
      return a->tally.seconds() > b->tally.seconds();
    });
    for (std::size_t i = most; i < kernels.size(); ++i) {
      hidden_.insert(kernels[i]);
      rest_.tally += kernels[i]->tally;
    }
  }

  bool is_shown(const Node& node) const {
    if (node.is_kernel()) return hidden_.count(&node) == 0;
    return std::any_of(node.children.begin(), node.children.end(),
                       [this](const Node& child) { return is_shown(child); });
  }

  void add_nodes(const std::vector<Node>& nodes, std::size_t indent) {
    const std::vector<std::string> labels = labels_of(nodes);
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      if (!is_shown(nodes[i])) continue;
      add_line(labels[i] + (nodes[i].is_kernel() ? "" : "/"), nodes[i], indent);
      add_nodes(nodes[i].children, indent + 2);
    }
  }

  void add_line(std::string name, const Node& node, std::size_t indent) {
    const Figures f = figures_of(node, run_);
    std::vector<std::string> cells{f.time, f.share, f.interval, f.launches, f.per_launch};
    if (has_ranks()) cells.insert(cells.end(), {f.imbalance, f.slowest_rank});
    grid_.add({std::move(name), std::move(cells), indent});
  }

  const Run& run_;
  Grid grid_;
  std::unordered_set<const Node*> hidden_;
  Node rest_;  ///< The sum of the hidden kernels.
};

std::string paragraph(const std::vector<std::string>& notes, std::size_t width) {
  std::string text = notes.empty() ? "" : "\n";
  for (const std::string& note : notes) text += wrap(note, width);
  return text;
}

}  // namespace

std::string as_table(const Run& run, const TableLayout& layout) {
  const std::string title = title_of(run);
  return (title.empty() ? "" : fit(title, layout.width) + "\n") +
         wrap(support::join(facts_of(run), ", "), layout.width) + "\n" +
         Table(run, layout).grid().render(layout.width) + paragraph(legend_of(run), layout.width) +
         paragraph(warnings_of(run), layout.width);
}

}  // namespace kokkos_overlays::cli
