// The SDK of kokkos-overlays; docs/writing-an-overlay.md is its manual.
//
// An overlay is a struct with a member `on(const Event&, callback_chainer& next)` for each event
// that it cares about. All other events are forwarded. `on` is called from the program's threads,
// several at once.
//
// Public, and kept in later releases: the event structs, callback_chainer, Setting, warn and
// KOKKOS_OVERLAY. Whatever is in the namespace `detail` may change.
#pragma once

#include "kokkos_overlays/detail/chainer.hpp"   // callback_chainer
#include "kokkos_overlays/detail/events.hpp"    // the events
#include "kokkos_overlays/detail/messages.hpp"  // warn
#include "kokkos_overlays/detail/runtime.hpp"
#include "kokkos_overlays/detail/setting.hpp"  // Setting

/// Makes this library the overlay `Overlay`, whose settings are KOKKOS_TOOLS_<name>_*. Use it once,
/// outside any namespace.
#define KOKKOS_OVERLAY(Overlay, name) KO_DETAIL_DEFINE_PLUGIN(Overlay, name)
