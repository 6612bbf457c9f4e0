// What follows from the MPI times of a run's ranks: their work, their waiting and their efficiency.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "profile/profile.hpp"

namespace kokkos_overlays::analysis {

/// The host code directly within each region, without its MPI calls. The empty path stands for the
/// code outside any region.
std::map<profile::Path, double> own_code_of(const profile::Profile& profile);
/// The time in MPI within each region and those in it. The empty path stands for the whole run.
std::map<profile::Path, double> mpi_within(const profile::Profile& profile);

/// The time outside MPI of one rank, whose MPI calls were measured. The rows lack their spreads.
std::vector<profile::WorkSpread> work_of(const profile::Profile& rank);

/// The time outside MPI of each rank of a merged profile, if all have it.
std::optional<std::vector<double>> work_by_rank(const profile::Profile& merged);

/// Derives the efficiencies and the waiting times of a profile of several ranks.
void add_mpi_metrics(profile::Profile& merged);

/// Outside regions, the first call is often one of the set-up, so this prefers the costliest place.
std::optional<profile::Source> source_of(const profile::MpiCall& call,
                                         const profile::Profile& profile);

/// `MPI_Allreduce at cg.cpp:57 in 'solve'`, or `MPI_Allreduce, mostly after the kernel 'dot'`.
std::string describe_call(const profile::MpiCall& call, const profile::Profile& profile);

}  // namespace kokkos_overlays::analysis
