// An overlay that answers every tuning request with 42.
#include <kokkos_overlays/overlay.hpp>

namespace ko = kokkos_overlays;

struct Answering {
  static void on(const ko::RequestValues& event, ko::callback_chainer&) {
    for (std::size_t i = 0; i < event.output_count; ++i) event.outputs[i].value.int_value = 42;
  }
};

KOKKOS_OVERLAY(Answering, "ANSWERING")
