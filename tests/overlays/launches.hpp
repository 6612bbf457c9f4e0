// The simplest programs for the filter.
#pragma once

#include "tests/support/chain_run.hpp"

namespace ko_test {

inline Program launches(const Lines& names) {
  return [=](const FakeKokkos& kokkos) {
    for (const std::string& name : names) kokkos.launch(name);
  };
}

/// Those of `names` that reach a tool behind the filter.
inline Lines passing(const Environment& short_settings, const Lines& names) {
  return run_chain("filter;a", short_settings, launches(names)).kernels();
}

}  // namespace ko_test
