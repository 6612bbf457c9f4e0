// From the names on the command line to a merged run.
#pragma once

#include <string>
#include <vector>

#include "analysis/run.hpp"

namespace kokkos_overlays::cli {

/// The profiles that a name stands for: a file, the `.json` files of a folder, or for a missing
/// `run.json` the `run.0.json`, `run.1.json`... that ranks wrote in its place. Throws if none.
std::vector<std::string> profile_files(const std::string& name);

/// Reads and merges the files. Throws with the file's name and the cause.
analysis::Run load_run(const std::vector<std::string>& files);

}  // namespace kokkos_overlays::cli
