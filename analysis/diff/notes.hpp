// What a reader must know about how a comparison was made, and about what it leaves out.
#pragma once

#include <string>
#include <vector>

#include "analysis/diff/comparison.hpp"

namespace kokkos_overlays::analysis {

/// `method` is the one by which the kernels were compared.
std::vector<std::string> notes_on(const Comparison& comparison, const Sides& sides,
                                  const Method& method);

}  // namespace kokkos_overlays::analysis
