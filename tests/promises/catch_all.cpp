// An overlay with a template `on` for all events, which release 0.2 does not count as a tuner.
//
// It must compile with every SDK from 0.2 on. If it stops compiling, mend the SDK.
#include <iostream>
#include <kokkos_overlays/overlay.hpp>
#include <type_traits>

namespace ko = kokkos_overlays;

struct CatchAll {
  template <class Event>
  void on(const Event& event, ko::callback_chainer& next) {
    if constexpr (std::is_same_v<Event, ko::BeginKernel>) std::cout << event.name << std::endl;
    if constexpr (!std::is_same_v<Event, ko::Setup>) next(event);
  }
};

KOKKOS_OVERLAY(CatchAll, "CATCH_ALL")
