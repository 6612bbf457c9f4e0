#include "sampler/coverage.hpp"

#include <string>
#include <unordered_set>
#include <vector>

#include "support/text.hpp"

namespace kokkos_overlays::sampler {
namespace {

constexpr std::size_t names_shown = 10;

/// The distinct names of the rows with no sample, the most often launched first. Those that are
/// only counted are left empty.
std::vector<std::string> untimed_names(const Snapshot& snapshot, bool picked) {
  std::vector<std::string> names;
  std::unordered_set<const Name*> seen;
  for (const Snapshot::Entry& entry : snapshot.entries()) {
    if (entry.samples == 0 && (entry.unused_samples > 0) == picked &&
        seen.insert(entry.name).second) {
      names.push_back(names.size() < names_shown ? entry.name->readable() : "");
    }
  }
  return names;
}

const char* remedy(Mode mode) {
  switch (mode) {
    case Mode::per_kernel:
      return "A device launch cannot be picked while a host kernel is open.";
    case Mode::budget:
      return "Raise KOKKOS_TOOLS_SAMPLER_BUDGET, or time every kernel with "
             "KOKKOS_TOOLS_SAMPLER_MODE=per-kernel.";
    default:
      return "KOKKOS_TOOLS_SAMPLER_MODE=per-kernel times every kernel.";
  }
}

}  // namespace

void check_coverage(const Snapshot& snapshot, const Plan& plan, detail::CheckLevel level) {
  if (level == detail::CheckLevel::off) return;
  const auto report = [&](bool picked, const std::string& what, const std::string& why) {
    const std::vector<std::string> names = untimed_names(snapshot, picked);
    if (names.empty()) return;
    detail::report(level, detail::count_of(names.size(), "kernel", "kernels") + what +
                              detail::quote_some(names, names_shown) + ". " + why);
    detail::fail_check(level);
  };
  report(false, " ran, in some region, without ever being picked, so that time is unknown: ",
         remedy(plan.mode));
  report(true, " had no usable sample: ",
         "A sample is not used when another thread launches during it, or it cannot be fenced.");
}

}  // namespace kokkos_overlays::sampler
