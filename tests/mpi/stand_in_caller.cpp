// A library that calls MPI.
#include "tests/mpi/stand_in.hpp"

extern "C" [[gnu::visibility("default")]] int reduce(Word type) {
  return stand_in::all_reduce(type);
}
