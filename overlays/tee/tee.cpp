// The tee: runs several tools in one run.
#include <kokkos_overlays/overlay.hpp>

#include <algorithm>

#include "chainer/chain.hpp"

namespace kokkos_overlays {
namespace {

using detail::Branch;
using detail::Callback;
using detail::chain;
using detail::Traits;

bool samples(const Branch& branch) {
  const char* const* entries = chain().upstream->entries;
  return (branch.traits() & Traits::samples) != 0 ||
         std::any_of(entries + branch.position, entries + branch.end, detail::is_foreign_sampler);
}

bool fences_every_launch(const Branch& branch) {
  return (branch.traits() & Traits::fences_every_launch) != 0;
}

struct Tee {
  /// The chainer then loads the whole rest of the list, and keeps each branch's ids apart.
  static constexpr std::uint32_t link_traits = Traits::branches;

  /// Two tuners would each take the other's choices for their own.
  static void on(const Setup&, callback_chainer&) {
    constexpr detail::CallbackSet tuning = detail::set_of(
        Callback::declare_input_type, Callback::declare_output_type, Callback::request_values,
        Callback::begin_context, Callback::end_context, Callback::declare_optimization_goal);
    bool taken = false;
    for (Branch& branch : chain().branches) {
      const bool tunes = (branch.wanted() & detail::set_of(Callback::request_values)) != 0;
      if (taken || !tunes) branch.mute(tuning);
      taken = taken || tunes;
    }
  }

  /// After it, each tool has said whether it wants fences.
  static void on(const RequestToolSettings& event, callback_chainer& next) {
    next(event);
    const std::vector<Branch>& branches = chain().branches;
    const auto fencing = std::find_if(branches.begin(), branches.end(), fences_every_launch);
    if (fencing == branches.end() || std::none_of(branches.begin(), branches.end(), samples))
      return;
    warn("one branch of the tee samples, but the branch at " +
         detail::describe_entry(*chain().upstream, fencing->position) +
         ", has every launch fenced, so the run is as slow as without the sampler. To sample for "
         "all, list the sampler first: sampler;tee;a;b.");
  }
};

}  // namespace
}  // namespace kokkos_overlays

KOKKOS_OVERLAY(kokkos_overlays::Tee, "TEE")
