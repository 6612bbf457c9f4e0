// reuse-view: a View that is allocated, and often initialized, again and again.
#include <algorithm>
#include <map>
#include <optional>

#include "analysis/advice/rules.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::analysis::advice {
namespace {

using support::format_duration;

// The C library may give a block back to the system from the first size on, and always does from
// the second. Each page of the next such block then costs a fault.
constexpr std::uint64_t least_mapped = 128U << 10U;
constexpr double always_mapped = 32U << 20U;

/// All that the profile has under one label.
struct View {
  std::uint64_t allocations = 0;
  double bytes = 0;
  double most_live_bytes = 0;
  double mapped_bytes = 0;  ///< Those on the host that are large enough for pages of their own.
  double allocator_seconds = 0;  ///< The most that allocating and freeing is taken to cost.
  std::uint64_t initializations = 0;
  double kernel_seconds = 0;  ///< In initialization and destruction.
  std::optional<Path> regions;
  std::map<Path, std::uint64_t> places;  ///< The initializations in each path of regions.
};

/// The label in `Kokkos::View::initialization [label] via memset`.
std::optional<std::string> label_in(const std::string& kernel, std::string_view prefix) {
  const std::size_t end = kernel.rfind(']');
  if (!support::starts_with(kernel, prefix) || end == std::string::npos) return std::nullopt;
  return kernel.substr(prefix.size(), end - prefix.size());
}

/// Kokkos reports no span for an allocation or a free, so their time is part of the host code.
/// These are the usual costs of the two. A GPU's driver serves small blocks from larger ones.
double allocator_seconds(const profile::Allocation& row) {
  if (row.space == "Host" || row.allocations == 0) return 0.3e-6;
  return row.bytes / row.allocations < 1'000'000 ? 10e-6 : 300e-6;
}

void add_kernel(const profile::Row& row, const Context& context, View& view) {
  // Kokkos fences after each of these kernels, so the host waits for a whole round trip.
  const double wait = profile::is_device(row.backend) ? context.round_trip() : 0;
  view.kernel_seconds += static_cast<double>(row.launches) * (context.work_per_launch(row) + wait);
}

std::map<std::string, View> collect_views(const Context& context) {
  std::map<std::string, View> views;
  for (const profile::Allocation& row : context.tables.allocations) {
    View& view = views[row.label];
    view.allocations += row.allocations;
    view.bytes += static_cast<double>(row.bytes);
    if (row.space == "Host" &&
        row.bytes / std::max<std::uint64_t>(1, row.allocations) >= least_mapped)
      view.mapped_bytes +=
          static_cast<double>(row.bytes - std::min(row.bytes, row.most_live_bytes));
    view.most_live_bytes += static_cast<double>(row.most_live_bytes);
    view.allocator_seconds += static_cast<double>(row.allocations) * allocator_seconds(row);
  }
  for (const profile::Row& row : context.tables.kernels) {
    if (const auto label = label_in(row.name, "Kokkos::View::initialization [")) {
      View& view = views[*label];
      add_kernel(row, context, view);
      view.initializations += row.launches;
      view.places[row.regions] += row.launches;
      view.regions = common_regions(view.regions.value_or(row.regions), row.regions);
    } else if (const auto destroyed = label_in(row.name, "Kokkos::View::destruction [")) {
      add_kernel(row, context, views[*destroyed]);
    }
  }
  views.erase(std::string(profile::other_name));
  return views;
}

/// Without an initialization, nothing tells in which region the View is allocated.
double claim_allocator_time(const View& view, double share, Context& context) {
  // A free waits for the device, and that part of the host code would stay.
  const double most = std::min(share * view.allocator_seconds, context.device_idle_seconds());
  if (view.initializations == 0) {
    const double host = context.tables.breakdown.value_or(profile::Breakdown{}).host;
    return std::min(most, host * static_cast<double>(context.run.ranks));
  }
  double claimed = 0;
  for (const auto& [path, count] : view.places) {
    claimed += context.claim_host_code(
        path, most * static_cast<double>(count) / static_cast<double>(view.initializations));
  }
  return claimed;
}

struct PageFaults {
  double count = 0;
  double seconds = 0;        ///< Of wall time, summed over the ranks.
  bool are_certain = false;  ///< Otherwise other code may have had these faults.
};

/// The View's share of the process's faults and system time, by its part of all `mapped_bytes`.
PageFaults page_faults_of(const View& view, double mapped_bytes, const Context& context) {
  constexpr double page = 4096;
  constexpr double huge_page = 2U << 20U;
  constexpr double most_seconds_a_byte = 1e-9;
  const std::optional<profile::Process>& process = context.tables.process;
  if (!process || view.mapped_bytes == 0) return {};
  const double share = view.mapped_bytes / mapped_bytes;
  const auto faults = static_cast<double>(process->page_faults.value_or(0));
  // Each page that the process keeps has faulted once in any case.
  const double kept = static_cast<double>(process->peak_resident_bytes.value_or(0)) *
                      static_cast<double>(context.run.ranks);
  const bool is_always_mapped = view.bytes / static_cast<double>(view.allocations) >= always_mapped;
  const double bytes =
      std::clamp(is_always_mapped ? faults * huge_page : share * (faults * page - kept), 0.0,
                 view.mapped_bytes);
  const double system =
      std::min(share * process->system_seconds.value_or(0), bytes * most_seconds_a_byte);
  return {std::min(share * faults, bytes / page),
          system / static_cast<double>(threads_of(*process)), is_always_mapped};
}

std::string evidence_for(const std::string& label, const View& view, std::uint64_t count,
                         double allocator, const PageFaults& faults) {
  std::string text =
      label.empty() ? "A View with an empty label" : "The View " + support::quote_name(label);
  text += " is created " + std::to_string(count) + " times";
  if (view.allocations > 0) {
    const double size = view.bytes / static_cast<double>(view.allocations);
    text += ", with " + size_text(size) + " on average";
  }
  text += ".";
  if (view.initializations > 0) {
    text += " Initializing it takes " + format_duration(view.kernel_seconds) + ".";
  }
  if (allocator > 0) {
    text += " Allocating and freeing it, which Kokkos does not time, is estimated at " +
            format_duration(allocator) + ".";
  }
  if (faults.count >= static_cast<double>(count)) {
    text += " Its new pages account for " + std::string(faults.are_certain ? "about " : "up to ") +
            support::format_fixed(faults.count, 0) + " page faults, which take " +
            format_duration(faults.seconds) + ".";
  }
  return text;
}

}  // namespace

std::vector<Advice> find_repeated_views(Context& context) {
  std::vector<Advice> found;
  const std::map<std::string, View> views = collect_views(context);
  double mapped_bytes = 0;
  for (const auto& [label, view] : views) mapped_bytes += view.mapped_bytes;
  for (const auto& [label, view] : views) {
    const std::uint64_t count = std::max(view.allocations, view.initializations);
    if (!context.is_repeated(count)) continue;
    // Views that share a label and exist at the same time cannot be one View.
    const double needed = view.most_live_bytes > 0 && view.bytes > 0
                              ? view.most_live_bytes / view.bytes
                              : static_cast<double>(context.run.ranks) / static_cast<double>(count);
    if (needed > 0.5) continue;
    const double allocator = claim_allocator_time(view, 1 - needed, context);
    const PageFaults faults = page_faults_of(view, mapped_bytes, context);

    Advice& advice = found.emplace_back();
    advice.subjects = {label};
    advice.regions = view.regions.value_or(Path());
    // An initialization is the first to touch the pages, so its time has the faults.
    advice.saving_seconds =
        std::max((1 - needed) * view.kernel_seconds, faults.seconds) + allocator;
    advice.is_upper_bound = !faults.are_certain && faults.seconds > view.kernel_seconds + allocator;
    advice.evidence = evidence_for(label, view, count, allocator, faults);
    advice.action = "Create the View once, before the loop, and use it in every step.";
    if (label.empty()) {
      advice.action =
          "Give labels to the Views that have none, and record the run again to see which "
          "they are. " +
          advice.action;
    }
    if (view.initializations > 0) {
      advice.action +=
          " Kokkos fills a new View with zeros, so clear it yourself if a step relies on them. If "
          "the View cannot be kept and is written before it is read, create it with "
          "Kokkos::view_alloc(Kokkos::WithoutInitializing, label).";
    }
  }
  return found;
}

}  // namespace kokkos_overlays::analysis::advice
