// What sets two spans of the same name apart, in 32 bits that the fast path compares at once.
#pragma once

#include <cstdint>

#include "kokkos_overlays/events.hpp"
#include "kokkos_overlays/experimental/device.hpp"
#include "profile/span_kinds.hpp"

namespace kokkos_overlays::sampler {

using profile::SpanKind;

class SpanTag {
 public:
  constexpr explicit SpanTag(std::uint32_t bits = 0) : bits_(bits) {}

  static constexpr SpanTag region() { return {SpanKind::region, 0, 0}; }
  static constexpr SpanTag kernel(KernelKind kind, std::uint32_t device) {
    return {SpanKind::kernel, static_cast<std::uint32_t>(kind), experimental::backend_of(device)};
  }
  static constexpr SpanTag fence(std::uint32_t device) {
    return {SpanKind::fence, 0, experimental::backend_of(device)};
  }
  /// The spaces are the catalog's numbers.
  static constexpr SpanTag copy(std::uint8_t from, std::uint8_t to) {
    return {SpanKind::copy, from, to};
  }
  static constexpr SpanTag mpi(support::MpiKind kind) {
    return {SpanKind::mpi, static_cast<std::uint32_t>(kind), 0};
  }

  constexpr SpanKind kind() const { return static_cast<SpanKind>(bits_ >> 16U & 0xffU); }
  constexpr KernelKind kernel_kind() const { return static_cast<KernelKind>(from_space()); }
  constexpr support::MpiKind mpi_kind() const {
    return static_cast<support::MpiKind>(from_space());
  }
  constexpr std::uint32_t backend() const { return to_space(); }
  constexpr std::uint8_t from_space() const { return static_cast<std::uint8_t>(bits_ >> 8U); }
  constexpr std::uint8_t to_space() const { return static_cast<std::uint8_t>(bits_); }

  /// The top byte is never set.
  constexpr std::uint32_t bits() const { return bits_; }
  constexpr bool operator==(SpanTag other) const { return bits_ == other.bits_; }

 private:
  constexpr SpanTag(SpanKind kind, std::uint32_t high, std::uint32_t low)
      : bits_(static_cast<std::uint32_t>(kind) << 16U | high << 8U | low) {}

  std::uint32_t bits_;
};

}  // namespace kokkos_overlays::sampler
