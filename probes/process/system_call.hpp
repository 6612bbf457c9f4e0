// The system call in which a thread is blocked.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "probes/process/system_files.hpp"

namespace kokkos_overlays::probes {

/// Its name, or its number if it is a rare one. It is empty while the thread runs.
std::optional<std::string> blocking_call(pid_t thread, const SystemFiles& files);

}  // namespace kokkos_overlays::probes
