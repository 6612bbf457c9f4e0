// The C structs of the Kokkos tool interface. They are declared here so that no plugin depends on
// a Kokkos; a test compares them with an installed one.
#pragma once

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

}  // namespace kokkos_overlays
