#include "tests/gpu/spin.hpp"

namespace ko_test::gpu {
namespace {

/// Not clock64(): that counts cycles, whose length changes with load and temperature.
__device__ std::uint64_t device_nanoseconds() {
  std::uint64_t time;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

template <int copy>
__global__ void spin(std::uint64_t nanoseconds) {
  const std::uint64_t start = device_nanoseconds();
  while (device_nanoseconds() - start < nanoseconds) {
  }
}

}  // namespace

cudaError_t launch_spin(cudaStream_t stream, std::uint64_t nanoseconds, bool other) {
  const auto kernel = other ? spin<1> : spin<0>;
  kernel<<<1, 1, 0, stream>>>(nanoseconds);
  return cudaGetLastError();
}

}  // namespace ko_test::gpu
