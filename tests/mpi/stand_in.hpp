// A few functions of an MPI library, whose work each test supplies. A datatype's handle is its
// size.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace stand_in {

using Word = std::uintptr_t;

/// Each call gives it its arguments, and returns its result.
[[gnu::visibility("default")]] extern std::function<int(const std::vector<Word>&)> work;

}  // namespace stand_in

#pragma GCC visibility push(default)
extern "C" {
using stand_in::Word;
int MPI_Send(Word buffer, Word count, Word type, Word destination, Word tag, Word communicator);
int MPI_Recv(Word buffer, Word count, Word type, Word source, Word tag, Word communicator,
             Word status);
int MPI_Test(Word request, Word flag, Word status);
int MPI_Allreduce(Word from, Word to, Word count, Word type, Word operation, Word communicator);
/// No function has more arguments.
int MPI_Rget_accumulate(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word,
                        Word);
}
#pragma GCC visibility pop

namespace stand_in {

/// Sums one value of that many bytes.
inline int all_reduce(Word bytes = 8) { return MPI_Allreduce(0, 0, 1, bytes, 0, 0); }

}  // namespace stand_in
