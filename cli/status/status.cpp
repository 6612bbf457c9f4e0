#include "cli/status/status.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/ranks.hpp"
#include "cli/io/console.hpp"
#include "cli/io/grid.hpp"
#include "cli/io/output.hpp"
#include "cli/status/find.hpp"
#include "profile/identity.hpp"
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

/// It rounds down, so that "at least" stays true.
std::string long_duration(double seconds) {
  const auto in_units = [&](double unit, const char* name, double small, const char* small_name) {
    return support::format_fixed(std::floor(seconds / unit), 0) + name +
           support::format_fixed(std::floor(std::fmod(seconds, unit) / small), 0) + small_name;
  };
  if (seconds < 60) return support::format_fixed(std::floor(10 * seconds) / 10, 1) + " s";
  if (seconds < 3600) return in_units(60, " min ", 1, " s");
  return seconds < 86400 ? in_units(3600, " h ", 60, " min") : in_units(86400, " d ", 3600, " h");
}

bool is_on_device(const OpenSpan& span) {
  return !span.backend.empty() && profile::is_device(span.backend);
}

bool is_samplers(const OpenSpan& span) {
  return is_a(profile::SpanKind::fence, span) && span.name == profile::sampler_fence_name;
}

std::string describe(const OpenSpan& span) {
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

std::string ranks_text(const std::string& ranks) {
  return (ranks.find_first_of("-,") == std::string::npos ? "rank " : "ranks ") + ranks;
}

std::string describe(const RankGroup& group, State of_run) {
  std::vector<std::uint64_t> ranks;
  ranks.reserve(group.members.size());
  for (const RankStatus* member : group.members) ranks.push_back(member->header.rank);
  std::string text = ranks_text(analysis::describe_ranks(ranks));
  const profile::Header& first = group.members.front()->header;
  if (ranks.size() == 1 && first.pid && group.verdict.state != State::finished) {
    text += " (" + support::shorten(first.host) + ", pid " + std::to_string(*first.pid) + ")";
  }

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
    parts.push_back((names_thread ? "thread " + std::to_string(place.thread) + " " : "") +
                    describe(place, group));
  }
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

/// A run as it is listed.
struct Entry {
  std::string started;
  std::array<std::string, 5> cells;
  std::string command;
  std::vector<std::string> details;
};

std::vector<std::string> details_of(const FoundRun& run, State state, bool all_groups) {
  constexpr std::size_t usual_groups = 8;
  const std::vector<RankGroup> groups = analysis::group_by_place(run.ranks);
  const std::size_t shown = all_groups ? groups.size() : std::min(groups.size(), usual_groups);
  std::vector<std::string> details;
  bool on_device = false;
  for (std::size_t i = 0; i < shown; ++i) {
    details.push_back(describe(groups[i], state));
    on_device = on_device || may_wait_for_device(groups[i]);
  }
  if (shown < groups.size()) {
    details.push_back("(" + support::count_of(groups.size() - shown, "more group", "more groups") +
                      ": --all)");
  }
  const auto flushes_no_hang = [](const RankStatus& rank) {
    const State own = rank.verdict.state;
    return rank.header.breakdown && !rank.header.watched && own != State::finished &&
           own != State::failed;
  };
  if (std::any_of(run.ranks.begin(), run.ranks.end(), flushes_no_hang)) {
    details.emplace_back("Without the watch thread a hang is not flushed, so it may be elsewhere.");
  }
  if (on_device) {
    details.emplace_back(
        "The host waits for a device. The profile cannot tell which kernel the device is running.");
  }
  return details;
}

/// The age is that of the oldest file of the ranks that have not finished, or else of the newest.
std::string age_of(const FoundRun& run) {
  std::optional<double> oldest_unfinished;
  std::optional<double> newest;
  for (const RankStatus& rank : run.ranks) {
    const std::optional<double>& written = rank.header.written_at;
    newest = std::max(newest, written);
    if (written && rank.verdict.state != State::finished) {
      oldest_unfinished = std::min(oldest_unfinished.value_or(*written), *written);
    }
  }
  if (!newest) return "-";
  const double age = profile::unix_time() - oldest_unfinished.value_or(*newest);
  // The clock of the run's machine is ahead of this one's.
  if (age < -2) return "in " + long_duration(-age);
  return long_duration(std::max(0.0, age)) + " ago";
}

Entry entry_of(const FoundRun& run, bool all_groups) {
  profile::Header all = run.ranks.front().header;
  const bool is_merged = all.merged_ranks.has_value();
  std::vector<std::uint64_t> ranks;
  State state = State::finished;
  for (const RankStatus& rank : run.ranks) {
    for (const std::uint64_t index : analysis::ranks_of(rank.header)) ranks.push_back(index);
    state = std::min(state, rank.verdict.state);
    all.wall_seconds = std::max(all.wall_seconds, rank.header.wall_seconds);
  }
  std::sort(ranks.begin(), ranks.end());
  all.merged_ranks = ranks;
  const std::string missing = analysis::describe_missing_ranks(all);
  if (!missing.empty()) state = std::min(state, State::unknown);

  Entry entry{all.started.value_or(""),
              {name_of(state), age_of(run), long_duration(all.wall_seconds),
               std::to_string(ranks.size()), support::printable(run.name)},
              support::join(all.command, " "),
              {}};
  if (state == State::finished) return entry;
  if (!missing.empty()) entry.details.push_back(ranks_text(missing) + ": no profile");
  if (is_merged) {
    entry.details.emplace_back("This is a merged profile, which the run does not renew.");
    return entry;
  }
  for (std::string& line : details_of(run, state, all_groups))
    entry.details.push_back(std::move(line));
  return entry;
}

/// Unlike a Grid, it never shortens a run's name, which is there to be given to `report`.
std::string render(std::vector<Entry> entries, std::size_t width) {
  entries.insert(entries.begin(),
                 {"", {"State", "Written", "Wall time", "Ranks", "Run"}, "Command", {}});
  constexpr std::size_t widest_aligned = 50;
  std::array<std::size_t, 5> widths{};
  for (const Entry& entry : entries) {
    for (std::size_t i = 0; i < widths.size(); ++i) {
      widths[i] = std::max(widths[i], std::min(entry.cells[i].size(), widest_aligned));
    }
  }
  std::string text;
  for (const Entry& entry : entries) {
    std::string line;
    for (std::size_t i = 0; i < widths.size(); ++i) {
      const std::string padding(widths[i] - std::min(widths[i], entry.cells[i].size()), ' ');
      const bool is_figure = i > 0 && i + 1 < widths.size();
      line += is_figure ? padding + entry.cells[i] : entry.cells[i] + padding;
      line += "  ";
    }
    constexpr std::size_t least_command = 20;
    line += fit(entry.command, std::max(width, line.size() + least_command) - line.size());
    text.append(support::trim(line)).append("\n");
    for (const std::string& detail : entry.details) text.append("  ").append(detail).append("\n");
  }
  return text;
}

}  // namespace

int status(const StatusOptions& options) {
  const FoundRuns found = find_runs(options.runs);
  std::vector<Entry> entries;
  entries.reserve(found.runs.size());
  for (const FoundRun& run : found.runs) entries.push_back(entry_of(run, options.all_groups));
  std::stable_sort(entries.begin(), entries.end(),
                   [](const Entry& a, const Entry& b) { return a.started < b.started; });
  const Output output;
  if (!entries.empty()) output.deliver(render(std::move(entries), output.width()));

  if (!found.left_over.empty()) {
    say("warning: these files are of an earlier run into the same name, and are left out: " +
        support::quote_some(found.left_over) + ".");
  }
  for (const std::string& fault : found.faults) say(fault);
  return found.faults.empty() ? 0 : bad_input_status;
}

}  // namespace kokkos_overlays::cli
