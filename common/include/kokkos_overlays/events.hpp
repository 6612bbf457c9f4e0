// The events that an overlay receives and forwards, as plain structs.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kokkos_overlays/detail/callback_list.hpp"
#include "kokkos_overlays/interface.hpp"

namespace kokkos_overlays {

#define KO_DETAIL_STRUCT(Event, symbol, pairs) \
  struct Event {                               \
    KO_DETAIL_MEMBERS(pairs)                   \
  };
KO_DETAIL_CALLBACKS(KO_DETAIL_STRUCT, KO_DETAIL_IGNORE)

#define KO_DETAIL_KIND(kind, text) kind,
enum class KernelKind : std::uint8_t { KO_DETAIL_CALLBACKS(KO_DETAIL_IGNORE, KO_DETAIL_KIND) };

struct BeginKernel {
  KernelKind kind;
  const char* name;  ///< Never null. Like every name, valid only during the call.
  std::uint32_t device;
  std::uint64_t* id;  ///< Forwarding the event writes here the id that its end will carry.
};

/// Not sent for a kernel whose begin the overlay dropped.
struct EndKernel {
  KernelKind kind;
  std::uint64_t id;
};

/// Not from Kokkos: the chain is loaded and nothing is initialized yet. The last time to refuse.
struct Setup {};

/// Not from Kokkos: the program is exiting and has not finalized. It still may, from a destructor.
struct Exit {
  int status;
};

}  // namespace kokkos_overlays
