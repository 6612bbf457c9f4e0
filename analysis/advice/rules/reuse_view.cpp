// reuse-view: a View that is allocated, and often initialized, again and again.
#include <algorithm>
#include <map>
#include <optional>

#include "analysis/advice/rules.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::analysis::advice {
namespace {

using support::format_duration;

/// All that the profile has under one label.
struct View {
  std::uint64_t allocations = 0;
  double bytes = 0;
  double most_live_bytes = 0;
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
  const double most = share * view.allocator_seconds;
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

std::string evidence_for(const std::string& label, const View& view, std::uint64_t count,
                         double allocator) {
  std::string text =
      label.empty() ? "A View with an empty label" : "The View " + support::quote_name(label);
  text += " is created " + std::to_string(count) + " times";
  if (view.allocations > 0) {
    const double size = view.bytes / static_cast<double>(view.allocations);
    text += ", with " + support::format_bytes(static_cast<std::uint64_t>(std::min(size, 1e19))) +
            " on average";
  }
  text += ".";
  if (view.initializations > 0) {
    text += " Initializing it takes " + format_duration(view.kernel_seconds) + ".";
  }
  if (allocator > 0) {
    text += " Allocating and freeing it, which Kokkos does not time, is estimated at " +
            format_duration(allocator) + ".";
  }
  return text;
}

}  // namespace

std::vector<Advice> find_repeated_views(Context& context) {
  std::vector<Advice> found;
  for (const auto& [label, view] : collect_views(context)) {
    const std::uint64_t count = std::max(view.allocations, view.initializations);
    if (!context.is_repeated(count)) continue;
    // Views that share a label and exist at the same time cannot be one View.
    const double needed = view.most_live_bytes > 0 && view.bytes > 0
                              ? view.most_live_bytes / view.bytes
                              : static_cast<double>(context.run.ranks) / static_cast<double>(count);
    if (needed > 0.5) continue;
    const double allocator = claim_allocator_time(view, 1 - needed, context);

    Advice& advice = found.emplace_back();
    advice.subjects = {label};
    advice.regions = view.regions.value_or(Path());
    advice.saving_seconds = (1 - needed) * view.kernel_seconds + allocator;
    advice.evidence = evidence_for(label, view, count, allocator);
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
