#include "sampler/output/coverage.hpp"

#include <string>
#include <vector>

#include "profile/timelines.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::sampler {
namespace {

/// The kernels of which one row has some fault.
class Finding {
 public:
  /// The rows of one kernel must be consecutive.
  void add(const std::string& name) {
    if (!names_.empty() && name == last_) return;
    last_ = name;
    names_.push_back(names_.size() < most_shown ? name : "");  // The rest are only counted.
  }

  /// Returns whether there are any.
  bool report(CheckLevel level, const char* what, const char* why) const {
    if (names_.empty()) return false;
    report_finding(level, support::count_of(names_.size(), "kernel", "kernels") + what +
                              support::quote_some(names_, most_shown) + ". " + why);
    return true;
  }

 private:
  static constexpr std::size_t most_shown = 10;
  std::vector<std::string> names_;
  std::string last_;
};

const char* remedy(Mode mode, bool stalled) {
  if (stalled || mode == Mode::per_kernel) {
    return "A device launch cannot be picked while a host kernel is open.";
  }
  return mode == Mode::budget ? "Raise KOKKOS_TOOLS_SAMPLER_BUDGET, or time every kernel with "
                                "KOKKOS_TOOLS_SAMPLER_MODE=per-kernel."
                              : "KOKKOS_TOOLS_SAMPLER_MODE=per-kernel times every kernel.";
}

}  // namespace

void check_coverage(const Snapshot& snapshot, Mode mode, bool stalled, CheckLevel level) {
  if (level == CheckLevel::off) return;
  Finding unpicked;
  Finding unpicked_on_host;
  Finding unusable;
  Finding biased;
  snapshot.for_each<profile::Row>([&](const profile::Row& row) {
    if (!profile::is_device(row.backend)) {
      // Mode `budget` has no need to pick a host kernel.
      if (row.picks == 0U && mode != Mode::budget) unpicked_on_host.add(row.name);
    } else if (row.picks == 0U) {
      unpicked.add(row.name);
    } else if (lost_many_samples(row)) {
      (row.samples == 0 ? unusable : biased).add(row.name);
    }
  });
  constexpr const char* why_unused =
      "A sample is not used when another thread launches during it, it cannot be fenced, or CUPTI "
      "lost its record.";
  const bool any_unpicked = unpicked.report(
      level, " ran, in some region, without ever being picked, so that time is unknown: ",
      remedy(mode, stalled));
  const bool any_unusable = unusable.report(level, " had no usable sample: ", why_unused);
  const bool any_on_host = unpicked_on_host.report(
      level, " ran, in some region, without ever being picked: ",
      "The sampler has their times, but a tool behind it does not see them there. "
      "KOKKOS_TOOLS_SAMPLER_MODE=per-kernel picks every kernel.");
  if (any_unpicked || any_on_host || any_unusable) fail_check(level);
  biased.report(
      CheckLevel::warn,
      " lost over 5% of the samples, so the time may be far too low, and has no interval: ",
      why_unused);
}

}  // namespace kokkos_overlays::sampler
