// The forms that a comparison can take.
#pragma once

#include <cstddef>
#include <string>

#include "analysis/diff/comparison.hpp"
#include "analysis/diff/gate.hpp"

namespace kokkos_overlays::cli {

std::string as_table(const analysis::Comparison& comparison, const analysis::Gate& gate,
                     std::size_t width);
std::string as_markdown(const analysis::Comparison& comparison, const analysis::Gate& gate);
std::string as_json(const analysis::Comparison& comparison, const analysis::Gate& gate);

/// The words that all forms use.
const char* name_of(analysis::Verdict verdict);

}  // namespace kokkos_overlays::cli
