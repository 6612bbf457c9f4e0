// The SDK of kokkos-overlays; docs/writing-an-overlay.md is its manual.
//
// An overlay is a struct with a member `on(const Event&, callback_chainer& next)` for each event
// that it cares about. All other events are forwarded. `on` is called from the program's threads,
// several at once.
//
// The namespace kokkos_overlays keeps working in later releases. Its namespace `experimental` is
// public too, but may change. The namespace `detail` is private.
#pragma once

#include "kokkos_overlays/detail/chainer.hpp"  // callback_chainer
#include "kokkos_overlays/detail/exports.hpp"
#include "kokkos_overlays/events.hpp"
#include "kokkos_overlays/messages.hpp"
#include "kokkos_overlays/setting.hpp"

/// Makes this library the overlay `Overlay`, whose settings are KOKKOS_TOOLS_<name>_*. Use it once,
/// outside any namespace.
#define KOKKOS_OVERLAY(Overlay, name) KO_DETAIL_DEFINE_PLUGIN(Overlay, name)
