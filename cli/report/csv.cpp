// CSV of any table. The columns are those of the schema, and a few that are derived from them.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "analysis/processes.hpp"
#include "analysis/ranks.hpp"
#include "cli/report/formats.hpp"
#include "profile/history.hpp"
#include "profile/json_text.hpp"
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

/// A spreadsheet runs a cell that starts like a formula, quoted or not, unless `'` comes first.
std::string cell(const std::string& raw) {
  const std::string text = support::printable(raw);
  const bool like_formula = support::trim(text).find_first_of("=+-@") == 0;
  std::string quoted = like_formula ? "\"'" : "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

std::string cell(const profile::Path& path) { return cell(support::join(path, "/")); }
std::string cell(double value) { return fmt::format("{:.12g}", value); }
std::string cell(std::uint64_t value) { return std::to_string(value); }
std::string cell(bool value) { return value ? "true" : "false"; }

std::string cell(const profile::Source& source) {
  return cell(source.file + ":" + std::to_string(source.line));
}

/// A list of objects stays JSON.
template <class Object>
std::string cell(const std::vector<Object>& objects) {
  std::string json;
  profile::append_json(json, objects);
  return cell(json);
}

template <class T>
std::string cell(const std::optional<T>& value) {
  return value ? cell(*value) : "";
}

/// The title and the cell of each column.
using Line = std::vector<std::pair<std::string_view, std::string>>;

std::string titles_of(const Line& line) {
  std::vector<std::string> titles;
  for (const auto& column : line) titles.emplace_back(column.first);
  return support::join(titles, ",") + "\n";
}

std::string cells_of(Line line) {
  std::vector<std::string> cells;
  for (auto& column : line) cells.push_back(std::move(column.second));
  return support::join(cells, ",") + "\n";
}

std::optional<double> fraction(const std::optional<double>& part, double whole) {
  return part && whole > 0 ? std::optional(*part / whole) : std::nullopt;
}

/// Only a run with MPI has these, and they follow the columns that release 0.2 has.
bool is_about_mpi(std::string_view key) {
  return key == "mpi_seconds" || key == "efficiency" || key == "peer" || key == "tag" ||
         key == "collective";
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
  if (run.merged.mpi_seconds) line.insert(line.end(), about_mpi.begin(), about_mpi.end());
  if (!run.merged.modules.empty()) line.insert(line.end(), source.begin(), source.end());
  return line;
}

template <class RowType>
std::string rows_as_csv(const std::vector<RowType>& rows, const Run& run) {
  std::string text = titles_of(line_of(RowType{}, run));
  for (const RowType& row : rows) text += cells_of(line_of(row, run));
  return text;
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
  if (!run.is_whole()) line.resize(first_kernel_columns.size());
  return line;
}

std::string breakdown_as_csv(const Run& run) {
  const std::optional<double>& mpi = run.merged.mpi_seconds;
  std::string text = mpi ? "part,seconds,wall_share,mpi_seconds\n" : "part,seconds,wall_share\n";
  for (const auto& part :
       profile::longest_parts_of({}, *analysis::summed_breakdown(run.merged), false)) {
    text += fmt::format("{},{},{}", cell(std::string(part.key)), cell(part.seconds),
                        cell(fraction(part.seconds, run.wall_seconds)));
    if (mpi) text += "," + (part.key == profile::host_part.key ? cell(mpi) : "");
    text += '\n';
  }
  return text;
}

/// A window has a line for itself, and one for each part of its breakdown, kernel and region.
std::string history_as_csv(const Run& run) {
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
  std::string text = titles_of(line_in({}, "", {}));
  for (const profile::Window& window : run.merged.history) {
    profile::WindowKernel row;
    row.calls = window.launches;
    row.seconds = profile::seconds_of(window);
    text += cells_of(line_in(window, "window", row));
    profile::Breakdown::columns([&](const char* key, auto member, profile::Need, auto) {
      row.name = key;
      row.seconds = window.breakdown.*member;
      text += cells_of(line_in(window, "part", row));
    });
    for (const profile::WindowKernel& kernel : window.kernels) {
      text += cells_of(line_in(window, "kernel", kernel));
    }
    for (const profile::WindowRegion& region : window.regions) {
      row = {region, support::join(region.path, "/"), ""};
      text += cells_of(line_in(window, "region", row, region.own_seconds));
    }
  }
  return text;
}

std::string metadata_as_csv(const Run& run) {
  std::string text = "key,value\n";
  for (const auto& [key, value] : run.merged.metadata) text += cell(key) + "," + cell(value) + "\n";
  return text;
}

}  // namespace

std::string kernels_as_csv(const Run& run, Grouping by) {
  std::string text = titles_of(kernel_line({}, {}, run));
  const auto add = [&](const Node& node, const profile::Path& regions) {
    if (node.is_kernel()) text += cells_of(kernel_line(node, regions, run));
  };
  if (by == Grouping::region) {
    for_each_node(run, add);
  } else {
    for (const Node& kernel : run.kernels) add(kernel, {});
  }
  return text;
}

std::string table_as_csv(const Run& run, const std::string& table) {
  if (table == "breakdown") return breakdown_as_csv(run);
  if (table == "metadata") return metadata_as_csv(run);
  std::string text;
  profile::for_each_table([&](const char* key, auto member, profile::Need) {
    if (key != table) return;
    using RowType = typename std::decay_t<decltype(run.merged.*member)>::value_type;
    if constexpr (std::is_same_v<RowType, profile::Window>) {
      text = history_as_csv(run);
    } else if constexpr (std::is_same_v<RowType, profile::RankProcess>) {
      text = rows_as_csv(analysis::processes_of(run.merged), run);
    } else {
      text = rows_as_csv(run.merged.*member, run);
    }
  });
  return text;
}

}  // namespace kokkos_overlays::cli
