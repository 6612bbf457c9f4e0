// A program under the sampler, and the MPI calls in its profile.
#pragma once

#include <map>

#include "profile/reader.hpp"
#include "support/text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/chain_run.hpp"

namespace ko_test {

using kokkos_overlays::profile::MpiCall;
using kokkos_overlays::profile::Profile;

struct Recorded : ChainRun {
  Profile profile;
};

inline Recorded record_calls(const std::string& list, Environment short_settings,
                             const Program& program, const ChainOptions& options = {}) {
  const Scratch folder;
  short_settings["SAMPLER_OUTPUT"] = folder / "p.json";
  const ChainRun run = run_chain(list, short_settings, program, options);
  INFO(run.err);
  REQUIRE(run.status == 0);
  return {run, kokkos_overlays::profile::read(folder / folder.files().at(0))};
}

using Counts = std::map<std::string, std::uint64_t>;

/// The keys are such as `solve/MPI_Send`.
inline Counts calls_of(const Profile& profile) {
  Counts counts;
  for (const MpiCall& row : profile.mpi) {
    Lines path = row.regions;
    path.push_back(row.name);
    counts[kokkos_overlays::support::join(path, "/")] += row.calls;
  }
  return counts;
}

inline const MpiCall& call_named(const Profile& profile, const std::string& name) {
  for (const MpiCall& row : profile.mpi) {
    if (row.name == name) return row;
  }
  throw std::runtime_error("the profile has no " + name);
}

}  // namespace ko_test
