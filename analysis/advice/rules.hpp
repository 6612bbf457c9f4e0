// The list of rules. To add one, write its file in rules/ and name it here.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "analysis/advice/advice.hpp"
#include "analysis/advice/context.hpp"
#include "analysis/advice/sources.hpp"

namespace kokkos_overlays::analysis::advice {

/// What a profile must hold for a rule to apply.
enum class Needs : std::uint8_t { kernels, whole_run, successors };

/// A rule returns savings that are summed over the ranks, as the times in the tables are. `advise`
/// names the rule in them, drops the small ones, and turns them into wall time.
using Finder = std::vector<Advice>(Context& context);

struct Rule {
  const char* name;
  Needs needs;
  Finder* find;
  Names names = Names::no_code;
  bool is_misled_by_hang = false;
};

Finder find_chains, find_repeated_views, find_copies, find_fences, find_imbalance, find_host_code;
Finder find_costly_mpi;
Finder find_shared_cores, find_idle_cores, find_shared_gpus, find_debug_options, find_memory_growth;

/// `mpi` and `host-code` come last, because they get the time that no other rule has explained.
inline constexpr std::array rules{
    Rule{"placement", Needs::kernels, find_shared_cores},
    Rule{"placement", Needs::kernels, find_idle_cores},
    Rule{"placement", Needs::kernels, find_shared_gpus},
    Rule{"build", Needs::kernels, find_debug_options},
    Rule{"memory-growth", Needs::kernels, find_memory_growth, Names::label},
    Rule{"fuse", Needs::successors, find_chains, Names::kernel},
    Rule{"reuse-view", Needs::kernels, find_repeated_views, Names::label},
    Rule{"copy", Needs::whole_run, find_copies, Names::copy},
    Rule{"fence", Needs::whole_run, find_fences, Names::fence},
    Rule{"imbalance", Needs::kernels, find_imbalance, Names::region, true},
    Rule{"mpi", Needs::kernels, find_costly_mpi, Names::mpi, true},
    Rule{"host-code", Needs::whole_run, find_host_code, Names::host_code, true}};

}  // namespace kokkos_overlays::analysis::advice
