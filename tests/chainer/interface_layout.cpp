// Our structs must lie in memory as those of the installed Kokkos do.
#include <Kokkos_Core.hpp>

#include <cstddef>
#include <utility>

#include "kokkos_overlays/experimental/callbacks.hpp"

namespace {

namespace ko = kokkos_overlays;

template <class Ours, class Theirs>
constexpr bool same_shape = std::pair(sizeof(Ours), alignof(Ours)) == std::pair(sizeof(Theirs),
                                                                                alignof(Theirs));

static_assert(same_shape<ko::Space, Kokkos_Profiling_SpaceHandle>);
static_assert(same_shape<ko::DeviceInfo, Kokkos_Profiling_KokkosPDeviceInfo>);

static_assert(same_shape<ko::ToolSettings, Kokkos_Tools_ToolSettings>);
static_assert(offsetof(ko::ToolSettings, requires_global_fencing) ==
              offsetof(Kokkos_Tools_ToolSettings, requires_global_fencing));

static_assert(same_shape<ko::ToolActions, Kokkos_Tools_ToolProgrammingInterface>);
static_assert(offsetof(ko::ToolActions, fence) ==
              offsetof(Kokkos_Tools_ToolProgrammingInterface, fence));

static_assert(same_shape<ko::VariableValue, Kokkos_Tools_VariableValue>);
static_assert(offsetof(ko::VariableValue, value) == offsetof(Kokkos_Tools_VariableValue, value));
static_assert(offsetof(ko::VariableValue, metadata) ==
              offsetof(Kokkos_Tools_VariableValue, metadata));

// By its alias: older releases misspell the C name.
using TheirGoal = Kokkos::Tools::Experimental::OptimizationGoal;
static_assert(same_shape<ko::OptimizationGoal, TheirGoal>);
static_assert(offsetof(ko::OptimizationGoal, goal) == offsetof(TheirGoal, goal));

static_assert(ko::experimental::callback_names.size() == 34);

}  // namespace
