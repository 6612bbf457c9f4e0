// This overlay's place in the list, and the libraries that it loaded.
#pragma once

#include <cstdint>
#include <vector>

#include "chainer/fence_owner.hpp"
#include "chainer/loader.hpp"
#include "kokkos_overlays/detail/chainer.hpp"

namespace kokkos_overlays::detail {

/// A next library, with whatever it loads in turn. Only the tee has more than one.
struct Branch {
  Library library;
  std::uint32_t position = 0;
  std::uint32_t end = 0;                ///< The first entry after the branch.
  const Downstream* overlay = nullptr;  ///< Null for a plain tool.
  bool wants_fences = false;

  CallbackSet wanted() const { return overlay != nullptr ? overlay->wanted : library.exported; }
  std::uint32_t traits() const;
  /// Withholds these callbacks from the branch. Only during Setup.
  void mute(CallbackSet callbacks);
};

/// Written during start-up, read-only afterwards.
struct Chain {
  const Upstream* upstream = nullptr;
  std::vector<Branch> branches;
  bool verbose = false;
  bool help_only = false;  ///< The run ends after --kokkos-tools-help, and must write no file.

  const Owner& owner() const { return *upstream->owner; }
  bool owns_fence() const { return upstream->owner == &own_services; }
  /// The first entry that neither this overlay nor those behind it loaded.
  std::uint32_t end() const;
  /// What some next library exports.
  CallbackSet exported() const;
  /// What some tool, or overlay that observes, at the end of a branch receives.
  CallbackSet wanted() const;
  /// Of all that comes after this overlay.
  std::uint32_t traits_behind() const;
  bool lists_foreign_sampler() const;
};

inline Chain& chain() {
  static auto* instance = new Chain;
  return *instance;
}

/// Loads the next entry, or for a tee all the rest, which load theirs in turn.
void load_branches();

/// Whether forwarding `callback` now would fence for certain.
bool tools_want_fence(callback_chainer& next, Callback callback);
/// Does that fence ahead of time, as an overlay must that forwards under a lock.
void fence_for_tools(callback_chainer& next, Callback callback, std::uint32_t device);

}  // namespace kokkos_overlays::detail
