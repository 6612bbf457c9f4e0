// What the three rules on placement share.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analysis/advice/advice.hpp"
#include "analysis/advice/context.hpp"
#include "support/launchers.hpp"

namespace kokkos_overlays::analysis::advice {

/// Advice that saves so much wall time, and has no text yet.
Advice placement_advice(double wall_seconds, const Context& context);

/// `On node 'n7', ranks 0-1`, as the start of a sentence.
std::string name_ranks(std::vector<std::uint64_t> ranks, const Host& host);
/// A further sentence that lists the ranks, if they are more than have been `named`.
std::string name_all_ranks(std::vector<std::uint64_t> ranks, std::size_t named);

/// It is null if no known launcher started the process.
const support::Launcher* launcher_of(const profile::Process& process);
/// `, with srun --cpus-per-task=4 --cpu-bind=cores`
std::string how_to_give_cores(const profile::Process& process, std::uint64_t cores);

}  // namespace kokkos_overlays::analysis::advice
