// `kokkos-overlay diff`: did a change slow the program down?
#pragma once

#include <string>
#include <vector>

#include "analysis/diff/gate.hpp"

namespace kokkos_overlays::cli {

struct DiffOptions {
  std::vector<std::string> pair;  ///< The short form: one run before and one after.
  std::vector<std::string> before;
  std::vector<std::string> after;
  std::vector<analysis::Group> groups;
  analysis::Gate gate;
  std::string format = "table";
};

/// Returns the exit status: 1 if the gate fails, or else 0.
int diff(const DiffOptions& options);

}  // namespace kokkos_overlays::cli
