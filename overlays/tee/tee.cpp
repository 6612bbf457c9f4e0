// The tee: runs several tools in one run.
#include <kokkos_overlays/overlay.hpp>

#include <algorithm>

#include "kokkos_overlays/experimental/chain.hpp"
#include "support/known_tools.hpp"

namespace kokkos_overlays {
namespace {

using experimental::BranchInfo;
using experimental::Traits;

bool samples(const BranchInfo& branch) {
  return (branch.traits & Traits::samples) != 0 ||
         support::lists_tool(branch.entries, support::KnownTool::kokkos_tools_sampler);
}

bool fences_every_launch(const BranchInfo& branch) {
  return (branch.traits & Traits::fences_every_launch) != 0;
}

struct Tee {
  /// The chainer then loads the whole rest of the list, and keeps each branch's ids apart.
  static constexpr std::uint32_t link_traits = Traits::branches;

  /// Only one branch may tune, because two tuners would each take the other's choices for their
  /// own.
  static void on(const Setup&, callback_chainer&) {
    constexpr auto requests = experimental::set_of(experimental::Callback::request_values);
    const std::vector<BranchInfo> branches = experimental::branches_behind();
    bool taken = false;
    for (std::size_t index = 0; index < branches.size(); ++index) {
      const bool tunes = (branches[index].wanted & requests) != 0;
      if (taken || !tunes) experimental::mute_branch(index, experimental::tuning_callbacks);
      taken = taken || tunes;
    }
  }

  /// Once this has been forwarded, each tool has said whether it wants fences.
  static void on(const RequestToolSettings& event, callback_chainer& next) {
    next(event);
    const std::vector<BranchInfo> branches = experimental::branches_behind();
    const auto fencing = std::find_if(branches.begin(), branches.end(), fences_every_launch);
    if (fencing == branches.end() || std::none_of(branches.begin(), branches.end(), samples)) {
      return;
    }
    warn("one branch of the tee samples, but the branch at " + fencing->description +
         ", has every launch fenced, so the run is as slow as without the sampler. To sample for "
         "all, list the sampler first: sampler;tee;a;b.");
  }
};

}  // namespace
}  // namespace kokkos_overlays

KOKKOS_OVERLAY(kokkos_overlays::Tee, "TEE")
