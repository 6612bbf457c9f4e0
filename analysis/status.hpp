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
  /// The open spans other than regions, the outermost first. Their times have no meaning here.
  std::vector<profile::OpenSpan> spans;
  /// For how long the innermost span or region has been open at least, on all ranks of the group.
  std::optional<double> seconds;
};

/// The places of thread 0, and of any other that has an open span. `is_flush` says that the rank
/// was running, so that it was in a brief span only by chance. Such a span is left out.
std::vector<Place> places_of(const std::vector<profile::OpenSpan>& open, bool is_flush);

/// Ranks that are in the same state and the same place.
struct RankGroup {
  std::vector<const RankStatus*> members;  ///< Their ranks rise.
  Judgement verdict;
  /// Spans were beginning and ending. `places` then has only those that had been open for a while.
  bool is_active = false;
  /// For how long no span has begun or ended at least, on all ranks of the group.
  std::optional<double> idle_seconds;
  std::vector<Place> places;
  /// For how long an active group has launched no kernel at least. It is empty if that is brief.
  std::optional<double> kernel_idle_seconds = {};
  /// These are empty where the members differ, and in a group that goes on launching.
  std::optional<std::string> last_kernel = {};
  std::optional<std::string> last_mpi_call = {};
  std::optional<std::string> function = {};
  std::optional<std::string> system_call = {};
};

/// The smallest groups come first, because a rank that hangs is often alone in its place.
/// `finely` also sets apart the ranks in one MPI call whose peers or last kernels differ.
std::vector<RankGroup> group_by_place(const std::vector<RankStatus>& ranks, bool finely);

/// The collective call in which most ranks wait, and the ranks that are not in it.
struct Stragglers {
  std::string call;
  std::vector<std::uint64_t> waiting;
  std::vector<std::uint64_t> absent;
  /// The absent ranks have made fewer collective calls. Those that have not are then left out.
  bool are_behind = false;
};
std::optional<Stragglers> find_stragglers(const std::vector<RankStatus>& ranks);

}  // namespace kokkos_overlays::analysis
