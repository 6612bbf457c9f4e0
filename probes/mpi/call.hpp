// One call of an MPI function, on its way from the program to the library.
//
// No MPI header is needed. Every argument of these functions is an integer or a pointer, and so
// takes one register or one word of the stack, whichever type an MPI gives its handles.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "probes/mpi/functions.hpp"

namespace kokkos_overlays::probes::mpi {

using Word = std::uintptr_t;

/// What is asked of the library about a call's arguments. None of these communicates.
struct Queries {
  int (*type_size)(Word type, int* size) = nullptr;
  int (*comm_size)(Word communicator, int* size) = nullptr;
  int (*comm_test_inter)(Word communicator, int* is_inter) = nullptr;
};

/// Where a wrapper leads.
struct Target {
  Word address = 0;
  bool has_large_counts = false;  ///< It is the form `MPI_X_c`.
  const Queries* queries = nullptr;
};

struct Call {
  const Function& function;
  const Target& target;
  const Word* arguments;
  /// Passes as many arguments as the function has.
  int (*invoke)(Word address, const Word* arguments);

  /// Makes the call that the program meant to make, and returns its result. `after(result)`
  /// follows, also if an error handler throws.
  template <class After>
  [[gnu::always_inline]] int run_then(After&& after) const {
    struct Ending {
      After& after;
      int result = -1;
      ~Ending() { after(result); }
    } ending{after};
    return ending.result = invoke(target.address, arguments);
  }

  /// These two are negative for a wildcard, and where the function has none.
  int peer() const { return integer(function.peer); }
  int tag() const { return integer(function.tag); }

  /// The size of this rank's data, if the arguments give it. Ask only after the call, with its
  /// result: a query about a handle that the library has not accepted would end the job. It may be
  /// wrong if another thread frees the datatype during the call.
  std::optional<std::uint64_t> bytes(int result) const {
    if (function.type == Function::none) return std::nullopt;
    // A negative destination is MPI_PROC_NULL.
    if (result != 0 || is_negative(function.destination)) return 0;
    // On the root's side of an intercommunicator, most arguments are ignored and may be invalid.
    if (is_negative(function.root)) return std::nullopt;
    const bool in_place = is_in_place();
    const std::int8_t type = in_place ? function.type_in_place : function.type;
    if (type == Function::none) return std::nullopt;

    const std::int64_t count = elements(in_place ? function.count_in_place : function.count);
    if (count == 0) return 0;  // Some libraries then accept any datatype.
    int size = -1;
    if (count > 0) target.queries->type_size(arguments[type], &size);
    if (size < 0) return std::nullopt;
    return static_cast<std::uint64_t>(count) * static_cast<std::uint64_t>(size);
  }

 private:
  /// The upper half of the word is undefined.
  int integer(std::int8_t place) const {
    return place == Function::none ? -1 : static_cast<int>(arguments[place]);
  }
  bool is_negative(std::int8_t place) const {
    return place != Function::none && integer(place) < 0;
  }

  /// MPI_IN_PLACE is 1 in Open MPI and the standard ABI, and -1 in MPICH and its descendants.
  bool is_in_place() const {
    return function.buffer != Function::none &&
           (arguments[function.buffer] == 1 || arguments[function.buffer] == ~Word{0});
  }

  /// These two are negative if the number is unknown.
  std::int64_t elements(std::int8_t place) const {
    if (place == Function::none) return 1;
    return function.communicator == Function::none ? count_at(place)
                                                   : elements_for_all_ranks(place);
  }
  std::int64_t elements_for_all_ranks(std::int8_t place) const;
  std::int64_t count_at(std::int8_t place) const {
    return target.has_large_counts ? static_cast<std::int64_t>(arguments[place]) : integer(place);
  }
};

/// It calls `run_then` exactly once, and returns its result.
using Handler = int (*)(const Call& call);

}  // namespace kokkos_overlays::probes::mpi
