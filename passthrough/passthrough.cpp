#include <kokkos_overlays/overlay.hpp>

/// Forwards everything: a tool behind it sees what it sees alone.
struct Passthrough {};

KOKKOS_OVERLAY(Passthrough, "PASSTHROUGH")
