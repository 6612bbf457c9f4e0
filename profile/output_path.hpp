// The file that a rank's profile goes to.
#pragma once

#include <string>
#include <string_view>

#include "support/rank.hpp"

namespace kokkos_overlays::profile {

/// Expands `%r` (rank), `%p` (pid), `%h` (host), `%q{VAR}` and `%%`, and makes the path absolute.
/// Where the pattern could give two ranks the same name, `.<rank>` goes before the extension.
/// Throws std::invalid_argument with the cause.
std::string expand_output_path(std::string_view pattern, const support::Rank& rank);

}  // namespace kokkos_overlays::profile
