// A comparison as tables, for a terminal or in Markdown.
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "analysis/diff/causes.hpp"
#include "analysis/percent.hpp"
#include "cli/diff/formats.hpp"
#include "cli/format/listing.hpp"
#include "cli/format/markdown.hpp"
#include "support/short_names.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

using namespace analysis;
using Cells = std::vector<std::string>;

struct Block {
  Listing table;
  std::size_t hidden_rows = 0;
};

std::string time_cell(const Average& average) {
  return average.seconds && average.launches > 0 ? support::format_duration(*average.seconds) : "-";
}

std::string bounds_cell(const std::optional<profile::Interval>& bounds) {
  if (!bounds) return "-";
  return signed_percent(bounds->low) + " " +
         (std::isinf(bounds->high) ? "?" : signed_percent(bounds->high));
}

std::string from_to(const std::string& before, const std::string& after) {
  return before == after ? before : before + " -> " + after;
}

std::string count_cell(const Change& change) {
  const auto text = [](double mean) {
    return support::format_fixed(mean, mean == std::floor(mean) ? 0 : 1);
  };
  return from_to(text(change.before.launches), text(change.after.launches));
}

std::string size_of(const Average& average) {
  constexpr double largest = 1.8e19;
  return support::format_bytes(static_cast<std::uint64_t>(std::min(average.bytes + 0.5, largest)));
}

std::string ratio_cell(const std::optional<double>& before, const std::optional<double>& after) {
  return before > 0.0 && after ? signed_percent(*after / *before - 1) : "-";
}

/// Every table of times starts with the same three columns, and ends with the verdict.
Grid::Line line_of(std::string name, const Change& change, const Cells& middle,
                   bool failed = false) {
  Cells cells{time_cell(change.before), time_cell(change.after),
              change.change ? signed_percent(*change.change) : "-"};
  cells.insert(cells.end(), middle.begin(), middle.end());
  cells.push_back(std::string(failed ? "FAIL: " : "") + name_of(change.verdict));
  return {std::move(name), std::move(cells)};
}

/// The middle columns are left out of a narrow table by their `drop_order`, from 1 to 3.
Listing grid_of(const std::string& title, const std::vector<Grid::Column>& middle) {
  std::vector<Grid::Column> columns{{"Before", 4}, {"After", 4}, {"Change", 5}};
  columns.insert(columns.end(), middle.begin(), middle.end());
  columns.push_back({"Verdict"});
  return {title, std::move(columns), {}};
}

Block wall_table(const Comparison& comparison, const Gate& gate) {
  Listing grid = grid_of("Run", {{"Bounds", 1}});
  const Change& wall = comparison.wall;
  grid.lines.push_back(line_of(wall.name, wall, {bounds_cell(wall.bounds)}, gate.fails(wall)));
  if (!comparison.whole) return {grid};
  const WholeRunChanges& whole = *comparison.whole;
  for (const Change& part : whole.mpi ? whole.mpi->breakdown : whole.breakdown) {
    if (part.before.launches + part.after.launches == 0) continue;
    std::string_view label = part.name;
    for (const profile::Part* known : {&profile::host_part, &profile::mpi_part}) {
      if (known->key == part.name) label = known->label;
    }
    Grid::Line line = line_of(std::string(label), part, {bounds_cell(part.bounds)});
    line.indent = 2;
    grid.lines.push_back(std::move(line));
  }
  return {grid};
}

/// The indices of the longest rows, and of those whose time, count or bytes changed most.
std::set<std::size_t> notable_rows(const std::vector<Change>& rows, std::size_t longest) {
  std::vector<std::size_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::set<std::size_t> shown;
  for (std::size_t i = 0; i < std::min(longest, rows.size()); ++i) shown.insert(i);
  for (const auto figure : {&Average::timed_seconds, &Average::launches, &Average::bytes}) {
    const auto change = [&](std::size_t i) {
      return std::abs(rows[i].after.*figure - rows[i].before.*figure);
    };
    std::stable_sort(order.begin(), order.end(),
                     [&](std::size_t a, std::size_t b) { return change(a) > change(b); });
    constexpr std::size_t most_changed = 3;
    for (std::size_t i = 0; i < std::min(most_changed, order.size()); ++i) {
      if (change(order[i]) > 0) shown.insert(order[i]);
    }
  }
  return shown;
}

std::string more_rows(std::size_t hidden, std::size_t width) {
  return hidden == 0 ? "" : wrap("(" + std::to_string(hidden) + " more in --format json)", width);
}

/// The notable regions and those around them, each under the indices of its path's rows. The
/// order of these keys is that of a tree whose longest branches come first.
std::set<std::vector<std::size_t>> region_tree(const std::vector<Change>& regions) {
  std::map<profile::Path, std::size_t> index_of;
  for (std::size_t i = 0; i < regions.size(); ++i) index_of[regions[i].key] = i;
  std::set<std::vector<std::size_t>> tree;
  constexpr std::size_t longest = 12;
  for (const std::size_t region : notable_rows(regions, longest)) {
    profile::Path path;
    std::vector<std::size_t> indices;
    for (const std::string& name : regions[region].key) {
      path.push_back(name);
      const auto found = index_of.find(path);
      if (found == index_of.end()) continue;
      indices.push_back(found->second);
      tree.insert(indices);
    }
  }
  return tree;
}

Block region_table(const std::vector<Change>& regions, bool several_ranks) {
  std::vector<Grid::Column> columns{{"Calls", 1}};
  if (several_ranks) columns.push_back({"Slowest", 2});
  Listing grid = grid_of("Region", columns);
  const std::set<std::vector<std::size_t>> tree = region_tree(regions);
  for (const std::vector<std::size_t>& indices : tree) {
    const Change& region = regions[indices.back()];
    Cells cells{count_cell(region)};
    const std::optional<std::uint64_t>& rank = region.after.slowest_rank;
    if (several_ranks) cells.push_back(rank ? "rank " + std::to_string(*rank) : "-");
    Grid::Line line = line_of(region.name, region, cells);
    line.indent = 2 * (indices.size() - 1);
    grid.lines.push_back(std::move(line));
  }
  return {grid, regions.size() - tree.size()};
}

/// `is_brief` leaves out the kernels that are not notable and do not fail.
Block kernel_table(const Comparison& comparison, const Gate& gate, bool is_brief) {
  Listing grid = grid_of("Kernel", {{"Bounds", 3}, {"Launches", 2}, {"Per launch", 1}});
  const auto add = [&](const Change& change) {
    grid.lines.push_back(line_of(change.name, change,
                                 {bounds_cell(change.bounds), count_cell(change),
                                  ratio_cell(change.seconds_per_launch(change.before),
                                             change.seconds_per_launch(change.after))},
                                 gate.fails(change)));
  };
  constexpr std::size_t longest = 12;
  const std::set<std::size_t> notable = notable_rows(comparison.kernels, longest);
  for (std::size_t i = 0; i < comparison.kernels.size(); ++i) {
    if (!is_brief || notable.count(i) > 0 || gate.fails(comparison.kernels[i]))
      add(comparison.kernels[i]);
  }
  const std::size_t hidden = comparison.kernels.size() - grid.lines.size();
  add(comparison.total);
  return {grid, hidden};
}

constexpr std::size_t longest_spans = 5;

Block copy_table(const WholeRunChanges& whole) {
  Listing grid = grid_of("Copy to", {{"Calls", 1}, {"Bytes", 2}});
  const auto add = [&](const std::string& name, const Change& copy) {
    grid.lines.push_back(line_of(
        name, copy, {count_cell(copy), from_to(size_of(copy.before), size_of(copy.after))}));
  };
  const std::set<std::size_t> shown = notable_rows(whole.copies, longest_spans);
  for (const std::size_t i : shown) {
    const Change& copy = whole.copies[i];
    const bool one_space = copy.key[1] == copy.key[2];
    add(copy.name + " (" + (one_space ? "" : copy.key[1] + " to ") + copy.key[2] + ")", copy);
  }
  add("All copies", whole.copy_total);
  return {grid, whole.copies.size() - shown.size()};
}

Block call_table(const char* title, const std::vector<Change>& calls, const char* total_name,
                 const Change& total) {
  Listing grid = grid_of(title, {{"Calls", 2}});
  const std::set<std::size_t> shown = notable_rows(calls, longest_spans);
  for (const std::size_t i : shown)
    grid.lines.push_back(line_of(calls[i].name, calls[i], {count_cell(calls[i])}));
  grid.lines.push_back(line_of(total_name, total, {count_cell(total)}));
  return {grid, calls.size() - shown.size()};
}

Block function_table(const std::vector<Change>& functions) {
  Listing grid = grid_of("Function in host code", {{"Bounds", 1}});
  const std::set<std::size_t> shown = notable_rows(functions, longest_spans);
  for (const std::size_t i : shown)
    grid.lines.push_back(
        line_of(functions[i].name, functions[i], {bounds_cell(functions[i].bounds)}));
  return {grid, functions.size() - shown.size()};
}

Block memory_table(const std::vector<Change>& spaces) {
  Listing grid{"Peak memory", {{"Before", 2}, {"After", 1}, {"Change"}}, {}};
  for (const Change& space : spaces) {
    grid.lines.push_back({space.name,
                          {size_of(space.before), size_of(space.after),
                           ratio_cell(space.before.bytes, space.after.bytes)}});
  }
  return {grid};
}

std::string difference_list(const std::vector<Difference>& differences, std::size_t width) {
  constexpr std::size_t most = 12;
  const auto value = [](const std::optional<std::string>& text) {
    return text ? support::quote(*text) : "nothing";
  };
  std::string text = "The runs differ in:\n";
  for (std::size_t i = 0; i < std::min(most, differences.size()); ++i) {
    const auto& [name, before, after] = differences[i];
    text += wrap(support::shorten(name) + ": " + value(before) + " -> " + value(after), width);
  }
  return text + more_rows(differences.size() - std::min(most, differences.size()), width);
}

/// Says which different names were compared as one.
std::string matched_names(const Comparison& comparison, std::size_t width) {
  std::string text;
  for (const Change& kernel : comparison.kernels) {
    if (kernel.members.empty()) continue;
    text += wrap("Group " + support::quote(kernel.name) + " sums " +
                     support::quote_some(kernel.members) + ".",
                 width);
  }
  constexpr std::size_t most_pairs = 10;
  std::size_t pairs = 0;
  for (const auto& [kind, labels] : comparison.matching.pairs) {
    for (const auto& [before, after] : labels.after_of) {
      if (++pairs > most_pairs) continue;
      support::NameShortener shortener({before, after});
      text += wrap("Paired " + std::string(info_of(kind).name) + " '" +
                       shortener.shorten_for_message(before) + "' with '" +
                       shortener.shorten_for_message(after) + "'.",
                   width);
    }
  }
  return text + more_rows(pairs - std::min(pairs, most_pairs), width);
}

std::string heading(const Comparison& comparison) {
  std::string text = support::count_of(comparison.runs_before, "run", "runs") + " before and " +
                     std::to_string(comparison.runs_after) + " after";
  if (comparison.ranks == 1) return text;
  return text + ", of " + std::to_string(comparison.ranks) +
         " ranks. Wall time and peak memory are the largest of any rank, the parts of the wall "
         "time are means, and the rest are sums.";
}

std::string conclusion(const Decision& decision, const Gate& gate, std::size_t width) {
  std::string text;
  for (const std::string& warning : decision.warnings) text += wrap("Warning: " + warning, width);
  for (const std::string& failure : decision.failures) text += wrap("FAIL: " + failure, width);
  if (decision.failures.empty() && gate.fail_above) {
    text += wrap("PASS: no slowdown above " + support::format_number(100 * *gate.fail_above) +
                     "% was shown.",
                 width);
  }
  return text;
}

std::vector<Block> blocks_of(const Comparison& comparison, const Gate& gate, bool is_brief) {
  const WholeRunChanges none;
  const WholeRunChanges& whole = comparison.whole ? *comparison.whole : none;
  std::vector<Block> blocks{wall_table(comparison, gate)};
  if (!whole.regions.empty()) blocks.push_back(region_table(whole.regions, comparison.ranks > 1));
  if (!whole.functions.empty()) blocks.push_back(function_table(whole.functions));
  if (!comparison.kernels.empty()) blocks.push_back(kernel_table(comparison, gate, is_brief));
  if (whole.mpi && !whole.mpi->calls.empty())
    blocks.push_back(call_table("MPI call", whole.mpi->calls, "All calls", whole.mpi->total));
  if (!whole.copies.empty()) blocks.push_back(copy_table(whole));
  if (!whole.fences.empty())
    blocks.push_back(call_table("Fence", whole.fences, "All fences", whole.fence_total));
  if (!whole.memory.empty()) blocks.push_back(memory_table(whole.memory));
  return blocks;
}

/// All that follows the tables.
std::string remarks_on(const Comparison& comparison, const Gate& gate, std::size_t width) {
  std::string remarks = matched_names(comparison, width);
  for (const std::string& note : comparison.notes) remarks += wrap(note, width);
  if (comparison.wall.verdict == Verdict::slower && !gate.fails(comparison.wall)) {
    remarks += wrap("The whole run is slower." + explain_wall_time(comparison), width);
  }
  remarks += conclusion(decide(comparison, gate), gate, width);
  if (comparison.conditions.differences.empty()) return remarks;
  return difference_list(comparison.conditions.differences, width) + (remarks.empty() ? "" : "\n") +
         remarks;
}

}  // namespace

std::string as_table(const Comparison& comparison, const Gate& gate, std::size_t width) {
  std::string text = wrap(heading(comparison), width);
  for (const Block& block : blocks_of(comparison, gate, false))
    text += render(block.table, width) + more_rows(block.hidden_rows, width);
  const std::string remarks = remarks_on(comparison, gate, width);
  return remarks.empty() ? text : text + "\n" + remarks;
}

std::string as_markdown(const Comparison& comparison, const Gate& gate) {
  constexpr std::size_t width = 100;
  const Change& wall = comparison.wall;
  const char* result = !decide(comparison, gate).failures.empty() ? "FAIL. "
                       : gate.fail_above                          ? "PASS. "
                                                                  : "";
  std::string text = std::string("### ") + result + "Wall time " + time_cell(wall.before) + " to " +
                     time_cell(wall.after) + ": " + name_of(wall.verdict) + "\n\n" +
                     heading(comparison) + "\n";
  if (const std::string remarks = remarks_on(comparison, gate, width); !remarks.empty())
    text += "\n" + markdown::block(remarks);
  for (const Block& block : blocks_of(comparison, gate, true)) {
    text += "\n" + markdown::table(block.table);
    if (block.hidden_rows > 0) text += "\n" + more_rows(block.hidden_rows, width);
  }
  return text;
}

}  // namespace kokkos_overlays::cli
