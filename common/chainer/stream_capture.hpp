// Tells whether the program is capturing a CUDA or HIP graph. A fence is illegal then: it fails,
// Kokkos aborts on the failure, and the capture is lost.
#pragma once

#include <cstdint>

namespace kokkos_overlays::detail {

/// Looks for a CUDA driver and a HIP runtime that the program has loaded. It loads none.
void find_drivers();

/// Whether a blocking stream is being captured. Neither driver has such a query for non-blocking
/// streams, and CUDA's covers only the calling thread's context. `device` is the id that is about
/// to be fenced. HIP is asked only once such an id has been one of its own, since any call starts
/// it.
bool driver_is_capturing(std::uint32_t device = 0);

}  // namespace kokkos_overlays::detail
