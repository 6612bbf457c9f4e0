// The C functions that an overlay exports.
#pragma once

#include "kokkos_overlays/detail/runtime.hpp"

#define KO_DETAIL_EXPORT extern "C" [[gnu::visibility("default")]]

#define KO_DETAIL_EXPORT_EVENT(Event, symbol, pairs)                    \
  KO_DETAIL_EXPORT void kokkosp_##symbol(KO_DETAIL_PARAMETERS(pairs)) { \
    ThisRuntime::enter<Event>(KO_DETAIL_NAMES(pairs));                  \
  }

#define KO_DETAIL_EXPORT_KERNEL(kind, text)                                              \
  KO_DETAIL_EXPORT void kokkosp_begin_##kind(const char* name, std::uint32_t device,     \
                                             std::uint64_t* id) {                        \
    ThisRuntime::enter<BeginKernel>(KindConstant<KernelKind::kind>(), name, device, id); \
  }                                                                                      \
  KO_DETAIL_EXPORT void kokkosp_end_##kind(std::uint64_t id) {                           \
    ThisRuntime::enter<EndKernel>(KindConstant<KernelKind::kind>(), id);                 \
  }

// Kokkos tunes its own policies as soon as a tool exports this callback, and up to version 4.7 that
// changes the results of MDRange kernels. The export is therefore an indirect function: dlsym calls
// the resolver, and finds no symbol when the resolver returns null.
#define KO_DETAIL_EXPORT_TUNING(Event, symbol, pairs)                                        \
  static void enter_##symbol(KO_DETAIL_PARAMETERS(pairs)) {                                  \
    ThisRuntime::enter<Event>(KO_DETAIL_NAMES(pairs));                                       \
  }                                                                                          \
  extern "C" [[gnu::visibility("hidden")]] decltype(&enter_##symbol) ko_resolve_##symbol() { \
    return chain_tunes() ? enter_##symbol : nullptr;                                         \
  }                                                                                          \
  KO_DETAIL_EXPORT                                                                           \
  [[gnu::ifunc("ko_resolve_" #symbol)]] void kokkosp_##symbol(KO_DETAIL_PARAMETERS(pairs));

#define KO_DETAIL_DEFINE_PLUGIN(Overlay, name)                                        \
  using KokkosOverlaysRuntime = ::kokkos_overlays::detail::Runtime<Overlay>;          \
  namespace kokkos_overlays::detail {                                                 \
  using ThisRuntime = ::KokkosOverlaysRuntime;                                        \
  const Plugin plugin = ThisRuntime::describe(name);                                  \
  KO_DETAIL_CALLBACK_LIST(KO_DETAIL_EXPORT_EVENT, KO_DETAIL_EXPORT_KERNEL,            \
                          KO_DETAIL_EXPORT_TUNING)                                    \
  KO_DETAIL_EXPORT const Downstream* kokkosp_overlay_link(const Upstream* upstream) { \
    return link(upstream);                                                            \
  }                                                                                   \
  }
