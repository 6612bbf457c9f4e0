// A tool that is preloaded, as Darshan and TAU are.
#include <mpi.h>

#include <cstdio>

namespace {
int reductions = 0;
}

[[gnu::visibility("default")]] int MPI_Allreduce(const void* from, void* to, int count,
                                                 MPI_Datatype type, MPI_Op operation,
                                                 MPI_Comm communicator) {
  ++reductions;
  return PMPI_Allreduce(from, to, count, type, operation, communicator);
}

[[gnu::visibility("default")]] int MPI_Finalize() {
  std::printf("the tool saw %d reductions\n", reductions);
  return PMPI_Finalize();
}
