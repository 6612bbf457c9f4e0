// Finds the runs that the names on the command line stand for, and the state of each rank.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "analysis/status.hpp"

namespace kokkos_overlays::cli {

struct FoundRun {
  std::string name;  ///< What `report` takes for this run, or else its first file.
  std::vector<analysis::RankStatus> ranks;
  std::vector<std::string> files;  ///< That of each rank. They can be read during the visit.
};

/// Visits each run. A folder is searched at any depth, and only one folder's headers are in memory
/// at a time. It says which names and files could not be used, and returns whether all could.
bool find_runs(const std::vector<std::string>& names,
               const std::function<void(const FoundRun&)>& visit);

}  // namespace kokkos_overlays::cli
