#include "cli/diff/formats.hpp"

#include <cmath>

#include "analysis/percent.hpp"
#include "cli/io/grid.hpp"
#include "cli/io/json.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

using namespace analysis;

const char* name_of(Verdict verdict) {
  switch (verdict) {
    case Verdict::slower:
      return "slower";
    case Verdict::faster:
      return "faster";
    case Verdict::within_error:
      return "within error";
    case Verdict::is_new:
      return "new";
    case Verdict::missing:
      return "missing";
    case Verdict::cannot_tell:
      break;
  }
  return "cannot tell";
}

std::string time_cell(const Average& average) {
  return average.seconds && average.launches > 0 ? support::format_duration(*average.seconds) : "-";
}

std::string bounds_cell(const std::optional<Interval>& bounds) {
  if (!bounds) return "-";
  return signed_percent(bounds->low) + " " +
         (std::isinf(bounds->high) ? "?" : signed_percent(bounds->high));
}

std::string launches_cell(const Change& change) {
  const auto text = [](double mean) {
    return support::format_fixed(mean, mean == std::floor(mean) ? 0 : 1);
  };
  const std::string before = text(change.before.launches);
  const std::string after = text(change.after.launches);
  return before == after ? before : before + " -> " + after;
}

std::string per_launch_cell(const Change& change) {
  const std::optional<double> before = change.before.seconds_per_launch();
  const std::optional<double> after = change.after.seconds_per_launch();
  return before > 0.0 && after ? signed_percent(*after / *before - 1) : "-";
}

Grid::Line line_of(const Change& change, const Gate& gate) {
  return {change.name,
          {time_cell(change.before), time_cell(change.after),
           change.change ? signed_percent(*change.change) : "-", bounds_cell(change.bounds),
           launches_cell(change), per_launch_cell(change),
           std::string(gate.fails(change) ? "FAIL: " : "") + name_of(change.verdict)}};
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

Json average_json(const Average& average) {
  return {{"launches", average.launches},
          {"seconds", or_null(average.seconds)},
          {"seconds_per_launch", or_null(average.seconds_per_launch())}};
}

Json change_json(const Change& change, const Gate& gate) {
  return {{"name", change.name},
          {"verdict", name_of(change.verdict)},
          {"gated", change.gated},
          {"failed", gate.fails(change)},
          {"change", or_null(change.change)},
          {"change_low", change.bounds ? Json(change.bounds->low) : Json()},
          {"change_high", change.bounds ? Json(change.bounds->high) : Json()},
          {"before", average_json(change.before)},
          {"after", average_json(change.after)}};
}

}  // namespace

std::string as_table(const Comparison& comparison, const Gate& gate, std::size_t width) {
  Grid grid("Kernel", {{"Before", 2},
                       {"After", 1},
                       {"Change", 6},
                       {"Bounds", 5},
                       {"Launches", 4},
                       {"Per launch", 3},
                       {"Verdict"}});
  for (const Change& kernel : comparison.kernels) grid.add(line_of(kernel, gate));
  grid.add(line_of(comparison.total, gate));

  std::string remarks;
  for (const std::string& note : comparison.notes) remarks += wrap(note, width);
  remarks += conclusion(decide(comparison, gate), gate, width);
  return wrap("Kernel time in " + support::count_of(comparison.runs_before, "run", "runs") +
                  " before and " + std::to_string(comparison.runs_after) + " after",
              width) +
         "\n" + grid.render(width) + (remarks.empty() ? "" : "\n") + remarks;
}

std::string as_json(const Comparison& comparison, const Gate& gate) {
  const Decision decision = decide(comparison, gate);
  Json kernels = Json::array();
  for (const Change& kernel : comparison.kernels) kernels.push_back(change_json(kernel, gate));
  return dump({{"format", "kokkos-overlay-diff"},
               {"version", 1},
               {"passed", decision.failures.empty()},
               {"fail_above", or_null(gate.fail_above)},
               {"runs_before", comparison.runs_before},
               {"runs_after", comparison.runs_after},
               {"noise_known", comparison.noise_known},
               {"failures", decision.failures},
               {"warnings", decision.warnings},
               {"notes", comparison.notes},
               {"total", change_json(comparison.total, gate)},
               {"kernels", std::move(kernels)}},
              1);
}

}  // namespace kokkos_overlays::cli
