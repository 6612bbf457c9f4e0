#include "analysis/diff/conditions.hpp"

#include <map>
#include <set>

#include "analysis/processes.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::analysis {
namespace {

using Facts = std::map<std::string, std::string>;

/// Which cores and nodes a job gets changes from run to run, so only their numbers are compared.
Facts placement_of(const profile::Profile& run) {
  Facts facts;
  if (const auto resources = describe_resources(run)) facts["placement"] = *resources;
  if (!run.process) return facts;
  facts["launcher"] = run.process->launcher.value_or("none");
  facts["CPU limit"] =
      run.process->cpu_limit ? support::format_number(*run.process->cpu_limit) + " cores" : "none";
  std::set<std::pair<std::string, std::string>> gpus;
  for (const profile::RankProcess& rank : processes_of(run)) {
    if (rank.devices && !rank.visible_devices && run.merged_ranks) return facts;
    for (const std::string& gpu : rank.devices.value_or(std::vector<std::string>()))
      gpus.emplace(rank.host, gpu);
  }
  facts["GPUs"] = std::to_string(gpus.size());
  return facts;
}

Facts metadata_of(const profile::Profile& run) { return run.metadata; }

/// `needs_both` leaves out what one side does not tell.
void add_differences(const Sides& sides, Facts (*facts_of)(const profile::Profile&),
                     bool needs_both, std::vector<Difference>& differences) {
  std::set<std::string> names;
  const auto collect = [&](const Side& side) {
    std::vector<Facts> all;
    for (const ComparedRun& run : side) {
      for (const auto& fact : all.emplace_back(facts_of(run.merged))) names.insert(fact.first);
    }
    return all;
  };
  const std::vector<Facts> before = collect(sides.before);
  const std::vector<Facts> after = collect(sides.after);
  for (const std::string& name : names) {
    const auto values_in = [&](const std::vector<Facts>& side) {
      std::set<std::optional<std::string>> values;
      for (const Facts& facts : side)
        values.insert(facts.count(name) > 0 ? std::optional(facts.at(name)) : std::nullopt);
      return values;
    };
    const auto old_values = values_in(before);
    const auto new_values = values_in(after);
    if (old_values.size() > 1 || new_values.size() > 1 || old_values == new_values) continue;
    Difference difference{name, *old_values.begin(), *new_values.begin()};
    if (!needs_both || (difference.before && difference.after))
      differences.push_back(std::move(difference));
  }
}

std::optional<double> mean_loss(const Side& side) {
  double sum = 0;
  for (const ComparedRun& run : side) {
    if (!run.merged.process || !run.merged.process->run_queue_seconds) return std::nullopt;
    sum += longest_serious_loss(run.merged);
  }
  return sum / static_cast<double>(side.size());
}

}  // namespace

Conditions compare_conditions(const Sides& sides) {
  Conditions conditions;
  add_differences(sides, placement_of, true, conditions.differences);
  // A profile of release 0.1 has no metadata.
  add_differences(sides, metadata_of, !kernel_only_runs(sides).empty(), conditions.differences);
  const std::optional<double> before = mean_loss(sides.before);
  const std::optional<double> after = mean_loss(sides.after);
  if (before && after) {
    conditions.lost_before = *before;
    conditions.lost_after = *after;
  }
  return conditions;
}

}  // namespace kokkos_overlays::analysis
