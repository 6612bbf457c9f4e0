#include <atomic>
#include <kokkos_overlays/overlay.hpp>

namespace ko = kokkos_overlays;

/// Hides a program's first launches, which are slow and untypical, from the next tool.
struct WarmUp {
  ko::Setting<std::uint64_t> hidden{"LAUNCHES", 100, "How many launches to hide"};
  std::atomic<std::uint64_t> seen{0};

  void on(const ko::BeginKernel& event, ko::callback_chainer& next) {
    if (++seen > *hidden) next(event);
  }
};

KOKKOS_OVERLAY(WarmUp, "WARM_UP")
