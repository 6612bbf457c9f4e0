#include "sampler/coverage.hpp"

#include <string>
#include <unordered_set>
#include <vector>

#include "support/text.hpp"

namespace kokkos_overlays::sampler {
namespace {

using Entry = Snapshot::Entry;

/// Reports the kernels that have a row for which `applies` holds. Returns whether there are any.
bool report_kernels(const Snapshot& snapshot, CheckLevel level, bool (*applies)(const Entry&),
                    const char* what, const char* why) {
  constexpr std::size_t most_shown = 10;
  std::vector<std::string> names;
  std::unordered_set<const Name*> seen;
  for (const Entry& entry : snapshot.entries()) {
    if (!applies(entry) || !seen.insert(entry.name).second) continue;
    names.push_back(names.size() < most_shown ? entry.name->readable() : "");  // Then only counted.
  }
  if (names.empty()) return false;
  report_finding(level, support::count_of(names.size(), "kernel", "kernels") + what +
                            support::quote_some(names, most_shown) + ". " + why);
  return true;
}

const char* remedy(Mode mode, bool stalled) {
  if (stalled || mode == Mode::per_kernel) {
    return "A device launch cannot be picked while a host kernel is open.";
  }
  return mode == Mode::budget ? "Raise KOKKOS_TOOLS_SAMPLER_BUDGET, or time every kernel with "
                                "KOKKOS_TOOLS_SAMPLER_MODE=per-kernel."
                              : "KOKKOS_TOOLS_SAMPLER_MODE=per-kernel times every kernel.";
}

}  // namespace

void check_coverage(const Snapshot& snapshot, const Plan& plan, bool stalled, CheckLevel level) {
  if (level == CheckLevel::off) return;
  constexpr const char* why_unused =
      "A sample is not used when another thread launches during it, or it cannot be fenced.";
  const bool unpicked = report_kernels(
      snapshot, level, [](const Entry& entry) { return entry.samples + entry.unused_samples == 0; },
      " ran, in some region, without ever being picked, so that time is unknown: ",
      remedy(plan.mode, stalled));
  const bool unusable = report_kernels(
      snapshot, level, [](const Entry& entry) { return entry.samples == 0 && entry.is_biased(); },
      " had no usable sample: ", why_unused);
  if (unpicked || unusable) fail_check(level);
  report_kernels(
      snapshot, CheckLevel::warn,
      [](const Entry& entry) { return entry.samples > 0 && entry.is_biased(); },
      " lost over 5% of the samples, so the time may be far too low, and has no interval: ",
      why_unused);
}

}  // namespace kokkos_overlays::sampler
