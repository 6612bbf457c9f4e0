#include "analysis/folding.hpp"

#include "support/names.hpp"

namespace kokkos_overlays::analysis {
namespace {

/// Calls `visit(kind, name, folded)` for each name that a sampler may fold. `folded` points to the
/// flag of the row that the name names, and is null for any other mention.
template <class ProfileType, class Visit>
void for_each_name(ProfileType& profile, Visit visit) {
  constexpr bool* mention = nullptr;
  const auto visit_path = [&](auto& path) {
    for (auto& name : path) visit(SpanKind::region, name, mention);
  };
  const auto visit_rows = [&](auto& rows, SpanKind kind, auto name) {
    for (auto& row : rows) {
      visit(kind, row.*name, &row.folded);
      visit_path(row.regions);
    }
  };
  visit_rows(profile.kernels, SpanKind::kernel, &profile::Row::name);
  visit_rows(profile.fences, SpanKind::fence, &profile::Fence::name);
  visit_rows(profile.copies, SpanKind::copy, &profile::Copy::label);
  for (auto& row : profile.regions) {
    for (auto& name : row.path) {
      visit(SpanKind::region, name, &name == &row.path.back() ? &row.folded : mention);
    }
  }
  for (auto& row : profile.allocations) visit(SpanKind::copy, row.label, &row.folded);
  for (auto& row : profile.mpi) visit_path(row.regions);
  for (auto& row : profile.mpi_places) {
    for (auto* name : {&row.after, &row.before}) visit(SpanKind::kernel, *name, mention);
  }
  for (auto& row : profile.functions) {
    visit_path(row.regions);
    if (row.kernel) visit(SpanKind::kernel, *row.kernel, mention);
  }
  for (auto& row : profile.work_spreads) visit_path(row.path);
  for (auto& row : profile.sample_waits) visit_path(row.regions);
  for (auto& row : profile.successors) {
    visit(SpanKind::kernel, row.name, mention);
    visit(SpanKind::kernel, row.next_name, mention);
    if (const auto between = profile::kind_named(row.between))
      visit(*between, row.between_name, mention);
    for (auto* path : {&row.regions, &row.next_regions, &row.between_regions}) visit_path(*path);
  }
  for (auto& row : profile.kernel_spreads) visit(SpanKind::kernel, row.name, mention);
  for (auto& row : profile.path_spreads) visit_path(row.path);
}

}  // namespace

void FoldedNames::collect(const profile::Profile& profile) {
  for_each_name(profile, [&](SpanKind kind, const std::string& name, const bool* folded) {
    // A profile without a breakdown has no flags, so its patterns are known only by their form.
    const bool flagged = !profile.breakdown || (folded != nullptr && *folded);
    if (flagged && name.find('#') != std::string::npos &&
        name.find_first_of("0123456789") == std::string::npos) {
      patterns_.emplace(kind, name);
    }
  });
}

void FoldedNames::rename(profile::Profile& profile) const {
  if (patterns_.empty()) return;
  std::pair<SpanKind, std::string> family;
  for_each_name(profile, [&](SpanKind kind, std::string& name, bool* folded) {
    family.first = kind;
    if (!support::fold_digits(name, family.second) || patterns_.count(family) == 0) return;
    name = family.second;
    if (folded != nullptr) *folded = true;
  });
  // A window that does not list everything may have left out other members of the family.
  const auto fold = [&](SpanKind kind, std::string& name, bool lists_all, bool& partial) {
    family.first = kind;
    if (!support::fold_digits(name, family.second) || patterns_.count(family) == 0) return;
    name = family.second;
    partial = partial || !lists_all;
  };
  for (profile::Window& window : profile.history) {
    for (auto& row : window.kernels)
      fold(SpanKind::kernel, row.name, window.all_kernels, row.partial);
    for (auto& row : window.regions) {
      for (auto& name : row.path) fold(SpanKind::region, name, window.all_regions, row.partial);
    }
  }
}

}  // namespace kokkos_overlays::analysis
