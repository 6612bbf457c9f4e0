// With SERIAL it has no profiling interface, like the stubs that programs use for one process.
#include "tests/mpi/stand_in.hpp"

#include <cstdlib>
#include <cstring>

std::function<int(const std::vector<Word>&)> stand_in::work = [](const auto&) { return 0; };

using stand_in::work;

int MPI_Send(Word buffer, Word count, Word type, Word destination, Word tag, Word communicator) {
  return work({buffer, count, type, destination, tag, communicator});
}

int MPI_Recv(Word buffer, Word count, Word type, Word source, Word tag, Word communicator,
             Word status) {
  return work({buffer, count, type, source, tag, communicator, status});
}

int MPI_Test(Word request, Word flag, Word status) { return work({request, flag, status}); }

int MPI_Allreduce(Word from, Word to, Word count, Word type, Word operation, Word communicator) {
  return work({from, to, count, type, operation, communicator});
}

int MPI_Rget_accumulate(Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i,
                        Word j, Word k, Word l, Word m) {
  return work({a, b, c, d, e, f, g, h, i, j, k, l, m});
}

#ifndef SERIAL
#pragma GCC visibility push(default)
extern "C" {

int PMPI_Type_size(Word type, int* size) {
  if (type == 0) std::abort();
  *size = static_cast<int>(type);
  return 0;
}
int PMPI_Comm_size(Word /*communicator*/, int* /*size*/) { std::abort(); }
int PMPI_Comm_test_inter(Word /*communicator*/, int* /*is_inter*/) { std::abort(); }

int PMPI_Get_library_version(char* text, int* length) {
  *length =
      static_cast<int>(std::strlen(std::strcpy(text, "Stand-in  MPI\t1.0, built today\nmore")));
  return 0;
}
}
#pragma GCC visibility pop
#endif
