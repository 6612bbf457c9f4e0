#include "analysis/diff/matching.hpp"

#include <set>
#include <utility>

#include "analysis/merge.hpp"
#include "support/names.hpp"

namespace kokkos_overlays::analysis {
namespace {

using Names = std::map<SpanKind, std::set<std::string>>;

Names names_of(const Side& side) {
  Names names;
  for (const ComparedRun& run : side) {
    for (const auto& row : run.merged.kernels) {
      if (row.launches > 0) names[SpanKind::kernel].insert(row.name);
    }
    for (const auto& row : run.merged.regions) {
      names[SpanKind::region].insert(row.path.begin(), row.path.end());
    }
    for (const auto& row : run.merged.fences) names[SpanKind::fence].insert(row.name);
    for (const auto& row : run.merged.copies) names[SpanKind::copy].insert(row.label);
  }
  return names;
}

/// Returns the patterns that replaced some name.
std::vector<std::string> fold_alike(Sides& sides) {
  FoldedNames folded;
  for (const Side* side : {&sides.before, &sides.after}) {
    for (const ComparedRun& run : *side) folded.collect(run.merged);
  }
  if (folded.size() == 0) return {};

  std::set<std::string> used;
  std::string pattern;
  for (Side* side : {&sides.before, &sides.after}) {
    const Names unfolded = names_of(*side);
    for (ComparedRun& run : *side) run.merged = fold(std::move(run.merged), folded);
    Names left = names_of(*side);
    for (const auto& [kind, names] : unfolded) {
      for (const std::string& name : names) {
        if (left[kind].count(name) == 0 && support::fold_digits(name, pattern))
          used.insert(pattern);
      }
    }
  }
  return {used.begin(), used.end()};
}

}  // namespace

const std::string& Matching::name_for(SpanKind kind, const std::string& name) const {
  if (kind == SpanKind::kernel) {
    const auto group = groups.group_of.find(name);
    if (group != groups.group_of.end()) return group->second;
  }
  const std::map<std::string, std::string>& after_of = pairs.at(kind).after_of;
  const auto partner = after_of.find(name);
  return partner != after_of.end() ? partner->second : name;
}

Matching match_names(Sides& sides, const std::vector<Group>& groups) {
  Matching matching;
  matching.folded = fold_alike(sides);
  Names before = names_of(sides.before);
  Names after = names_of(sides.after);

  std::set<std::string> kernels = before[SpanKind::kernel];
  kernels.insert(after[SpanKind::kernel].begin(), after[SpanKind::kernel].end());
  matching.groups = group_kernels(groups, kernels);
  for (const auto& [kernel, group] : matching.groups.group_of) {
    before[SpanKind::kernel].erase(kernel);
    after[SpanKind::kernel].erase(kernel);
  }

  for (const SpanKind kind :
       {SpanKind::kernel, SpanKind::region, SpanKind::fence, SpanKind::copy}) {
    matching.pairs[kind] = pair_labels(before[kind], after[kind]);
  }
  return matching;
}

}  // namespace kokkos_overlays::analysis
