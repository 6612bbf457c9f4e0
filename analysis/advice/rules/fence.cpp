// fence: repeated fences, after each of which the device has nothing to do.
#include <algorithm>
#include <map>

#include "analysis/advice/rules.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::analysis::advice {
namespace {

using support::contains;
using support::format_duration;

/// The most that a fence takes when it has nothing to wait for.
constexpr double idle_fence_seconds = 2e-6;

enum class Origin { program, reduction, library };

Origin origin_of(const std::string& name) {
  if (contains(name, "Unnamed Global Fence") || contains(name, "Unnamed Instance Fence"))
    return Origin::program;
  if (support::starts_with(name, "Kokkos::")) {
    const bool reduces = contains(name, "parallel_reduce") || contains(name, "ParallelReduce") ||
                         contains(name, "parallel_scan");
    return reduces ? Origin::reduction : Origin::library;
  }
  const bool is_library = is_from_library(name) || support::starts_with(name, "HostSpace") ||
                          contains(name, "SharedAllocationRecord") || name == profile::other_name;
  return is_library ? Origin::library : Origin::program;
}

/// One call of Kokkos::fence has a row for each back end.
struct Fence {
  std::uint64_t calls = 0;
  double seconds = 0;
  double saving = 0;
  bool on_device = false;
};

/// The wait for a kernel's work remains without the fence. What is saved is the time for which the
/// device then stands idle: a round trip, and the host code before the next launch.
double saving_of(const profile::Fence& row, const Context& context) {
  const auto calls = static_cast<double>(row.calls);
  double waited = row.seconds.value_or(0);
  if (!profile::is_device(row.backend)) return std::min(waited, calls * idle_fence_seconds);
  if (!context.tables.counts_successors) return std::min(waited, calls * context.round_trip());
  double after_kernels = 0;
  double idle = 0;
  for (const profile::Successor* pair : context.pairs_around(row)) {
    // After a reduction the host code probably needs the result, and could not run any earlier.
    const double gap = pair->kind == "for" ? pair->least_gap_seconds.value_or(0) : 0;
    after_kernels += static_cast<double>(pair->count);
    idle += static_cast<double>(pair->count) * (context.round_trip() + gap);
    waited += context.wait_for_first(*pair).in_sampler;
  }
  // The other calls came after another fence, or beside a copy that waits as well.
  return std::min(waited, idle + std::max(0.0, calls - after_kernels) * idle_fence_seconds);
}

std::string evidence_for(const std::string& name, const Fence& fence) {
  const std::string text =
      (name.empty() ? "A fence without a name" : "The fence " + support::quote_name(name)) +
      " is called " + std::to_string(fence.calls) + " times and takes " +
      format_duration(fence.seconds) + ".";
  if (!fence.on_device) return text + " Kernels on the host have ended when their launch returns.";
  return text + " Each call leaves the device idle until the next launch arrives, which costs " +
         format_duration(fence.saving / static_cast<double>(fence.calls)) + " a call.";
}

void add_fences(const Context& context, std::vector<Advice>& found) {
  std::map<std::pair<std::string, Path>, Fence> fences;
  for (const profile::Fence& row : context.tables.fences) {
    if (origin_of(row.name) != Origin::program || !context.is_repeated(row.calls) || !row.seconds)
      continue;
    Fence& fence = fences[{row.name, row.regions}];
    fence.calls = std::max(fence.calls, row.calls);
    fence.seconds += *row.seconds;
    fence.saving += saving_of(row, context);
    fence.on_device = fence.on_device || profile::is_device(row.backend);
  }
  for (const auto& [key, fence] : fences) {
    Advice& advice = found.emplace_back();
    advice.subjects = {key.first};
    if (key.first.empty()) advice.title = "a fence without a name";
    advice.regions = key.second;
    advice.saving_seconds = fence.saving;
    advice.evidence = evidence_for(key.first, fence);
    advice.action =
        "Remove the fence, unless the host reads a kernel's results, calls MPI or stops a timer "
        "right after it. Kernels on one execution space run in order without it. Where the host "
        "must wait, fence only the execution space that it needs, with space.fence().";
  }
}

/// One back end waits for a result in a fence within the launch, and another in the launch call
/// itself. So the saving follows from the number of results alone, and not from a fence's time.
void add_reductions(const Context& context, std::vector<Advice>& found) {
  std::map<const profile::Row*, std::uint64_t> results;
  for (const profile::Successor& pair : context.tables.successors) {
    const profile::Row* kernel = context.first_of(pair);
    if (kernel != nullptr && profile::is_device(kernel->backend) && kernel->kind != "for" &&
        pair.between == info_of(SpanKind::fence).name &&
        origin_of(pair.between_name) == Origin::reduction) {
      results[kernel] += pair.count;
    }
  }
  for (const auto& [kernel, count] : results) {
    if (!context.is_repeated(count)) continue;
    const std::string call = "parallel_" + support::shorten(kernel->kind);
    Advice& advice = found.emplace_back();
    advice.subjects = {kernel->name};
    advice.regions = kernel->regions;
    advice.saving_seconds = static_cast<double>(count) * context.round_trip();
    advice.evidence = "The host waits " + std::to_string(count) + " times for the result of the " +
                      call + " " + support::quote_name(kernel->name) +
                      ". Each wait leaves the device idle until the next launch arrives, which "
                      "costs " +
                      format_duration(context.round_trip()) + ".";
    advice.action =
        is_from_library(kernel->name)
            ? "The kernel belongs to a library. Call it less often, or in a form that leaves the "
              "result in a View in device memory, if the library has one."
            : "Give the " + call +
                  " a View in device memory as its result, and let the next kernel read it there. "
                  "Kokkos then does not wait. Copy the result only when the host needs it.";
  }
}

}  // namespace

std::vector<Advice> find_fences(Context& context) {
  std::vector<Advice> found;
  add_fences(context, found);
  add_reductions(context, found);
  return found;
}

}  // namespace kokkos_overlays::analysis::advice
