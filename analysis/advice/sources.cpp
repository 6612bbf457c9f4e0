#include "analysis/advice/sources.hpp"

#include <algorithm>

#include "analysis/advice/context.hpp"
#include "analysis/mpi.hpp"

namespace kokkos_overlays::analysis::advice {
namespace {

using Found = std::optional<profile::Source>;

/// The longest rows come first.
template <class RowType, class Matches>
Found first_source(const std::vector<RowType>& rows, Matches matches) {
  const auto row = std::find_if(rows.begin(), rows.end(), matches);
  return row != rows.end() ? row->source : std::nullopt;
}

Found in_host_code(const Path& path, const profile::Profile& tables) {
  return first_source(tables.functions, [&](const profile::Function& row) {
    return !row.kernel && row.regions == path;
  });
}

Found source_of_subject(const std::string& name, const Path& regions, Names names,
                        const profile::Profile& tables) {
  const auto is_named = [&](const auto& row) {
    return row.name == name && is_within(row.regions, regions);
  };
  Path path = regions;
  path.push_back(name);
  Found found;
  if (names == Names::label)
    return first_source(tables.allocations, [&](const auto& row) { return row.label == name; });
  if (names == Names::copy) {
    return first_source(tables.copies, [&](const profile::Copy& row) {
      return row.label == name && is_within(row.regions, regions);
    });
  }
  if (names == Names::mpi) {
    const auto call = std::find_if(tables.mpi.begin(), tables.mpi.end(), is_named);
    return call != tables.mpi.end() ? source_of(*call, tables) : std::nullopt;
  }
  if (names == Names::fence) found = first_source(tables.fences, is_named);
  if (names == Names::host_code) found = in_host_code(path, tables);
  if (!found && (names == Names::region || names == Names::host_code))
    found = first_source(tables.regions, [&](const auto& row) { return row.path == path; });
  return found ? found : first_source(tables.kernels, is_named);
}

}  // namespace

std::vector<profile::Source> sources_of(const Advice& advice, Names names,
                                        const profile::Profile& tables) {
  std::vector<profile::Source> sources;
  const auto add = [&](const Found& source) {
    if (source && std::count(sources.begin(), sources.end(), *source) == 0)
      sources.push_back(*source);
  };
  if (names == Names::no_code) return sources;
  if (advice.subjects.empty() && names == Names::host_code) add(in_host_code({}, tables));
  for (const std::string& name : advice.subjects)
    add(source_of_subject(name, advice.regions, names, tables));
  return sources;
}

}  // namespace kokkos_overlays::analysis::advice
