// What an overlay can learn about the libraries in front of it and behind it. All of it is known
// from Setup on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "kokkos_overlays/experimental/callbacks.hpp"

namespace kokkos_overlays::experimental {

/// What an overlay, or a part of the list, does. An overlay declares its own in a member
/// `static constexpr std::uint32_t link_traits`. Overlays of different releases exchange these
/// bits.
enum Traits : std::uint32_t {
  observes = 1U << 0U,  ///< It uses events itself, as a tool does.
  samples = 1U << 1U,
  filters = 1U << 2U,
  fences_every_launch = 1U << 3U,  ///< Known only after RequestToolSettings has been forwarded.
  branches = 1U << 4U,             ///< It loads all the rest of the list, side by side.
  /// It goes on if another Kokkos in the process starts after Finalize, and then gets Init again.
  resumes = 1U << 5U,
  sends_mpi = 1U << 6U,  ///< It sends MPI calls down the list as regions.
};

std::uint32_t traits_in_front();
std::uint32_t traits_behind();

/// The callbacks that some next library exports. Forwarding any other event has no effect.
CallbackSet exported_behind();
/// The callbacks that reach a tool, or an overlay that observes, at the end of the list.
CallbackSet wanted_behind();

/// All entries of the list, as the user wrote them.
std::vector<std::string> list_entries();

/// A next library, with whatever it loads in turn. Only an overlay with the trait `branches` has
/// more than one.
struct BranchInfo {
  std::string description;           ///< "entry 2 of KOKKOS_TOOLS_LIBS, 'path'", for messages.
  std::vector<std::string> entries;  ///< Its part of the list. It is never empty.
  CallbackSet wanted = 0;
  std::uint32_t traits = 0;
};
std::vector<BranchInfo> branches_behind();

/// Withholds these callbacks from the branch at `index`. Call it only during Setup.
void mute_branch(std::size_t index, CallbackSet callbacks);

/// Whether the run ends after --kokkos-tools-help. Such a run must write no file.
bool is_help_run();

/// Whether the program must run whatever goes wrong at start-up (ON_ERROR=warn).
bool errors_only_warn();

/// A forked child handles no events. If it launches kernels or finalizes, it calls `notice` now and
/// then, and at its exit. That function must take no lock of the overlay. Call this during Setup.
void notice_active_child(std::function<void()> notice);

}  // namespace kokkos_overlays::experimental
