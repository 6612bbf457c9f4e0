// The one table of the kinds of span. The sampler, the analyses and the reports learn from it what
// a kind is called, which part of the wall time it belongs to, and whether it ends a chain.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "profile/profile.hpp"

namespace kokkos_overlays::profile {

/// One part of a Breakdown.
struct Part {
  std::string_view key;  ///< As in a profile.
  std::string_view label;
  double Breakdown::*seconds;
};

inline constexpr Part kernel_part{"kernels", "kernels", &Breakdown::kernels};
inline constexpr Part fence_part{"fences", "fences", &Breakdown::fences};
inline constexpr Part copy_part{"copies", "copies", &Breakdown::copies};
inline constexpr Part host_part{"host", "host code", &Breakdown::host};
/// A breakdown has it within `host`. The reports show the two apart.
inline constexpr Part mpi_part{"mpi", "MPI", &Breakdown::host};
inline constexpr std::array all_parts{&kernel_part, &fence_part, &copy_part, &host_part};

/// What a span does to a chain of kernels. Of several spans between two kernels, a profile names
/// the first of the highest rank, which is the one in which the host waits.
enum class Barrier : std::uint8_t {
  none,
  idle,      ///< It waits for a back end whose kernels have already ended.
  wait,      ///< It waits for a device.
  transfer,  ///< It moves data, and may hold spans that wait.
};

/// The sampler's trees have the kinds up to `mpi`. The others occur only in reports.
enum class SpanKind : std::uint8_t {
  root,
  region,
  kernel,
  fence,
  copy,
  mpi,
  section,
  sample_wait,
  host_code,
  function,  ///< A part of the host code.
  unlisted,  ///< Time in a region whose rows did not fit under MAX_ROWS.
  count,
};

struct SpanKindInfo {
  std::string_view name;  ///< As in profiles and reports.
  std::string_view plural;
  /// It is null if the time belongs to the part of the span around it.
  const Part* part;
  bool has_backend;
  Barrier barrier;
};

inline constexpr std::array span_kinds{
    SpanKindInfo{"", "", &host_part, false, Barrier::none},
    SpanKindInfo{"region", "regions", nullptr, false, Barrier::none},
    SpanKindInfo{"kernel", "kernels", &kernel_part, true, Barrier::none},
    SpanKindInfo{"fence", "fences", &fence_part, true, Barrier::wait},
    SpanKindInfo{"copy", "copies", &copy_part, false, Barrier::transfer},
    SpanKindInfo{"mpi", "MPI calls", &mpi_part, false, Barrier::transfer},
    SpanKindInfo{"section", "sections", nullptr, false, Barrier::none},
    SpanKindInfo{"sample_wait", "", &fence_part, false, Barrier::none},
    SpanKindInfo{"host_code", "", &host_part, false, Barrier::none},
    SpanKindInfo{"function", "functions", &host_part, false, Barrier::none},
    SpanKindInfo{"unlisted", "", nullptr, false, Barrier::none}};
static_assert(span_kinds.size() == static_cast<std::size_t>(SpanKind::count));

constexpr const SpanKindInfo& info_of(SpanKind kind) {
  return span_kinds[static_cast<std::size_t>(kind)];
}

/// It is empty for a kind that a later release has added.
constexpr std::optional<SpanKind> kind_named(std::string_view name) {
  for (std::size_t kind = 0; kind < span_kinds.size(); ++kind) {
    if (span_kinds[kind].name == name) return static_cast<SpanKind>(kind);
  }
  return std::nullopt;
}

inline bool is_a(SpanKind kind, const OpenSpan& span) { return span.kind == info_of(kind).name; }

inline double total_of(const Breakdown& breakdown) {
  double seconds = 0;
  for (const Part* part : all_parts) seconds += breakdown.*part->seconds;
  return seconds;
}

}  // namespace kokkos_overlays::profile
