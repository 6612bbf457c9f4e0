// The functions that take the place of MPI's in the program's offset tables.
#pragma once

#include "probes/mpi/call.hpp"

namespace kokkos_overlays::probes::mpi {

/// All wrappers give their calls to it. Set it before the first is used.
void set_handler(Handler handler);

/// The address of a wrapper that leads to `target`. A function can have several targets at once:
/// that of the library, that of a PMPI tool, and those with large counts. The result is 0 if it has
/// too many. One thread at a time may call this.
Word wrapper_for(const Function& function, const Target& target);

}  // namespace kokkos_overlays::probes::mpi
