// The profile: what the sampler writes and the command reads. docs/profile-format.md describes it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kokkos_overlays::profile {

inline constexpr std::string_view format_name = "kokkos-overlay-profile";
inline constexpr std::uint64_t format_version = 1;
/// The name of the row, or of the region, that holds what did not fit under MAX_ROWS.
inline constexpr std::string_view other_name = "(other)";

/// One kernel, on one back end, within one path of regions.
struct Row {
  std::string name;
  std::string kind;
  std::string backend;
  std::vector<std::string> regions;  ///< Outermost first.
  std::uint64_t launches = 0;
  std::uint64_t samples = 0;           ///< Those that the estimate uses.
  std::uint64_t unused_samples = 0;    ///< Picked, but disturbed or not fenced.
  std::optional<double> seconds;       ///< Empty without a sample.
  std::optional<double> seconds_low;   ///< Empty with too few samples.
  std::optional<double> seconds_high;  ///< Empty with too few samples.
  std::optional<double> fastest_seconds;
  std::optional<double> slowest_seconds;
  bool partial = false;        ///< `seconds` leaves out launches that no sample stands for.
  bool latency_bound = false;  ///< So short that the fence's latency is much of each sample.

  // Only where several ranks were merged.
  std::optional<std::uint64_t> untimed_launches;  ///< At most so many are left out of `seconds`.
  std::optional<double> rank_min_seconds;
  std::optional<double> rank_max_seconds;
  std::optional<std::uint64_t> slowest_rank;
};

struct Profile {
  bool complete = true;  ///< False in a flush, and after a failing exit.
  std::uint64_t rank = 0;
  std::optional<std::uint64_t> ranks = 1;  ///< Empty where the launcher does not tell.
  bool fenced = true;                      ///< False: device kernels' times are launch times.
  bool filtered = false;                   ///< Something before the sampler dropped launches.
  std::vector<std::string> command;
  std::string host;
  std::string mode;
  std::optional<std::uint64_t> rate;  ///< Empty in mode `budget`.
  std::optional<double> chance;       ///< Of a pick; only in mode `random`.
  std::optional<double> budget;       ///< A fraction of the run; only in mode `budget`.
  double wall_seconds = 0;
  double cost_seconds = 0;  ///< What samples and flushes added to the run.
  std::uint64_t launches = 0;
  std::uint64_t samples = 0;
  std::vector<Row> kernels;

  // Only where several ranks were merged; `rank` is then the lowest of them.
  std::optional<std::vector<std::uint64_t>> merged_ranks;
  std::optional<std::vector<double>> rank_seconds;  ///< The kernel time of each of them.
};

/// A key that every profile has, one that a reader may miss, or one written only where it is set.
enum class Key { required, optional, merged };

/// Calls `visit(key, member, need)` for each key of a row: the one list for writer and reader.
template <class RowType, class Visit>
void for_each_row_key(RowType& row, Visit&& visit) {
  visit("name", row.name, Key::required);
  visit("kind", row.kind, Key::required);
  visit("backend", row.backend, Key::required);
  visit("regions", row.regions, Key::required);
  visit("launches", row.launches, Key::required);
  visit("samples", row.samples, Key::required);
  visit("seconds", row.seconds, Key::required);
  visit("seconds_low", row.seconds_low, Key::required);
  visit("seconds_high", row.seconds_high, Key::required);
  visit("fastest_seconds", row.fastest_seconds, Key::optional);
  visit("slowest_seconds", row.slowest_seconds, Key::optional);
  visit("unused_samples", row.unused_samples, Key::optional);
  visit("partial", row.partial, Key::optional);
  visit("latency_bound", row.latency_bound, Key::optional);
  visit("untimed_launches", row.untimed_launches, Key::merged);
  visit("rank_min_seconds", row.rank_min_seconds, Key::merged);
  visit("rank_max_seconds", row.rank_max_seconds, Key::merged);
  visit("slowest_rank", row.slowest_rank, Key::merged);
}

/// The same for the top level, apart from `format`, `version` and `kernels`.
template <class ProfileType, class Visit>
void for_each_header_key(ProfileType& profile, Visit&& visit) {
  visit("complete", profile.complete, Key::required);
  visit("rank", profile.rank, Key::required);
  visit("ranks", profile.ranks, Key::required);
  visit("fenced", profile.fenced, Key::required);
  visit("wall_seconds", profile.wall_seconds, Key::required);
  visit("launches", profile.launches, Key::required);
  visit("samples", profile.samples, Key::required);
  visit("filtered", profile.filtered, Key::optional);
  visit("command", profile.command, Key::optional);
  visit("host", profile.host, Key::optional);
  visit("mode", profile.mode, Key::optional);
  visit("rate", profile.rate, Key::optional);
  visit("chance", profile.chance, Key::optional);
  visit("budget", profile.budget, Key::optional);
  visit("cost_seconds", profile.cost_seconds, Key::optional);
  visit("merged_ranks", profile.merged_ranks, Key::merged);
  visit("rank_seconds", profile.rank_seconds, Key::merged);
}

}  // namespace kokkos_overlays::profile
