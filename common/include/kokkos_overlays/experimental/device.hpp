// The parts of the device id that Kokkos sends with a kernel or a fence.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace kokkos_overlays::experimental {

/// The top byte of a device id. Kokkos 3.6.00 has the back end where the others have the GPU's
/// number, and is known by that, because Serial, whose top byte is 0, has no GPU.
constexpr std::uint32_t backend_of(std::uint32_t device) {
  return device >> (device >> 24U != 0 ? 24U : 17U);
}

/// The GPU's number, in the seven bits below the back end. A fence's id does not hold it.
constexpr std::uint32_t ordinal_of(std::uint32_t device) {
  return device >> 24U != 0 ? (device >> 17U) & 0x7fU : 0;
}

/// In a fence event, instance 0 stands for the whole device.
constexpr std::uint32_t instance_of(std::uint32_t device) { return device & 0x1ffffU; }

/// Whether a fence waits only for the stream of Kokkos's own copies.
constexpr bool is_copy_fence(std::uint32_t device) { return instance_of(device) == 0x1ffffU; }

inline constexpr std::uint32_t cuda_backend = 2;
/// An id for a global fence of CUDA.
inline constexpr std::uint32_t cuda_device = cuda_backend << 24U;

inline constexpr std::array<std::string_view, 9> backend_names{
    "Serial", "OpenMP", "Cuda", "HIP", "OpenMPTarget", "HPX", "Threads", "SYCL", "OpenACC"};

constexpr std::string_view backend_name(std::uint32_t backend) {
  return backend < backend_names.size() ? backend_names[backend] : "Unknown";
}

/// Serial, OpenMP, HPX and Threads.
constexpr bool runs_on_host(std::uint32_t backend) {
  return backend < 8 && ((0b1100011U >> backend) & 1U) != 0;
}

/// Whether a kernel has finished when its launch returns. HPX runs on the host, but does not wait.
constexpr bool is_synchronous(std::uint32_t backend) {
  return runs_on_host(backend) && backend != 5;
}

constexpr bool is_synchronous_id(std::uint32_t device) {
  return is_synchronous(backend_of(device));
}

}  // namespace kokkos_overlays::experimental
