// Collects what is compared from the tables of the runs, under the names that matching chose.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/diff/change.hpp"
#include "analysis/diff/matching.hpp"
#include "analysis/diff/side.hpp"

namespace kokkos_overlays::analysis {

/// The keys are those of `Change::key`. Only regions are told apart by the regions around them,
/// so a new region changes nothing else.
using Subjects = std::map<std::vector<std::string>, Subject>;

/// The wall time of the rank that ran longest.
Subject wall_subject(const Sides& sides);
/// Each part of the breakdown under its key, as a mean over the ranks. `mpi_apart` makes MPI a part
/// of its own, and takes it out of the host code.
Subjects breakdown_subjects(const Sides& sides, bool mpi_apart);
Subjects kernel_subjects(const Sides& sides, const Matching& matching);
/// The empty path holds the host code outside any region.
Subjects region_subjects(const Sides& sides, const Matching& matching);
Subjects copy_subjects(const Sides& sides, const Matching& matching);
Subjects fence_subjects(const Sides& sides, const Matching& matching);
bool all_measure_mpi(const Sides& sides);
Subjects mpi_subjects(const Sides& sides);
/// The functions of the host code. There are none unless all runs took samples.
Subjects function_subjects(const Sides& sides);
/// The peak of each memory space, in `bytes`.
Subjects memory_subjects(const Sides& sides);

/// A subject that no run has, to which `add` adds others.
Subject empty_subject(const Sides& sides);
void add(Subject& sum, const Subject& part);
/// The same without the time of the kernels that ran within its kernels.
Subject without_nested(Subject subject);

}  // namespace kokkos_overlays::analysis
