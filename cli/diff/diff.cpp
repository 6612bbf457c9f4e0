#include "cli/diff/diff.hpp"

#include <filesystem>
#include <set>
#include <stdexcept>

#include "cli/diff/formats.hpp"
#include "cli/io/console.hpp"
#include "cli/io/load.hpp"
#include "cli/io/output.hpp"

namespace kokkos_overlays::cli {
namespace {

/// Each name is one run.
analysis::Side load_side(const std::vector<std::string>& names) {
  analysis::Side side;
  std::set<std::filesystem::path> seen;
  for (const std::string& name : names) {
    const std::vector<std::string> files = profile_files(name);
    std::error_code is_pipe;
    const std::filesystem::path first = std::filesystem::canonical(files.front(), is_pipe);
    if (!is_pipe && !seen.insert(first).second) {
      throw std::runtime_error("cannot compare " + quote_path(name) +
                               ": it is given twice on one side, which would hide the noise "
                               "between runs.");
    }
    side.push_back(analysis::to_compare(quote_path(name), load_merged(files)));
  }
  return side;
}

analysis::Sides sides_of(const DiffOptions& options) {
  if (options.pair.size() == 2 && options.before.empty() && options.after.empty()) {
    return {load_side({options.pair[0]}), load_side({options.pair[1]})};
  }
  if (options.pair.empty() && !options.before.empty() && !options.after.empty()) {
    return {load_side(options.before), load_side(options.after)};
  }
  throw std::runtime_error(
      "diff needs either two runs, BEFORE AFTER, or --before RUN... --after RUN...");
}

}  // namespace

int diff(const DiffOptions& options) {
  const analysis::Comparison comparison = analysis::compare(sides_of(options), options.groups);
  const Output output;
  output.deliver(options.format == "json" ? as_json(comparison, options.gate)
                                          : as_table(comparison, options.gate, output.width()));
  return decide(comparison, options.gate).failures.empty() ? 0 : 1;
}

}  // namespace kokkos_overlays::cli
