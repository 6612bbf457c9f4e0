// The private C interface that overlays hand each other at load. Overlays built with different
// releases of the SDK meet here, so these structs only ever grow at their ends, and `version`
// says how far the sender's go: whoever adds a field must read, and copy, no further.
#pragma once

#include <cstdint>

#include "kokkos_overlays/experimental/callbacks.hpp"
#include "kokkos_overlays/experimental/chain.hpp"

namespace kokkos_overlays::detail {

using namespace experimental;

inline constexpr std::uint32_t link_version = 2;

using Function = void (*)();

/// One library's entry points, by Callback; null where it exports none.
struct CallbackTable {
  Function functions[64];

  Function operator[](Callback callback) const {
    return functions[static_cast<std::size_t>(callback)];
  }
};
static_assert(callback_names.size() <= 64);

enum class FenceState : std::uint8_t { pending, fenced, unfenced_on_purpose };

/// What the owner of the fence knows about one thread's current event.
struct EventState {
  /// Set while this thread is inside a tool, or inside our fence. An event that then enters the
  /// first library is that tool's own doing, and goes straight to this table.
  const CallbackTable* reentry;
  FenceState fence;
};

/// The services of the first overlay.
struct Owner {
  EventState* (*event)();
  /// Fences, unless this thread's current event has been. False where no fence is possible.
  bool (*fence)(std::uint32_t device);
  /// Whether Kokkos's fence action reached us. Warns once if not.
  bool (*has_fence)();
  bool (*host_kernel_open)();
  bool (*host_kernel_open_elsewhere)();
  /// A number that changes when another thread begins or ends a launch.
  std::uint64_t (*activity_elsewhere)();
  /// Whether another thread is in a launch with this device id. Only overlays of SDK 0.1 ask.
  bool (*in_use_elsewhere)(std::uint32_t device);
};

struct Upstream {
  std::uint32_t version;
  std::uint32_t position;  ///< The receiver's index in the list.
  std::uint32_t count;
  std::uint32_t traits;  ///< Of everything in front.
  const char* const* entries;
  void** handles;      ///< By entry; whoever loads one fills it in.
  const char* source;  ///< The variable or flag that holds the list.
  const Owner* owner;
};

struct Downstream {
  std::uint32_t version;
  std::uint32_t end;   ///< The first entry that this overlay and its followers did not load.
  CallbackSet wanted;  ///< What some observer at the end of them receives.
  std::uint32_t (*traits)();
  void (*exit)(int status);
  /// From version 2 on. A forked child is using Kokkos.
  void (*notice_child)();
};

inline constexpr const char* link_symbol = "kokkosp_overlay_link";
using LinkFunction = const Downstream* (*)(const Upstream*);

}  // namespace kokkos_overlays::detail
