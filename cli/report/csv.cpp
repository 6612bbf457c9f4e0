#include <fmt/format.h>

#include "cli/report/figures.hpp"
#include "cli/report/formats.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

constexpr const char* titles =
    "name,kind,backend,regions,launches,samples,seconds,seconds_low,seconds_high,share,"
    "seconds_per_launch,partial,latency_bound,rank_min_seconds,rank_max_seconds,slowest_rank,"
    "imbalance\n";

/// A spreadsheet runs a cell that starts like a formula, quoted or not, unless `'` comes first.
std::string text_cell(std::string_view raw) {
  const std::string text = support::printable(raw);
  const bool like_formula = support::trim(text).find_first_of("=+-@") == 0;
  std::string cell = like_formula ? "\"'" : "\"";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

std::string number_cell(const std::optional<double>& value) {
  return value ? fmt::format("{:.12g}", *value) : "";
}

std::string flag_cell(bool value) { return value ? "true" : "false"; }

std::string line_of(const Node& kernel, const std::vector<std::string>& regions, const Run& run) {
  profile::Row row;
  kernel.tally.store(row);
  std::vector<std::string> cells{text_cell(kernel.name),
                                 text_cell(kernel.kind),
                                 text_cell(kernel.backend),
                                 text_cell(support::join(regions, "/")),
                                 std::to_string(row.launches),
                                 std::to_string(row.samples),
                                 number_cell(row.seconds),
                                 number_cell(row.seconds_low),
                                 number_cell(row.seconds_high),
                                 number_cell(run.share(kernel.tally.seconds())),
                                 number_cell(kernel.tally.seconds_per_launch()),
                                 flag_cell(row.partial),
                                 flag_cell(row.latency_bound)};
  if (const std::optional<analysis::Spread>& spread = kernel.spread) {
    cells.insert(cells.end(),
                 {number_cell(spread->min), number_cell(spread->max),
                  std::to_string(spread->slowest_rank), number_cell(spread->imbalance())});
  } else {
    cells.insert(cells.end(), {"", "", "", ""});
  }
  return support::join(cells, ",") + "\n";
}

}  // namespace

std::string as_csv(const Run& run, Grouping by) {
  std::string text = titles;
  const analysis::NodeVisitor add = [&](const Node& kernel,
                                        const std::vector<std::string>& regions) {
    text += line_of(kernel, regions, run);
  };
  if (by == Grouping::region) {
    for_each_kernel_row(run, add);
  } else {
    for (const Node& kernel : run.kernels) add(kernel, {});
  }
  return text;
}

}  // namespace kokkos_overlays::cli
