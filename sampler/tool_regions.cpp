#include "sampler/tool_regions.hpp"

#include <algorithm>

#include "kokkos_overlays/experimental/chain.hpp"
#include "kokkos_overlays/experimental/locks.hpp"

namespace kokkos_overlays::sampler {
namespace {

bool tool_has_regions() {
  return (experimental::exported_behind() & experimental::region_callbacks) != 0;
}

/// How many of the outermost open regions the tool has, for their own sake or around an open pick.
std::size_t regions_shown(Thread& thread) {
  std::size_t shown = 0;
  for (std::uint64_t levels = thread.forwarded_regions; levels != 0; levels >>= 1U) ++shown;
  const experimental::Lock lock(thread.tables.tree.mutex());
  if (!thread.open_picks.empty()) shown = std::max(shown, thread.open_picks.back().regions_shown);
  return std::min(shown, thread.tables.tree.named_regions());
}

}  // namespace

ToolRegions::ToolRegions(const Plan& plan, const Clock& clock, const HostTimeline& timeline)
    : forwards_all_(tool_has_regions() &&
                    (plan.regions == Regions::all || plan.regions == Regions::fenced)),
      forwards_long_(tool_has_regions() && plan.regions == Regions::long_only),
      surrounds_picks_(tool_has_regions() && !forwards_all_),
      fenced_(plan.regions == Regions::fenced
                  ? experimental::wanted_behind() &
                        (experimental::region_callbacks | experimental::copy_callbacks)
                  : 0),
      clock_(clock),
      timeline_(timeline) {}

void ToolRegions::fence(callback_chainer& next, Thread& thread) {
  constexpr std::uint32_t any_device = UINT32_MAX;
  thread.tool_region_cost.add(timeline_.wait_in(thread, any_device, [&] { return next.fence(); }));
}

/// The regions around it go first, so that the tool sees its whole path. They stay until their
/// pops.
void ToolRegions::push_long(callback_chainer& next, Thread& thread) {
  SpanTree& tree = thread.tables.tree;
  const std::size_t innermost = tree.named_regions() - 1;
  for (std::size_t level = std::min(regions_shown(thread), innermost); level <= innermost;
       ++level) {
    tree.keep_pop_off_fast_path(level);
    thread.forwarded_regions |= std::uint64_t{1} << level;
    forward(PushRegion{tree.region_name(level)}, next, thread);
  }
}

void ToolRegions::push_for_pick(callback_chainer& next, Thread& thread, OpenPick& pick) {
  const SpanTree& tree = thread.tables.tree;
  pick.regions_shown = tree.named_regions();
  for (std::size_t level = regions_shown(thread); level < pick.regions_shown; ++level) {
    next.unfenced(PushRegion{tree.region_name(level)});
    ++pick.regions_pushed;
  }
}

void ToolRegions::pop_after_pick(callback_chainer& next, const OpenPick& pick) {
  for (std::size_t i = 0; i < pick.regions_pushed; ++i) next.unfenced(PopRegion{});
}

}  // namespace kokkos_overlays::sampler
