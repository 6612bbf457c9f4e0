// CSV of any table. The columns are those of the schema, and a few that are derived from them.
#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "analysis/processes.hpp"
#include "analysis/ranks.hpp"
#include "cli/report/formats.hpp"
#include "profile/history.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

/// Scripts rely on the order of these columns, so other columns of the kernels come after them.
constexpr std::array<std::string_view, 17> first_kernel_columns{"name",
                                                                "kind",
                                                                "backend",
                                                                "regions",
                                                                "launches",
                                                                "samples",
                                                                "seconds",
                                                                "seconds_low",
                                                                "seconds_high",
                                                                "share",
                                                                "seconds_per_launch",
                                                                "partial",
                                                                "latency_bound",
                                                                "rank_min_seconds",
                                                                "rank_max_seconds",
                                                                "slowest_rank",
                                                                "imbalance"};

using csv::cell;
using csv::Line;
using csv::Sheet;

std::optional<double> fraction(const std::optional<double>& part, double whole) {
  return part && whole > 0 ? std::optional(*part / whole) : std::nullopt;
}

/// Only a run with MPI has these, and they follow the columns that release 0.2 has.
bool is_about_mpi(std::string_view key) {
  return key == "mpi_seconds" || support::ends_with(key, "efficiency") || key == "load_balance" ||
         key == "peer" || key == "tag" || key == "collective";
}

template <class Value>
void add_column(Line& line, const char* key, const Value& value) {
  line.emplace_back(key, cell(value));
}

void add_column(Line& line, const char* /*key*/, const std::optional<profile::Efficiency>& value) {
  line.emplace_back("parallel_efficiency", value ? cell(value->parallel) : "");
  line.emplace_back("load_balance", value ? cell(value->load_balance) : "");
  line.emplace_back("communication_efficiency", value ? cell(value->communication) : "");
}

template <class RowType>
Line line_of(const RowType& row, const Run& run) {
  Line line;
  Line about_mpi;
  Line source;
  RowType::columns([&](const char* key, auto member, profile::Need, auto) {
    const std::string_view name = key;
    if (name == "call_stack" || name == "addresses") return;
    add_column(name == "source" ? source : is_about_mpi(key) ? about_mpi : line, key, row.*member);
  });
  if constexpr (std::is_base_of_v<profile::Timed, RowType>) {
    const std::optional<analysis::Spread> spread = run.spread_of(row, profile::Tally(row));
    line.emplace_back("imbalance", spread ? cell(spread->imbalance()) : "");
    line.emplace_back("wall_share", cell(fraction(row.seconds, run.wall_seconds)));
  }
  line.insert(line.end(), about_mpi.begin(), about_mpi.end());
  line.insert(line.end(), source.begin(), source.end());
  return line;
}

template <class RowType>
Sheet rows_as_sheet(const std::vector<RowType>& rows, const Run& run) {
  Sheet sheet{line_of(RowType{}, run)};
  for (const RowType& row : rows) sheet.lines.push_back(line_of(row, run));
  return sheet;
}

Line kernel_line(const Node& kernel, const profile::Path& regions, const Run& run) {
  profile::Row row;
  kernel.tally.store(row);
  row.name = kernel.name;
  row.kind = kernel.kind;
  row.backend = kernel.backend;
  row.regions = regions;
  row.self_seconds = kernel.self_seconds;
  row.picks = kernel.picks;
  row.source = kernel.source;
  row.holds_kernels = kernel.holds_kernels;
  row.folded = kernel.folded;
  if (const auto& spread = kernel.spread) {
    static_cast<profile::RankSpread&>(row) = {spread->min, spread->max, spread->slowest_rank};
  }
  Line line = line_of(row, run);
  line.emplace_back("share", cell(fraction(row.seconds, run.kernel_total.tree_seconds)));
  line.emplace_back("seconds_per_launch", cell(kernel.tally.seconds_per_launch()));
  // Each release's columns follow those of the release before.
  const auto place = [](const auto& column) {
    return std::pair(
        std::find(first_kernel_columns.begin(), first_kernel_columns.end(), column.first),
        column.first == "picks" || column.first == "source");
  };
  std::stable_sort(line.begin(), line.end(),
                   [&](const auto& a, const auto& b) { return place(a) < place(b); });
  return line;
}

Sheet breakdown_as_sheet(const Run& run) {
  const auto line_for = [&](const profile::BreakdownPart& part) {
    return Line{
        {"part", cell(std::string(part.key))},
        {"seconds", cell(part.seconds)},
        {"wall_share", cell(fraction(part.seconds, run.wall_seconds))},
        {"mpi_seconds", part.key == profile::host_part.key ? cell(run.merged.mpi_seconds) : ""}};
  };
  Sheet sheet{line_for({})};
  if (!run.is_whole()) return sheet;
  for (const auto& part :
       profile::longest_parts_of({}, *analysis::summed_breakdown(run.merged), false))
    sheet.lines.push_back(line_for(part));
  return sheet;
}

/// A window has a line for itself, and one for each part of its breakdown, kernel and region.
Sheet history_as_sheet(const Run& run) {
  const auto line_in = [&](const profile::Window& window, const std::string& type,
                           const profile::WindowKernel& row, std::optional<double> own = {}) {
    Line line{{"start", cell(window.start)}, {"end", cell(window.end)}, {"type", cell(type)}};
    for (auto& [key, text] : line_of(row, run)) {
      const bool counts = key == "launches" || key == "samples";
      const bool is_unknown = (type == "part" && counts) || (type == "window" && key == "samples");
      line.emplace_back(key, is_unknown ? "" : std::move(text));
    }
    line.emplace_back("own_seconds", cell(own));
    const Line usage =
        line_of(type == "window" ? profile::WindowUsage(window) : profile::WindowUsage(), run);
    line.insert(line.end(), usage.begin(), usage.end());
    return line;
  };
  Sheet sheet{line_in({}, "", {})};
  for (const profile::Window& window : run.merged.history) {
    profile::WindowKernel row;
    row.calls = window.launches;
    row.seconds = profile::seconds_of(window);
    sheet.lines.push_back(line_in(window, "window", row));
    profile::Breakdown::columns([&](const char* key, auto member, profile::Need, auto) {
      row.name = key;
      row.seconds = window.breakdown.*member;
      sheet.lines.push_back(line_in(window, "part", row));
    });
    for (const profile::WindowKernel& kernel : window.kernels) {
      sheet.lines.push_back(line_in(window, "kernel", kernel));
    }
    for (const profile::WindowRegion& region : window.regions) {
      row = {region, support::join(region.path, "/"), ""};
      sheet.lines.push_back(line_in(window, "region", row, region.own_seconds));
    }
  }
  return sheet;
}

Sheet metadata_as_sheet(const Run& run) {
  Sheet sheet{{{"key", ""}, {"value", ""}}};
  for (const auto& [key, value] : run.merged.metadata)
    sheet.lines.push_back({{"key", cell(key)}, {"value", cell(value)}});
  return sheet;
}

Sheet kernels_as_sheet(const Run& run, Grouping by) {
  Sheet sheet{kernel_line({}, {}, run)};
  const auto add = [&](const Node& node, const profile::Path& regions) {
    if (node.is_kernel()) sheet.lines.push_back(kernel_line(node, regions, run));
  };
  if (by == Grouping::region) {
    for_each_node(run, add);
  } else {
    for (const Node& kernel : run.kernels) add(kernel, {});
  }
  return sheet;
}

}  // namespace

Sheet table_as_sheet(const Run& run, const std::string& table, Grouping by) {
  if (table == "kernels") return kernels_as_sheet(run, by);
  if (table == "breakdown") return breakdown_as_sheet(run);
  if (table == "metadata") return metadata_as_sheet(run);
  Sheet sheet;
  profile::for_each_table([&](const char* key, auto member, profile::Need) {
    if (key != table) return;
    using RowType = typename std::decay_t<decltype(run.merged.*member)>::value_type;
    if constexpr (std::is_same_v<RowType, profile::Window>) {
      sheet = history_as_sheet(run);
    } else if constexpr (std::is_same_v<RowType, profile::RankProcess>) {
      sheet = rows_as_sheet(analysis::processes_of(run.merged), run);
    } else {
      sheet = rows_as_sheet(run.merged.*member, run);
    }
  });
  return sheet;
}

std::string table_as_csv(const Run& run, const std::string& table, Grouping by) {
  Sheet sheet = table_as_sheet(run, table, by);
  const auto is_lacking = [&](const Line::value_type& column) {
    return (is_about_mpi(column.first) && !run.merged.mpi_seconds) ||
           (column.first == "source" && run.merged.modules.empty());
  };
  const auto trim = [&](Line& line) {
    line.erase(std::remove_if(line.begin(), line.end(), is_lacking), line.end());
    if (!run.is_whole()) line.resize(first_kernel_columns.size());
  };
  trim(sheet.titles);
  std::for_each(sheet.lines.begin(), sheet.lines.end(), trim);
  return sheet.text();
}

}  // namespace kokkos_overlays::cli
