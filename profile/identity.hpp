// The keys that say which run a profile is of.
#pragma once

#include <string>

#include "support/rank.hpp"

namespace kokkos_overlays::profile {

/// `record` passes these to all programs that it runs: its `record_id`, and in octal the
/// permissions of the profile that it removed. The lines of `record --dry-run` have neither.
inline constexpr const char* record_id_variable = "KP_RECORD_ID";
inline constexpr const char* record_mode_variable = "KP_RECORD_MODE";

/// An id for a run or a recording, at which all ranks of a launch arrive without communicating.
/// `earlier` is the id in the file that this rank replaces or comes after. It keeps two runs apart
/// where the launcher has no id for each launch, or uses one again. Runs into different names can
/// then share an id.
std::string new_id(const support::Rank& rank, const std::string& earlier);

/// The id without the count of runs.
std::string launch_of(const std::string& id);

/// The seconds since 1970, in whole microseconds.
double unix_time();
/// Such a time as `2026-03-01T14:05:07Z`.
std::string utc_text(double time);

}  // namespace kokkos_overlays::profile
