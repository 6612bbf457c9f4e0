// The forms that a comparison can take.
#pragma once

#include <cstddef>
#include <string>

#include "cli/diff/comparison.hpp"
#include "cli/diff/gate.hpp"

namespace kokkos_overlays::cli {

std::string as_table(const Comparison& comparison, const Gate& gate, std::size_t width);
std::string as_json(const Comparison& comparison, const Gate& gate);

}  // namespace kokkos_overlays::cli
