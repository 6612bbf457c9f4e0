// Where in the source a piece of advice applies.
#pragma once

#include <cstdint>
#include <vector>

#include "analysis/advice/advice.hpp"

namespace kokkos_overlays::analysis::advice {

/// What a rule's subjects name. A subject that is no such thing is taken for a kernel.
enum class Names : std::uint8_t { no_code, kernel, label, copy, fence, mpi, region, host_code };

/// The lines that are known, in the order of the subjects.
std::vector<profile::Source> sources_of(const Advice& advice, Names names,
                                        const profile::Profile& tables);

}  // namespace kokkos_overlays::analysis::advice
