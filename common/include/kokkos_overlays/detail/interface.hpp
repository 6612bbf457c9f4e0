// The C structs of the Kokkos tool interface. They are declared here so that no plugin depends on
// a Kokkos; a test compares them with an installed one.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace kokkos_overlays {

/// A memory space.
struct Space {
  char name[64];  ///< May fill all its bytes, with no terminator: read it through `view`.

  std::string_view view() const {
    const std::string_view all(name, sizeof name);
    return all.substr(0, all.find('\0'));
  }
};

struct DeviceInfo {
  std::size_t device;
};

struct ToolSettings {
  bool requires_global_fencing;
  bool padding[255];
};

struct ToolActions {
  void (*fence)(std::uint32_t device);
  void (*padding[31])();
};

/// Only ever passed on by address.
struct VariableInfo;

struct VariableValue {
  std::size_t type_id;
  union {
    std::int64_t int_value;
    double double_value;
    char string_value[64];
  } value;
  VariableInfo* metadata;
};

struct OptimizationGoal {
  std::size_t type_id;
  int goal;
};

namespace detail {

/// The top byte of a device id.
constexpr std::uint32_t backend_of(std::uint32_t device) { return device >> 24U; }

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

}  // namespace detail
}  // namespace kokkos_overlays
