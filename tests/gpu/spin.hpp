#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

namespace ko_test::gpu {

/// Launches one thread that keeps the stream busy for that long. `other` chooses a second copy of
/// the kernel.
cudaError_t launch_spin(cudaStream_t stream, std::uint64_t nanoseconds, bool other = false);

}  // namespace ko_test::gpu
