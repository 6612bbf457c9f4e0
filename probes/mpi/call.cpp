#include "probes/mpi/call.hpp"

#include <numeric>

namespace kokkos_overlays::probes::mpi {
namespace {

/// MPI_IN_PLACE is 1 in Open MPI and the standard ABI, and -1 in MPICH and its descendants.
bool is_in_place(Word buffer) { return buffer == 1 || buffer == ~Word{0}; }

template <class Count>
std::int64_t sum_of_counts(Word array, int size) {
  const auto* counts = reinterpret_cast<const Count*>(array);
  return std::accumulate(counts, counts + size, std::int64_t{0});
}

}  // namespace

std::optional<std::int64_t> Call::elements(std::int8_t place) const {
  if (place == Function::none) return 1;
  const Word word = arguments[place];
  const std::int64_t count =
      target.has_large_counts ? static_cast<std::int64_t>(word) : integer(place);
  if (function.communicator == Function::none) return count;

  const Word communicator = arguments[function.communicator];
  int is_inter = 1;
  int ranks = 0;
  target.queries->comm_test_inter(communicator, &is_inter);
  if (is_inter != 0 || target.queries->comm_size(communicator, &ranks) != 0) return std::nullopt;
  if (function.signature[function.count] == 'a') return count * ranks;
  return target.has_large_counts ? sum_of_counts<std::int64_t>(word, ranks)
                                 : sum_of_counts<int>(word, ranks);
}

std::optional<std::uint64_t> Call::bytes(int result) const {
  if (function.type == Function::none) return std::nullopt;
  // A negative destination is MPI_PROC_NULL.
  if (result != 0 || (function.destination != Function::none && integer(function.destination) < 0))
    return 0;
  // On the root's side of an intercommunicator, most arguments are ignored and may be invalid.
  if (function.root != Function::none && integer(function.root) < 0) return std::nullopt;
  const bool in_place =
      function.buffer != Function::none && is_in_place(arguments[function.buffer]);
  const std::int8_t type = in_place ? function.type_in_place : function.type;
  if (type == Function::none) return std::nullopt;

  const std::optional<std::int64_t> count =
      elements(in_place ? function.count_in_place : function.count);
  if (count == 0) return 0;  // Some libraries then accept any datatype.
  int size = -1;
  if (count > 0) target.queries->type_size(arguments[type], &size);
  if (size < 0) return std::nullopt;
  return static_cast<std::uint64_t>(*count) * static_cast<std::uint64_t>(size);
}

}  // namespace kokkos_overlays::probes::mpi
