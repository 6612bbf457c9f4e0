#include "analysis/functions.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/mpi.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::analysis {
namespace {

/// The runtimes are usually stripped, so their barriers have no names.
bool is_openmp_runtime(const std::string& module) {
  return support::starts_with_any(support::file_name_of(module),
                                  {"libgomp", "libomp", "libiomp", "libnvomp", "libcraymp"});
}

}  // namespace

void sort_by_samples(std::vector<profile::Function>& rows) {
  std::stable_sort(rows.begin(), rows.end(),
                   [](const auto& a, const auto& b) { return a.samples > b.samples; });
}

/// The square root of a Poisson count has a standard deviation of about a half.
profile::Interval sampling_error(std::uint64_t samples) {
  constexpr double margin = 0.98;
  const double count = std::max(1.0, static_cast<double>(samples));
  return {std::pow(std::sqrt(count) - margin, 2) / count,
          std::pow(std::sqrt(count + 1) + margin, 2) / count};
}

std::map<profile::Path, HostCode> host_code_of(const profile::Profile& profile) {
  std::map<profile::Path, HostCode> regions;
  if (profile.cpu_rate.value_or(0) == 0) return regions;
  for (const auto& [path, seconds] : own_code_of(profile)) regions[path].seconds = seconds;
  for (const profile::Function& row : profile.functions) {
    if (row.kernel) continue;
    regions[row.regions].functions.push_back(&row);
    regions[row.regions].sampled_seconds += row.seconds;
  }
  const auto rate = static_cast<double>(*profile.cpu_rate);
  for (auto& [path, code] : regions) {
    const double rest = code.seconds - code.sampled_seconds;
    if (rest * rate > 2 * std::sqrt(code.seconds * rate)) code.unsampled_seconds = rest;
  }
  return regions;
}

std::vector<HotLine> hot_lines_of(const Functions& functions) {
  std::map<std::pair<std::string, std::uint64_t>, std::uint64_t> sums;
  for (const profile::Function* function : functions) {
    for (const profile::HotAddress& hot : function->addresses) {
      if (hot.source) sums[{hot.source->file, hot.source->line}] += hot.samples;
    }
  }
  std::vector<HotLine> lines;
  lines.reserve(sums.size());
  for (const auto& [place, samples] : sums) lines.push_back({{place.first, place.second}, samples});
  std::stable_sort(lines.begin(), lines.end(),
                   [](const HotLine& a, const HotLine& b) { return a.samples > b.samples; });
  return lines;
}

KernelCode code_of_kernel(const profile::Profile& profile, const std::string& name) {
  KernelCode code;
  Functions own;
  for (const profile::Function& row : profile.functions) {
    if (row.kernel != name) continue;
    code.samples += row.samples;
    if (is_openmp_runtime(row.module)) {
      code.openmp_samples += row.samples;
      continue;
    }
    own.push_back(&row);
    std::uint64_t rest = row.samples;
    for (const profile::HotAddress& hot : row.addresses)
      rest -= hot.source ? std::min(rest, hot.samples) : 0;
    if (rest > 0) code.without_lines[label_of(row)] += rest;
  }
  code.lines = hot_lines_of(own);
  return code;
}

}  // namespace kokkos_overlays::analysis
