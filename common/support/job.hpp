// What the environment says about the job: its id, that of this launch, and whether it must run.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "support/rank.hpp"

namespace kokkos_overlays::support {

/// The variable's value, or nothing.
std::string variable(const char* name);
/// The value of the first of them that has one, or nothing.
std::string first_variable(std::initializer_list<const char*> names);

/// The batch job's id. It is empty outside a job.
std::string job_id();

/// The launcher's name for this launch, which is the same on all ranks. It is empty for a launcher
/// that has none, such as MPICH's.
std::string launch_id(const Rank& rank);

/// A name from launchers.hpp, or nothing.
std::string launcher_name();

/// The login name, or without one the user's number.
std::string user_name();

inline constexpr const char* on_error_variable = "KOKKOS_TOOLS_OVERLAY_ON_ERROR";
/// Whether this value of that variable is `warn`.
bool says_warn(std::string_view value);
inline bool errors_only_warn() { return says_warn(variable(on_error_variable)); }

}  // namespace kokkos_overlays::support
