// The parts of the device id that Kokkos sends with a kernel or a fence.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace kokkos_overlays::experimental {

/// The top byte of a device id.
constexpr std::uint32_t backend_of(std::uint32_t device) { return device >> 24U; }

/// The GPU's number, in the seven bits below the back end.
constexpr std::uint32_t ordinal_of(std::uint32_t device) { return (device >> 17U) & 0x7fU; }

/// In a fence event, instance 0 stands for the whole device.
constexpr std::uint32_t instance_of(std::uint32_t device) { return device & 0x1ffffU; }

constexpr std::string_view backend_name(std::uint32_t backend) {
  constexpr std::array<std::string_view, 9> names{
      "Serial", "OpenMP", "Cuda", "HIP", "OpenMPTarget", "HPX", "Threads", "SYCL", "OpenACC"};
  return backend < names.size() ? names[backend] : "Unknown";
}

/// Serial, OpenMP, HPX and Threads.
constexpr bool runs_on_host(std::uint32_t backend) {
  return backend < 8 && ((0b1100011U >> backend) & 1U) != 0;
}

/// Whether a kernel has finished when its launch returns. HPX runs on the host, but does not wait.
constexpr bool is_synchronous(std::uint32_t backend) {
  return runs_on_host(backend) && backend != 5;
}

}  // namespace kokkos_overlays::experimental
