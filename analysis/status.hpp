// Whether the ranks of a run are still running, and where they are.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "profile/profile.hpp"

namespace kokkos_overlays::analysis {

/// What this machine knows of the process that wrote a profile.
enum class Process : std::uint8_t { elsewhere, alive, suspended, gone };

/// The state of a run is the first of these that one of its ranks is in.
enum class State : std::uint8_t { running, failed, stopped, unknown, finished };
const char* name_of(State state);

struct Judgement {
  State state = State::unknown;
  std::string reason;  ///< It is empty if the state needs none.
};

/// `now` is in seconds since 1970.
Judgement judge(const profile::Header& rank, Process process, double now);

struct RankStatus {
  profile::Header header;
  std::vector<profile::OpenSpan> open;
  bool uses_device = false;
  Judgement verdict;
};

/// Where one thread is.
struct Place {
  std::uint64_t thread = 0;
  profile::Path regions;
  /// The open kernels, fences and copies, the outermost first. Their times have no meaning here.
  std::vector<profile::OpenSpan> spans;
  /// For how long the innermost span or region has been open at least, on all ranks of the group.
  std::optional<double> seconds;
};

/// Ranks that are in the same state and the same place.
struct RankGroup {
  std::vector<const RankStatus*> members;  ///< Their ranks rise.
  Judgement verdict;
  /// Spans were beginning and ending. `places` then has only those that had been open for a while.
  bool is_active = false;
  /// For how long no span has begun or ended at least, on all ranks of the group.
  std::optional<double> idle_seconds;
  std::vector<Place> places;  ///< For thread 0, and for any other that has an open span.
};

/// The smallest groups come first, because a rank that hangs is often alone in its place.
std::vector<RankGroup> group_by_place(const std::vector<RankStatus>& ranks);

}  // namespace kokkos_overlays::analysis
