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

bool is_mpi_call(const profile::OpenSpan& span) { return is_a(profile::SpanKind::mpi, span); }

RankGroup group_of(const RankStatus& rank) {
  const profile::Header& header = rank.header;
  RankGroup group{{&rank}, rank.verdict, false, header.idle_seconds, {}};
  if (rank.verdict.state == State::finished) return group;
  group.is_active = group.idle_seconds && *group.idle_seconds < moment;
  group.places = places_of(rank.open, header.idle_seconds.has_value());
  if (group.is_active) {
    if (header.kernel_idle_seconds < profile::brief_pause) return group;
    group.kernel_idle_seconds = header.kernel_idle_seconds;
    group.last_mpi_call = header.last_mpi_call;
  }
  group.last_kernel = header.last_kernel;
  group.function = header.last_function;
  group.system_call = header.system_call;
  return group;
}

std::string key_of(const RankGroup& group, bool finely) {
  std::string key = name_of(group.verdict.state) + group.verdict.reason;
  profile::append_json(key, group.is_active);
  profile::append_json(key, group.kernel_idle_seconds.has_value());
  // Within MPI, and between its calls, the function is a matter of chance.
  const std::vector<profile::OpenSpan>& spans =
      group.places.empty() ? std::vector<profile::OpenSpan>() : group.places.front().spans;
  if (finely && !group.is_active && std::none_of(spans.begin(), spans.end(), is_mpi_call)) {
    profile::append_json(key, group.function);
    profile::append_json(key, group.system_call);
  }
  for (const Place& place : group.places) {
    profile::append_json(key, place.thread);
    profile::append_json(key, place.regions);
    for (profile::OpenSpan span : place.spans) {
      if (finely && is_mpi_call(span)) profile::append_json(key, group.last_kernel);
      if (!finely) span.peer = span.tag = std::nullopt;
      profile::append_json(key, span);
    }
  }
  return key;
}

void join(RankGroup& group, const RankGroup& other) {
  group.members.push_back(other.members.front());
  group.idle_seconds = std::min(group.idle_seconds, other.idle_seconds);
  group.kernel_idle_seconds = std::min(group.kernel_idle_seconds, other.kernel_idle_seconds);
  profile::merge::same(group.last_kernel, other.last_kernel);
  profile::merge::same(group.last_mpi_call, other.last_mpi_call);
  profile::merge::same(group.function, other.function);
  profile::merge::same(group.system_call, other.system_call);
  for (std::size_t i = 0; i < group.places.size(); ++i) {
    Place& place = group.places[i];
    place.seconds = std::min(place.seconds, other.places[i].seconds);
    for (std::size_t j = 0; j < place.spans.size(); ++j)
      profile::merge_columns(place.spans[j], other.places[i].spans[j]);
  }
}

/// The name of the collective call in which the rank waits, or nothing.
std::string collective_of(const RankStatus& rank) {
  for (const profile::OpenSpan& span : rank.open) {
    if (span.collective == true && span.seconds >= moment && !rank.header.complete)
      return span.name;
  }
  return "";
}

}  // namespace

std::vector<Place> places_of(const std::vector<profile::OpenSpan>& open, bool is_flush) {
  std::map<std::uint64_t, Place> by_thread{{0, {}}};
  for (const profile::OpenSpan& span : open) {
    if (is_flush && span.seconds.value_or(0) < moment) continue;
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

std::vector<RankGroup> group_by_place(const std::vector<RankStatus>& ranks, bool finely) {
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
    const auto [found, is_new] = index.try_emplace(key_of(own, finely), groups.size());
    is_new ? groups.push_back(std::move(own)) : join(groups[found->second], own);
  }
  std::stable_sort(groups.begin(), groups.end(), [](const RankGroup& a, const RankGroup& b) {
    return std::pair(a.members.size(), b.idle_seconds) <
           std::pair(b.members.size(), a.idle_seconds);
  });
  return groups;
}

std::optional<Stragglers> find_stragglers(const std::vector<RankStatus>& ranks) {
  std::map<std::string, std::size_t> waiting_in;
  for (const RankStatus& rank : ranks) ++waiting_in[collective_of(rank)];
  waiting_in.erase("");
  if (waiting_in.empty()) return std::nullopt;
  Stragglers found;
  found.call =
      std::max_element(waiting_in.begin(), waiting_in.end(), [](const auto& a, const auto& b) {
        return a.second < b.second;
      })->first;
  std::uint64_t entered = UINT64_MAX;
  for (const RankStatus& rank : ranks) {
    const bool waits = collective_of(rank) == found.call;
    (waits ? found.waiting : found.absent).push_back(rank.header.rank);
    if (waits) entered = std::min(entered, rank.header.collective_calls.value_or(0));
  }
  std::vector<std::uint64_t> behind;
  for (const RankStatus& rank : ranks) {
    if (rank.header.collective_calls.value_or(entered) < entered)
      behind.push_back(rank.header.rank);
  }
  found.are_behind = !behind.empty();
  if (found.are_behind) found.absent = std::move(behind);
  for (auto* list : {&found.waiting, &found.absent}) std::sort(list->begin(), list->end());
  return found.absent.empty() ? std::nullopt : std::optional(found);
}

}  // namespace kokkos_overlays::analysis
