#pragma once

namespace ko_test::gpu {

/// Prints what the two timers' calls cost on the open device, and what each reads for a kernel.
void print_costs();
/// What a launch costs before, while and after CUPTI is in use. It ends with `cuptiFinalize`.
void print_cost_of_idle_cupti();

}  // namespace ko_test::gpu
