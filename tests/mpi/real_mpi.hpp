// Starts program.cpp under each real MPI.
#pragma once

#include <filesystem>

#include "tests/cli/support.hpp"
#include "tests/support/chain_run.hpp"

namespace ko_test {

struct RealMpi {
  std::string name;  ///< `openmpi` or `mpich`.

  std::string program(const std::string& form = "lazy") const {
    return in_build("bin/mpi_" + name + "_" + form);
  }
  bool is_built() const { return std::filesystem::exists(program()); }

  /// The ranks write `run/p.RANK.json`.
  Words on_two_ranks(const Words& command, const std::string& list = "sampler") const {
    Words words{"mpirun." + name, "-n", "2"};
    if (name == "openmpi")
      words = words + Words{"--allow-run-as-root", "--oversubscribe", "--bind-to", "none"};
    return words +
           Words{"env", "KOKKOS_TOOLS_LIBS=" + library_list(list),
                 "KOKKOS_TOOLS_SAMPLER_OUTPUT=run/p.json"} +
           command;
  }
};

inline constexpr const char* no_real_mpi = "that MPI is not installed, or the build is sanitized";

}  // namespace ko_test
