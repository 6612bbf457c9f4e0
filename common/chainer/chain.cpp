#include "chainer/chain.hpp"

#include "chainer/fence_owner.hpp"
#include "kokkos_overlays/checks.hpp"
#include "kokkos_overlays/detail/plugin.hpp"
#include "support/known_tools.hpp"

namespace kokkos_overlays::detail {
namespace {

/// A tee has to know where the branch of a foreign overlay ends, before that has loaded anything.
std::uint32_t end_of_foreign_chain(const Upstream& list, std::uint32_t position) {
  for (; position + 1 < list.count && support::is_kokkos_tools_overlay(list.entries[position]);
       ++position) {
    if (load_entry(list, position + 1).link != nullptr) {
      throw Refusal(describe_entry(list, position + 1) +
                    ", follows an overlay of kokkos-tools within a branch of the tee. Accepted: "
                    "our overlays first, then theirs, then the tool.");
    }
  }
  return position + 1;
}

Branch load_branch(const Upstream& list, std::uint32_t position) {
  Branch branch{load_entry(list, position), position, position + 1};
  if (branch.library.link == nullptr) {
    branch.wants_fences = true;  // Until it says otherwise.
    if ((plugin.traits & Traits::branches) != 0) branch.end = end_of_foreign_chain(list, position);
    return branch;
  }
  Upstream upstream = list;
  upstream.version = link_version;
  upstream.position = position;
  upstream.traits |= plugin.traits;
  branch.overlay = branch.library.link(&upstream);
  if (branch.overlay == nullptr) {
    throw Refusal(describe_entry(list, position) + ", is already in use in this process.");
  }
  branch.end = branch.overlay->end;
  return branch;
}

}  // namespace

std::uint32_t Branch::traits() const {
  if (overlay != nullptr) return overlay->traits();
  const bool fenced = wants_fences && (library.exported & (kernel_begins | kernel_ends)) != 0;
  return fenced ? Traits::observes | Traits::fences_every_launch : std::uint32_t{Traits::observes};
}

std::uint32_t Chain::end() const {
  return branches.empty() ? upstream->position + 1 : branches.back().end;
}

CallbackSet Chain::exported() const {
  CallbackSet all = 0;
  for (const Branch& branch : branches) all |= branch.library.exported;
  return all;
}

CallbackSet Chain::wanted() const {
  CallbackSet all = 0;
  for (const Branch& branch : branches) all |= branch.wanted();
  return all;
}

std::uint32_t Chain::traits_behind() const {
  std::uint32_t all = 0;
  for (const Branch& branch : branches) all |= branch.traits();
  return all;
}

Route route;

void update_route() {
  const Chain& own = chain();
  const bool tool_fences = (own.traits_behind() & Traits::fences_every_launch) != 0;
  route.fenced_behind = tool_fences ? own.exported() & own.wanted() & fenced_callbacks : 0;
  route.owner_event = own.owns_fence() ? nullptr : own.owner().event;
  if (own.branches.size() == 1) {
    const Branch& only = own.branches.front();
    route.callbacks = only.library.callbacks;
    route.fenced = only.fenced();
    route.reentry = only.overlay == nullptr ? &only.library.callbacks : nullptr;
    route.path = only.library.path.c_str();
    route.direct = only.library.exported;
  }
  route.exported = own.exported();
}

void load_branches() {
  Chain& own = chain();
  const Upstream& list = *own.upstream;
  for (std::uint32_t position = list.position + 1; position < list.count;) {
    if (own.branches.size() == max_branches) {
      throw Refusal(std::string(list.source) + " gives the tee too many branches. Accepted: " +
                    "at most " + std::to_string(max_branches) + ".");
    }
    own.branches.push_back(load_branch(list, position));
    position = own.branches.back().end;
    if ((plugin.traits & Traits::branches) == 0) break;
  }
}

}  // namespace kokkos_overlays::detail
