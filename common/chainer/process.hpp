// This process within its job, and the checks that may change its exit status.
#pragma once

#include <cstdint>
#include <string_view>

#include "support/rank.hpp"

namespace kokkos_overlays::detail {

const support::Rank& own_rank();

enum class CheckLevel : std::uint8_t { off, warn, error };
constexpr const char* keywords(CheckLevel) { return "off, warn, error"; }

/// Prints a finding: not at all, as a routine warning, or as this rank's error.
void report(CheckLevel level, std::string_view finding);

/// At level `error`, turns an exit status of 0 into 3. Call it at Finalize or Exit, not before:
/// other overlays' Exit must see the program's own status.
void fail_check(CheckLevel level);

}  // namespace kokkos_overlays::detail
