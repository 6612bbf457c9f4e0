// The libraries on Kokkos that a user calls, but will not edit.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace kokkos_overlays::analysis {

/// Whether `holds` is true for the namespace of any. Their labels and files begin with it too.
template <class Predicate>
bool any_library(Predicate holds) {
  constexpr std::array<std::string_view, 10> names{
      "Kokkos",      "KokkosBlas",    "KokkosSparse", "KokkosKernels", "KokkosLapack",
      "KokkosGraph", "KokkosBatched", "Tpetra",       "Teuchos",       "Belos"};
  return std::any_of(names.begin(), names.end(), holds);
}

}  // namespace kokkos_overlays::analysis
