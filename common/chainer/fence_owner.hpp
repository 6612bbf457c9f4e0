// What the first overlay does for all: the one real fence, and the watch over running kernels.
#pragma once

#include <string>
#include <vector>

#include "kokkos_overlays/detail/link.hpp"

namespace kokkos_overlays::detail {

/// This library's services. Only those of the first overlay are used.
extern const Owner own_services;

struct OpenKernels {
  std::uint64_t count = 0;
  std::vector<std::string> names;  ///< A few of them.
  bool any_on_host = false;
};
/// Those that reached this overlay.
OpenKernels open_kernels();
void warn_of_open_kernels();

/// Sets where re-entering events go, for a scope.
class Divert {
 public:
  Divert(EventState& event, const CallbackTable* table) : event_(event), before_(event.divert) {
    event.divert = table;
  }
  Divert(const Divert&) = delete;
  Divert& operator=(const Divert&) = delete;
  ~Divert() { event_.divert = before_; }

 private:
  EventState& event_;
  const CallbackTable* before_;
};

}  // namespace kokkos_overlays::detail
