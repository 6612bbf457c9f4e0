// The terms for MPI that the probe, the profile and the reports share.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace kokkos_overlays::support {

enum class MpiKind : std::uint8_t {
  send,
  receive,
  request,  ///< It prepares, starts or frees a request.
  wait,
  poll,  ///< It returns at once, and a program may call it millions of times.
  collective,
  one_sided,
  communicator,  ///< It creates or frees a communicator or a window, with other ranks.
  file,
  setup,
};

/// As in a profile.
constexpr std::string_view name_of(MpiKind kind) {
  constexpr std::array<std::string_view, 10> names{
      "send",       "receive",   "request",      "wait", "poll",
      "collective", "one-sided", "communicator", "file", "setup"};
  return names[static_cast<std::size_t>(kind)];
}

constexpr bool is_collective(MpiKind kind) {
  return kind == MpiKind::collective || kind == MpiKind::communicator;
}

/// The sentence for calls that were not intercepted, with its cause. `some` were, or none.
inline std::string describe_missed_mpi(bool some, const std::string& cause) {
  return (some ? "Some MPI calls may be missing: " : "MPI not measured: ") + cause + ".";
}

}  // namespace kokkos_overlays::support
