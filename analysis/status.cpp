#include "analysis/status.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "profile/json_text.hpp"
#include "profile/span_kinds.hpp"

namespace kokkos_overlays::analysis {
namespace {

/// A flush may be so late, which allows for a slow file system and for clocks that differ.
constexpr double grace_seconds = 30;
/// A rank that has had an event this recently is not waiting. It is ten looks of the watch thread.
constexpr double moment = 0.2;

std::vector<Place> places_of(const RankStatus& rank, bool is_active) {
  std::map<std::uint64_t, Place> by_thread{{0, {}}};
  for (const profile::OpenSpan& span : rank.open) {
    // A flush finds an active rank in some short span by chance, which would set it apart.
    if (is_active && span.seconds.value_or(0) < moment) continue;
    Place& place = by_thread[span.thread];
    place.thread = span.thread;
    place.regions = span.regions;
    place.seconds = span.seconds;
    if (is_a(profile::SpanKind::region, span)) {
      place.regions.push_back(span.name);
      continue;
    }
    place.spans.push_back(span);
    place.spans.back().seconds.reset();
  }
  std::vector<Place> places;
  places.reserve(by_thread.size());
  for (auto& [thread, place] : by_thread) places.push_back(std::move(place));
  return places;
}

RankGroup group_of(const RankStatus& rank) {
  RankGroup group{{&rank}, rank.verdict, false, rank.header.idle_seconds, {}};
  if (rank.verdict.state == State::finished) return group;
  group.is_active = group.idle_seconds && *group.idle_seconds < moment;
  group.places = places_of(rank, group.is_active);
  return group;
}

std::string key_of(const RankGroup& group) {
  std::string key = name_of(group.verdict.state) + group.verdict.reason;
  profile::append_json(key, group.is_active);
  for (const Place& place : group.places) {
    profile::append_json(key, place.thread);
    profile::append_json(key, place.regions);
    profile::append_json(key, place.spans);
  }
  return key;
}

}  // namespace

const char* name_of(State state) {
  constexpr std::array<const char*, 5> names{"running", "failed", "stopped", "unknown", "finished"};
  return names[static_cast<std::size_t>(state)];
}

Judgement judge(const profile::Header& rank, Process process, double now) {
  if (rank.daemonized.value_or(false)) return {State::unknown, "it daemonized"};
  if (rank.exit_status.value_or(0) > 0) {
    return {State::failed, "exit status " + std::to_string(*rank.exit_status)};
  }
  if (rank.complete) return {State::finished, ""};
  if (rank.merged_ranks) return {State::unknown, "this merged profile is not renewed"};
  if (!rank.written_at) return {State::unknown, "its release does not record when it wrote"};
  if (process == Process::gone) return {State::stopped, ""};
  if (process == Process::suspended) return {State::stopped, "suspended"};

  const bool is_late =
      rank.next_flush_seconds && now > *rank.written_at + *rank.next_flush_seconds + grace_seconds;
  if (process == Process::alive) return {State::running, is_late ? "its flush is overdue" : ""};
  if (!rank.next_flush_seconds) return {State::unknown, "it does not flush"};
  if (!is_late) return {State::running, ""};
  // Only the watch thread flushes through a hang.
  if (rank.watched) return {State::stopped, "its flush is overdue"};
  return {State::unknown, "its flush is overdue, and it has no watch thread"};
}

std::vector<RankGroup> group_by_place(const std::vector<RankStatus>& ranks) {
  std::vector<const RankStatus*> rising;
  rising.reserve(ranks.size());
  for (const RankStatus& rank : ranks) rising.push_back(&rank);
  std::stable_sort(rising.begin(), rising.end(), [](const RankStatus* a, const RankStatus* b) {
    return a->header.rank < b->header.rank;
  });

  std::vector<RankGroup> groups;
  std::map<std::string, std::size_t> index;
  for (const RankStatus* rank : rising) {
    RankGroup own = group_of(*rank);
    const auto [found, is_new] = index.try_emplace(key_of(own), groups.size());
    if (is_new) {
      groups.push_back(std::move(own));
      continue;
    }
    RankGroup& group = groups[found->second];
    group.members.push_back(rank);
    group.idle_seconds = std::min(group.idle_seconds, own.idle_seconds);
    for (std::size_t i = 0; i < group.places.size(); ++i) {
      group.places[i].seconds = std::min(group.places[i].seconds, own.places[i].seconds);
    }
  }
  std::stable_sort(groups.begin(), groups.end(), [](const RankGroup& a, const RankGroup& b) {
    return std::pair(a.members.size(), b.idle_seconds) <
           std::pair(b.members.size(), a.idle_seconds);
  });
  return groups;
}

}  // namespace kokkos_overlays::analysis
