#include "analysis/diff/side.hpp"

#include <stdexcept>
#include <utility>

#include "analysis/ranks.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::analysis {
namespace {

[[noreturn]] void refuse(const std::string& name, const std::string& cause) {
  throw std::runtime_error("cannot compare " + name + ": " + cause + ".");
}

void check_alike(const ComparedRun& run, const ComparedRun& first) {
  const auto check = [&](const auto& describe) {
    if (describe(run) == describe(first)) return;
    refuse(run.name, "it " + describe(run) + ", but " + first.name + " " + describe(first));
  };
  check([](const ComparedRun& r) { return "has " + support::count_of(r.ranks, "rank", "ranks"); });
  check([](const ComparedRun& r) {
    return std::string(r.merged.fenced ? "was fenced" : "was not fenced");
  });
  check([](const ComparedRun& r) { return "has the timer " + support::quote(r.merged.timer); });
  check([](const ComparedRun& r) {
    return std::string(r.merged.filtered ? "was filtered" : "was not filtered");
  });
}

}  // namespace

ComparedRun to_compare(const std::string& name, profile::Profile merged) {
  if (!merged.complete) refuse(name, "the run is incomplete: it was killed or is still going");
  const std::string missing = describe_missing_ranks(merged);
  if (!missing.empty()) {
    refuse(name, "ranks are missing: " + missing +
                     ". Give a run of several ranks by the name that record -o had, as one folder, "
                     "or as one merged profile");
  }
  if (merged.timer == profile::mixed_timers) {
    refuse(name, "CUPTI timed some of its device kernels, and fences the others");
  }
  const std::size_t ranks = ranks_of(merged).size();
  return {name, std::move(merged), ranks};
}

void check_comparable(const Sides& sides) {
  for (const Side* side : {&sides.before, &sides.after}) {
    for (const ComparedRun& run : *side) check_alike(run, sides.before.front());
  }
}

std::vector<std::string> kernel_only_runs(const Sides& sides) {
  std::vector<std::string> names;
  for (const Side* side : {&sides.before, &sides.after}) {
    for (const ComparedRun& run : *side) {
      if (!run.merged.breakdown) names.push_back(run.name);
    }
  }
  return names;
}

}  // namespace kokkos_overlays::analysis
