// The runs of one side of a comparison, cut down to what is compared.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "profile/profile.hpp"
#include "profile/tally.hpp"

namespace kokkos_overlays::cli {

using profile::Interval;
using profile::Tally;

struct ComparedRun {
  std::string name;
  profile::Profile header;
  std::size_t ranks = 0;
  std::map<std::string, Tally> kernels;  ///< By name alone, so that a new region changes nothing.
};

using Side = std::vector<ComparedRun>;

struct Sides {
  Side before;
  Side after;
};

/// Each name is one run. Throws for bad input and for runs that cannot be compared.
Sides load_sides(const std::vector<std::string>& before, const std::vector<std::string>& after);

}  // namespace kokkos_overlays::cli
