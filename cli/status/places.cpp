#include "cli/status/places.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/ranks.hpp"
#include "profile/span_kinds.hpp"
#include "profile/timelines.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

using analysis::Place;
using analysis::RankGroup;
using analysis::RankStatus;
using analysis::State;
using profile::OpenSpan;

bool is_on_device(const OpenSpan& span) {
  return !span.backend.empty() && profile::is_device(span.backend);
}

bool is_samplers(const OpenSpan& span) {
  return is_a(profile::SpanKind::fence, span) && span.name == profile::sampler_fence_name;
}

std::string describe_mpi_call(const OpenSpan& call) {
  std::vector<std::string> details;
  if (call.peer) details.push_back("peer " + std::to_string(*call.peer));
  if (call.tag) details.push_back("tag " + std::to_string(*call.tag));
  return support::shorten(call.name) +
         (details.empty() ? "" : " (" + support::join(details, ", ") + ")");
}

std::string describe(const OpenSpan& span) {
  if (is_a(profile::SpanKind::mpi, span)) return describe_mpi_call(span);
  const std::string backend =
      span.backend.empty() ? "" : " (" + support::shorten(span.backend) + ")";
  if (is_samplers(span)) return "a fence of the sampler" + backend;
  if (is_a(profile::SpanKind::copy, span)) return "a copy to " + support::quote_name(span.name);
  const bool is_launch = is_a(profile::SpanKind::kernel, span) && is_on_device(span);
  return (is_launch ? "the launch call of " : "") + support::shorten(span.kind) + " " +
         support::quote_name(span.name) + backend;
}

std::string describe(const Place& place, const RankGroup& group) {
  const std::string time = place.seconds ? " for at least " + long_duration(*place.seconds) : "";
  constexpr std::size_t longest_path = 400;
  const std::string regions =
      "region '" + support::shorten(support::join(place.regions, "/"), longest_path) + "'";
  if (place.spans.empty()) {
    std::string where = place.regions.empty() ? "outside any region" : "in " + regions + time;
    if (place.thread != 0) return where;
    if (group.kernel_idle_seconds)
      return where + ", with no kernel for " + long_duration(*group.kernel_idle_seconds);
    if (group.is_active) return "active " + where;
    if (!group.idle_seconds) return where;
    return where + ", with no Kokkos activity for " + long_duration(*group.idle_seconds);
  }
  std::string text = "in " + describe(place.spans.back()) + time;
  for (auto span = place.spans.rbegin() + 1; span != place.spans.rend(); ++span) {
    // The sampler fences before it lets a launch go on.
    text += (is_samplers(*(span - 1)) ? ", before " : ", within ") + describe(*span);
  }
  return place.regions.empty() ? text : text + ", in " + regions;
}

bool has_process(const RankStatus& rank) {
  return rank.header.pid && rank.verdict.state != State::finished;
}

/// Where to attach a debugger.
std::string describe_process(const profile::Header& rank) {
  return "(" + support::shorten(rank.host) + ", pid " + std::to_string(*rank.pid) + ")";
}

/// The process of a single rank is at the start of its line.
std::string describe_processes(const RankGroup& group) {
  std::string text;
  for (const RankStatus* member : group.members) {
    if (group.members.size() == 1 || !has_process(*member)) continue;
    text += (text.empty() ? "; rank " : ", rank ") + std::to_string(member->header.rank) + " " +
            describe_process(member->header);
  }
  return text;
}

/// The last kernel is of interest only if the place does not already name it.
bool is_in_kernel(const RankGroup& group) {
  return std::any_of(group.places.begin(), group.places.end(), [](const Place& place) {
    return !place.spans.empty() && is_a(profile::SpanKind::kernel, place.spans.front());
  });
}

std::string describe(const RankGroup& group, State of_run) {
  std::vector<std::uint64_t> ranks;
  ranks.reserve(group.members.size());
  for (const RankStatus* member : group.members) ranks.push_back(member->header.rank);
  std::string text = ranks_text(analysis::describe_ranks(ranks));
  const profile::Header& first = group.members.front()->header;
  if (ranks.size() == 1 && has_process(*group.members.front()))
    text += " " + describe_process(first);

  std::vector<std::string> parts;
  const auto& [state, reason] = group.verdict;
  if (state != of_run || state == State::finished || !reason.empty()) {
    parts.push_back(name_of(state) + (reason.empty() ? "" : " (" + reason + ")"));
  }
  // A profile that covers only kernels does not record what is open.
  for (std::size_t i = 0; first.breakdown && i < group.places.size(); ++i) {
    const Place& place = group.places[i];
    constexpr std::size_t most_threads = 4;
    if (i == most_threads) {
      parts.push_back(support::count_of(group.places.size() - i, "more thread", "more threads"));
      break;
    }
    const bool names_thread = group.places.size() > 1;
    // A signal or an exception leaves no profile, so the process may have ended anywhere.
    const bool is_old = state == State::stopped && reason != "suspended";
    parts.push_back((names_thread ? "thread " + std::to_string(place.thread) + " " : "") +
                    (is_old ? "last seen " : "") + describe(place, group));
  }
  if (group.last_mpi_call)
    parts.push_back("last MPI call " + support::shorten(*group.last_mpi_call));
  if (group.last_kernel && !is_in_kernel(group))
    parts.push_back("last kernel " + support::quote_name(*group.last_kernel));
  if (group.function) parts.push_back("spinning in " + support::quote_name(*group.function));
  if (group.system_call)
    parts.push_back("blocked in the system call " + support::shorten(*group.system_call));
  return text + ": " + (parts.empty() ? name_of(state) : support::join(parts, "; "));
}

bool may_wait_for_device(const RankGroup& group) {
  return std::any_of(group.places.begin(), group.places.end(), [&](const Place& place) {
    return std::any_of(place.spans.begin(), place.spans.end(), [&](const OpenSpan& span) {
      return is_on_device(span) ||
             (is_a(profile::SpanKind::copy, span) && group.members.front()->uses_device);
    });
  });
}

std::string describe(const analysis::Stragglers& found) {
  const auto ranks = [](const std::vector<std::uint64_t>& list, const char* one, const char* many) {
    return ranks_text(analysis::describe_ranks(list)) + (list.size() == 1 ? one : many);
  };
  const std::string call = " the " + support::shorten(found.call) + " in which " +
                           ranks(found.waiting, " waits", " wait");
  std::string text = found.are_behind ? ranks(found.absent, " has", " have") + " not entered" +
                                            call + ", having made fewer collective calls."
                                      : ranks(found.absent, " is", " are") + " not in" + call + ".";
  text.front() = 'R';
  return text;
}

}  // namespace

std::string long_duration(double seconds) {
  const auto in_units = [&](double unit, const char* name, double small, const char* small_name) {
    return support::format_fixed(std::floor(seconds / unit), 0) + name +
           support::format_fixed(std::floor(std::fmod(seconds, unit) / small), 0) + small_name;
  };
  if (seconds < 60) return support::format_fixed(std::floor(10 * seconds) / 10, 1) + " s";
  if (seconds < 3600) return in_units(60, " min ", 1, " s");
  return seconds < 86400 ? in_units(3600, " h ", 60, " min") : in_units(86400, " d ", 3600, " h");
}

std::string ranks_text(const std::string& ranks) {
  return (ranks.find_first_of("-,") == std::string::npos ? "rank " : "ranks ") + ranks;
}

std::vector<std::string> describe_places(const std::vector<RankStatus>& ranks, State state,
                                         bool all_groups) {
  constexpr std::size_t usual_groups = 8;
  std::vector<RankGroup> groups = analysis::group_by_place(ranks, true);
  if (!all_groups && groups.size() > usual_groups) groups = analysis::group_by_place(ranks, false);
  const std::size_t shown = all_groups ? groups.size() : std::min(groups.size(), usual_groups);
  std::vector<std::string> details;
  bool on_device = false;
  for (std::size_t i = 0; i < shown; ++i) {
    details.push_back(describe(groups[i], state));
    if (all_groups) details.back() += describe_processes(groups[i]);
    on_device = on_device || may_wait_for_device(groups[i]);
  }
  if (shown < groups.size()) {
    details.push_back("(" + support::count_of(groups.size() - shown, "more group", "more groups") +
                      ": --all)");
  }
  if (const auto stragglers = analysis::find_stragglers(ranks))
    details.push_back(describe(*stragglers));
  const auto flushes_no_hang = [](const RankStatus& rank) {
    const State own = rank.verdict.state;
    return rank.header.breakdown && !rank.header.watched && own != State::finished &&
           own != State::failed;
  };
  if (std::any_of(ranks.begin(), ranks.end(), flushes_no_hang)) {
    details.emplace_back("Without the watch thread a hang is not flushed, so it may be elsewhere.");
  }
  if (on_device) {
    details.emplace_back(
        "The host waits for a device. The profile cannot tell which kernel the device is running.");
  }
  return details;
}

}  // namespace kokkos_overlays::cli
