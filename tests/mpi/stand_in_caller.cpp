// A library that calls MPI.
#include "tests/mpi/stand_in.hpp"

extern "C" [[gnu::visibility("default")]] int reduce() { return stand_in::all_reduce(); }
