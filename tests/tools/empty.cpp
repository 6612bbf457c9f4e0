// The least that a tool can cost: the calls, and nothing in them. With FENCED it wants every kernel
// fenced, so its cost is that of the fences. With TIMING it reads the clock for each push and pop.
#include <cstdint>
#include <ctime>

namespace {

[[maybe_unused]] void region_event() {
#ifdef TIMING
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
#endif
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {
void kokkosp_begin_parallel_for(const char*, std::uint32_t, std::uint64_t*) {}
void kokkosp_end_parallel_for(std::uint64_t) {}
void kokkosp_begin_parallel_reduce(const char*, std::uint32_t, std::uint64_t*) {}
void kokkosp_end_parallel_reduce(std::uint64_t) {}
#ifndef FENCED
void kokkosp_request_tool_settings(std::uint32_t, bool* requires_global_fencing) {
  *requires_global_fencing = false;
}
void kokkosp_push_profile_region(const char*) { region_event(); }
void kokkosp_pop_profile_region() { region_event(); }
#endif
}
#pragma GCC visibility pop
