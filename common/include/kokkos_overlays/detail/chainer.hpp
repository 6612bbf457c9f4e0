// The complete callback_chainer.
#pragma once

#include "kokkos_overlays/detail/chainer_class.hpp"
#include "kokkos_overlays/detail/forward.hpp"

namespace kokkos_overlays {

template <class Event>
[[gnu::always_inline]] inline void callback_chainer::operator()(const Event& event) {
  detail::forward(*this, event);
}

template <class Event>
[[gnu::always_inline]] inline void callback_chainer::unfenced(const Event& event) {
  const detail::UnfencedScope scope(*this);
  detail::forward(*this, event);
}

}  // namespace kokkos_overlays
