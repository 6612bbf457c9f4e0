// host-code: a region that spends much time outside Kokkos. Measured MPI calls count on neither
// side.
#include <algorithm>
#include <map>

#include "analysis/advice/rules.hpp"
#include "analysis/functions.hpp"
#include "analysis/mpi.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::analysis::advice {
namespace {

using support::format_duration;

/// Less than this outside the regions is the start-up of any program.
constexpr double usual_start_up = 0.1;
/// So much host code is named even in a region that spends longer in Kokkos.
constexpr double large_share_of_run = 0.1;

/// The host code in each region and in those within it.
std::map<Path, double> with_inner_regions(const std::map<Path, double>& own_code) {
  std::map<Path, double> sums;
  for (const auto& [region, seconds] : own_code) {
    for (Path path = region; !path.empty(); path.pop_back()) sums[path] += seconds;
    sums[{}] += seconds;
  }
  return sums;
}

/// The host code around each call is Kokkos's own, and a CPU profiler would not help with it.
void claim_cost_of_calls(Context& context) {
  constexpr double cost_of_call = 0.5e-6;
  const auto claim = [&](const Path& path, std::uint64_t calls) {
    context.claim_host_code(path, static_cast<double>(calls) * cost_of_call);
  };
  for (const profile::Row& row : context.tables.kernels) claim(row.regions, row.launches);
  for (const profile::Fence& row : context.tables.fences) claim(row.regions, row.calls);
  for (const profile::Copy& row : context.tables.copies) claim(row.regions, row.calls);
  for (const profile::Region& row : context.tables.regions) {
    claim({row.path.begin(), row.path.end() - 1}, row.calls);
  }
}

/// Names the functions with a tenth of the host code or more, and the time without samples.
std::string describe_functions(const HostCode& code) {
  constexpr double least_share = 0.1;
  constexpr std::size_t most_named = 3;
  const double all = std::max(code.seconds, code.sampled_seconds);
  std::vector<std::string> parts;
  for (const profile::Function* row : code.functions) {
    if (parts.size() == most_named || row->seconds < least_share * all) break;
    parts.push_back(support::percent_of(row->seconds, all, 0) + " is in " +
                    support::quote_name(label_of(*row)) +
                    (row->source ? " at " + row->source->text() : ""));
  }
  if (code.unsampled_seconds >= least_share * all)
    parts.push_back(support::percent_of(code.unsampled_seconds, all, 0) + " has no samples");
  return parts.empty() ? "" : " Of this host code, " + support::join(parts, ", ") + ".";
}

/// `code` is null if no samples were taken.
std::string action_for(const Path& path, const HostCode* code) {
  const std::string region = path.empty() ? "" : path.back();
  // Kokkos Kernels marks its calls of third-party libraries so.
  if (is_from_library(region) && support::contains(region, "[TPL_")) {
    return "Kokkos Kernels hands this work to another library, such as BLAS, which Kokkos does not "
           "time. Check that the program is linked with a fast one, or call it less often.";
  }
  if (code != nullptr && code->unsampled_seconds > code->seconds / 2) {
    return "Most of this time is in system calls, asleep or waiting for a core. Look for file I/O, "
           "for sleeps, and for memory that is allocated anew in each step.";
  }
  const std::string look = code != nullptr
                               ? "kokkos-overlay report --by function lists its functions."
                               : "A CPU profiler such as perf shows its functions.";
  if (is_from_library(region))
    return "This region belongs to a library. Call it less often. " + look;
  if (path.empty() && code == nullptr) {
    return "Mark the program's phases with Kokkos::Profiling::pushRegion and popRegion, and record "
           "it again to see which phase has this time. " +
           look;
  }
  return "If the time is in a loop over your data, make that a Kokkos::parallel_for, or do it less "
         "often. " +
         look;
}

}  // namespace

std::vector<Advice> find_host_code(Context& context) {
  claim_cost_of_calls(context);
  const std::map<Path, double> own_code = own_code_of(context.tables);
  std::map<Path, double> host_code = with_inner_regions(own_code);
  const std::map<Path, HostCode> sampled = host_code_of(context.tables);
  std::map<Path, double> mpi = mpi_within(context.tables);
  const double wall = context.run.wall_seconds;
  // Host code that runs while the device works delays nothing. Samples leave the device idle too.
  const double sampling = context.tables.cost_seconds * static_cast<double>(context.run.ranks);
  // The idle time that other rules have explained cannot be saved a second time.
  double claimed = host_code[{}] - context.host_code({});
  for (const profile::Region& row : context.tables.regions) claimed -= context.host_code(row.path);
  const double device_idle =
      context.run.device.empty()
          ? wall
          : std::max(0.0, context.device_idle_seconds() - sampling - claimed);
  const char* mpi_hint =
      context.tables.ranks == 1U || context.tables.mpi_seconds
          ? ""
          : " Waiting in MPI counts as host code too, because MPI was not measured in this run.";
  std::vector<Advice> found;
  const auto consider = [&](const Path& path, double seconds) {
    const double host_seconds = own_code.at(path);
    const double in_kokkos = std::max(0.0, seconds - host_code[path] - mpi[path]);
    const double unexplained = context.host_code(path);
    if (unexplained <= std::min(in_kokkos, large_share_of_run * wall) || host_seconds <= 0) return;
    Advice& advice = found.emplace_back();
    advice.saving_seconds = std::min(unexplained, device_idle);
    advice.is_upper_bound = true;
    const std::string share = support::percent(host_seconds / std::max(seconds, host_seconds));
    if (path.empty()) {
      advice.evidence = "The program spends " + format_duration(host_seconds) + ", or " + share +
                        " of the run, outside Kokkos" + (mpi[{}] > 0 ? ", outside MPI" : "") +
                        " and outside any region.";
    } else {
      advice.subjects = {path.back()};
      advice.regions = {path.begin(), path.end() - 1};
      advice.evidence = "The region " + support::quote_name(path.back()) + " spends " +
                        format_duration(host_seconds) + " of its " + format_duration(seconds) +
                        ", or " + share + ", outside kernels, fences, copies" +
                        (mpi[path] > 0 ? ", MPI" : "") + " and inner regions.";
      advice.evidence += " Its kernels, fences and copies take " + format_duration(in_kokkos) + ".";
    }
    advice.finding =
        "Host code " +
        (path.empty() ? "outside any region" : "in " + support::quote_name(path.back())) +
        " takes " + support::percent_of(unexplained, wall, 0) + " of the run.";
    const HostCode* code = sampled.empty() ? nullptr : &sampled.at(path);
    const std::string functions = code != nullptr ? describe_functions(*code) : "";
    advice.evidence += functions;
    advice.finding += functions;
    advice.action = action_for(path, code) + mpi_hint;
  };
  for (const profile::Region& row : context.tables.regions) {
    if (row.path.back() != profile::other_name) consider(row.path, row.seconds.value_or(0));
  }
  if (context.host_code({}) > usual_start_up * static_cast<double>(context.run.ranks)) {
    consider({}, wall);
  }
  return found;
}

}  // namespace kokkos_overlays::analysis::advice
