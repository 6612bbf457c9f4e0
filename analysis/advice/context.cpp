#include "analysis/advice/context.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "analysis/advice/advice.hpp"
#include "analysis/libraries.hpp"
#include "analysis/mpi.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::analysis::advice {
namespace {

/// A launch that takes longer than this is mostly work, or a wait for room in the device's queue.
double most_launch_seconds(const std::string& backend) {
  return backend == "Serial" ? 0.1e-6 : 5e-6;
}

/// The most that Kokkos is taken to spend on a launch outside the span that it reports, in building
/// names and copying Views.
constexpr double most_unseen_seconds = 0.2e-6;

}  // namespace

Context::Context(const Run& of) : run(of), tables(of.merged), host_code_(own_code_of(tables)) {
  for (const profile::Row& row : tables.kernels) {
    kernels_.emplace(KernelKey(row.name, row.kind, row.backend, row.regions), &row);
  }
  for (const profile::Successor& pair : tables.successors) {
    pairs_[{pair.between, pair.between_name, pair.between_regions}].push_back(&pair);
  }
  measure_launches();
  measure_round_trip();
  measure_device_idle();
}

/// The quickest launch of the run did the least work, so it is the nearest to pure overhead.
void Context::measure_launches() {
  std::map<std::string, std::optional<double>> quickest;
  for (const profile::Row& row : tables.kernels) {
    std::optional<double>& seconds = quickest[row.backend];
    // Kokkos fills a View with memset, which is no parallel launch.
    if (is_internal(row.name) || !is_repeated(row.launches)) continue;
    if (!profile::is_device(row.backend)) {
      profile::merge::min(seconds, row.fastest_seconds);
    } else if (row.self_seconds > 0.0) {
      profile::merge::min(seconds,
                          std::optional(*row.self_seconds / static_cast<double>(row.launches)));
    }
  }
  std::optional<double> gap;
  for (const profile::Successor& pair : tables.successors) {
    if (pair.between.empty()) profile::merge::min(gap, pair.least_gap_seconds);
  }
  for (const auto& [backend, seconds] : quickest) {
    const double most = most_launch_seconds(backend);
    launch_costs_[backend] = {
        std::min(seconds.value_or(most), most) + std::min(gap.value_or(0), most_unseen_seconds),
        seconds && *seconds <= most};
  }
}

void Context::measure_round_trip() {
  std::optional<double> quickest;
  for (const profile::Row& row : tables.kernels) {
    if (profile::is_device(row.backend))
      profile::merge::min(quickest, Tally(row).seconds_per_launch());
  }
  const bool measured =
      has_fence_latency(tables) && quickest && *quickest <= profile::longest_round_trip;
  round_trip_ = measured ? *quickest : profile::usual_round_trip;
}

void Context::measure_device_idle() {
  double busy = 0;
  for (const profile::Row& row : tables.kernels) {
    if (profile::is_device(row.backend))
      busy += static_cast<double>(row.launches) * work_per_launch(row);
  }
  device_idle_ = std::max(0.0, run.wall_seconds - busy);
}

bool Context::has_all_processes() const {
  std::uint64_t known = 0;
  for (const Host& host : hosts) known += host.ranks.size();
  return tables.ranks == known;
}

bool Context::is_worthwhile(double seconds) const {
  return run.wall_seconds > 0 && seconds >= least_share_saved * run.wall_seconds;
}

const profile::Row* Context::find(const KernelKey& key) const {
  const auto found = kernels_.find(key);
  return found != kernels_.end() ? found->second : nullptr;
}

const profile::Row* Context::first_of(const profile::Successor& pair) const {
  return find({pair.name, pair.kind, pair.backend, pair.regions});
}

const profile::Row* Context::next_of(const profile::Successor& pair) const {
  return find({pair.next_name, pair.next_kind, pair.next_backend, pair.next_regions});
}

const Context::Pairs& Context::pairs_around(SpanKind kind, const std::string& name,
                                            const Path& path) const {
  static const Pairs none;
  const auto found = pairs_.find({std::string(info_of(kind).name), name, path});
  return found != pairs_.end() ? found->second : none;
}

const Context::Pairs& Context::pairs_around(const profile::Fence& fence) const {
  return pairs_around(SpanKind::fence, fence.name, fence.regions);
}

const Context::Pairs& Context::pairs_around(const profile::Copy& copy) const {
  return pairs_around(SpanKind::copy, copy.label, copy.regions);
}

Context::LaunchCost Context::launch_cost(const std::string& backend) const {
  return launch_costs_.at(backend);
}

double Context::work_per_launch(const profile::Row& kernel) const {
  const bool fenced = profile::is_device(kernel.backend) && has_fence_latency(tables);
  return std::max(0.0, Tally(kernel).seconds_per_launch().value_or(0) - (fenced ? round_trip_ : 0));
}

Context::Wait Context::wait_for_first(const profile::Successor& pair) const {
  const profile::Row* kernel = first_of(pair);
  if (kernel == nullptr || kernel->launches == 0 || !profile::is_device(kernel->backend)) return {};
  const double wait = static_cast<double>(pair.count) * work_per_launch(*kernel);
  const std::uint64_t fenced = has_fence_latency(tables) ? kernel->samples : 0;
  const double share = static_cast<double>(fenced) / static_cast<double>(kernel->launches);
  return {share * wait, (1 - share) * wait};
}

double Context::host_code(const Path& path) const {
  const auto found = host_code_.find(path);
  return found != host_code_.end() ? found->second : 0;
}

double Context::claim_host_code(const Path& path, double seconds) {
  const double claimed = std::min(seconds, host_code(path));
  if (claimed > 0) host_code_[path] -= claimed;
  return claimed;
}

bool is_internal(const std::string& kernel) { return support::starts_with(kernel, "Kokkos::View"); }

bool is_from_library(const std::string& name) {
  return any_library([&](std::string_view library) {
    return support::starts_with(name, std::string(library) + "::");
  });
}

std::string size_text(double bytes) {
  return support::format_bytes(static_cast<std::uint64_t>(std::min(bytes, 1e19)));
}

Path common_regions(const Path& a, const Path& b) {
  return {a.begin(), std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first};
}

bool is_within(const Path& inner, const Path& outer) {
  return inner.size() >= outer.size() && std::equal(outer.begin(), outer.end(), inner.begin());
}

}  // namespace kokkos_overlays::analysis::advice
