// This process's place in a parallel job, learnt from the launcher's variables and not from MPI,
// which may be absent or already finalized.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace kokkos_overlays::support {

struct Rank {
  std::uint64_t index = 0;
  std::optional<std::uint64_t> count = 1;  ///< Empty where the launcher does not tell.
  std::string variable;                    ///< Where `index` came from; empty without a launcher.

  bool launched() const { return !variable.empty(); }
  bool has_peers() const { return count != std::uint64_t{1}; }
};

Rank find_rank();
/// The result of the first call of `find_rank`, which later changes of the environment do not
/// affect.
const Rank& own_rank();
std::string host_name();

}  // namespace kokkos_overlays::support
