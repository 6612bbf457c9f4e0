#pragma once

#include "tests/support/chain_run.hpp"

namespace ko_test {

/// The short names of those that are built.
inline Lines all_overlays() {
  Lines names{"passthrough", "sampler", "filter", "tee", "guard", "mpi"};
#ifdef KO_HAS_NSIGHT
  names.emplace_back("nsight");
#endif
  return names;
}

}  // namespace ko_test
