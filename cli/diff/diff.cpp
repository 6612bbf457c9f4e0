#include "cli/diff/diff.hpp"

#include <stdexcept>

#include "cli/diff/formats.hpp"
#include "cli/io/console.hpp"
#include "cli/io/load.hpp"
#include "cli/io/output.hpp"

namespace kokkos_overlays::cli {
namespace {

analysis::Sides sides_of(const DiffOptions& options) {
  if (options.pair.size() == 2 && options.before.empty() && options.after.empty()) {
    return {load_each({options.pair[0]}), load_each({options.pair[1]})};
  }
  if (options.pair.empty() && !options.before.empty() && !options.after.empty()) {
    return {load_each(options.before), load_each(options.after)};
  }
  throw std::runtime_error(
      "diff needs either two runs, BEFORE AFTER, or --before RUN... --after RUN...");
}

}  // namespace

int diff(const DiffOptions& options) {
  const analysis::Comparison comparison = analysis::compare(sides_of(options), options.groups);
  const Output output;
  output.deliver(options.format == "json" ? as_json(comparison, options.gate)
                 : options.format == "markdown"
                     ? as_markdown(comparison, options.gate)
                     : as_table(comparison, options.gate, output.width()));
  return decide(comparison, options.gate).failures.empty() ? 0 : 1;
}

}  // namespace kokkos_overlays::cli
