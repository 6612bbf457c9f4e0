#include "cli/status/status.hpp"

#include <algorithm>
#include <array>

#include "analysis/ranks.hpp"
#include "cli/format/grid.hpp"
#include "cli/io/console.hpp"
#include "cli/io/find.hpp"
#include "cli/io/output.hpp"
#include "cli/status/places.hpp"
#include "profile/identity.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

using analysis::RankStatus;
using analysis::State;

/// A run as it is listed.
struct Entry {
  std::string started;
  std::array<std::string, 5> cells;
  std::string command;
  std::vector<std::string> details;
};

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
  for (std::string& line : describe_places(run.ranks, state, all_groups))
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
  std::vector<Entry> entries;
  const bool all_used = find_runs(options.runs, [&](const FoundRun& run) {
    entries.push_back(entry_of(run, options.all_groups));
  });
  std::stable_sort(entries.begin(), entries.end(),
                   [](const Entry& a, const Entry& b) { return a.started < b.started; });
  const Output output;
  if (!entries.empty()) output.deliver(render(std::move(entries), output.width()));
  return all_used ? 0 : bad_input_status;
}

}  // namespace kokkos_overlays::cli
