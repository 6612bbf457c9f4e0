// A Kokkos tool that wants every kernel fenced and does nothing: its cost is the fences' alone.
#include <cstdint>

#pragma GCC visibility push(default)
extern "C" {
void kokkosp_begin_parallel_for(const char*, std::uint32_t, std::uint64_t*) {}
void kokkosp_begin_parallel_reduce(const char*, std::uint32_t, std::uint64_t*) {}
void kokkosp_end_parallel_for(std::uint64_t) {}
void kokkosp_end_parallel_reduce(std::uint64_t) {}
}
#pragma GCC visibility pop
