// A Kokkos tool that times every launch, by other means than the sampler's, and at the end prints
// `witness <seconds> <name>` for each. Kernels must not nest. By WITNESS_CLOCK:
//
//   events  the time between two device events around the launch, on an idle device
//   host    how long the launch held up the host; this waits for nothing
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <string>

#include "kokkos_overlays/interface.hpp"
#include "tests/gpu/gpu.hpp"
#include "tests/support/simulated_device.hpp"

namespace {

struct Launch {
  std::string name;
  double seconds;
};

std::deque<Launch> launches;
bool by_events = false;
double begun = 0;

void begin(const char* name) {
  launches.push_back({name, 0});
  if (by_events) ko_test::gpu::start_event_timer();
  begun = ko_test::now();
}

void end() {
  launches.back().seconds = by_events ? ko_test::gpu::stop_event_timer() : ko_test::now() - begun;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

void kokkosp_request_tool_settings(std::uint32_t, kokkos_overlays::ToolSettings* settings) {
  settings->requires_global_fencing = false;
  const char* clock = std::getenv("WITNESS_CLOCK");
  by_events = clock != nullptr && std::string(clock) == "events";
}

void kokkosp_begin_parallel_for(const char* name, std::uint32_t, std::uint64_t*) { begin(name); }
void kokkosp_begin_parallel_reduce(const char* name, std::uint32_t, std::uint64_t*) { begin(name); }
void kokkosp_end_parallel_for(std::uint64_t) { end(); }
void kokkosp_end_parallel_reduce(std::uint64_t) { end(); }

void kokkosp_finalize_library() {
  for (const Launch& launch : launches) {
    std::printf("witness %.9f %s\n", launch.seconds, launch.name.c_str());
  }
}
}
#pragma GCC visibility pop
