#include "sampler/output/ranking.hpp"

#include <algorithm>
#include <array>

#include "profile/bound.hpp"
#include "support/short_names.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::sampler {
namespace {

using support::format_duration;
using Cells = std::array<std::string, 5>;

std::string table_line(const Cells& cells, const std::string& name) {
  constexpr std::array<std::size_t, 5> widths{10, 7, 20, 11, 11};
  std::string line;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    line.append(std::max(widths[i], cells[i].size() + 1) - cells[i].size(), ' ').append(cells[i]);
  }
  return line + "  " + name;
}

Cells cells_of(const profile::Tally& tally, double wall_seconds) {
  const std::string calls = std::to_string(tally.launches());
  if (!tally.seconds()) return {"-", "-", "-", calls, "-"};
  std::string interval = "-";
  if (const std::optional<profile::Interval> bounds = tally.bounds()) {
    interval = bounds->low == bounds->high && !tally.partial()
                   ? "exact"
                   : format_duration(bounds->low) + " - " + format_duration(bounds->high);
  }
  const std::optional<double> each = tally.seconds_per_launch();
  return {(tally.partial() ? ">" : "") + format_duration(*tally.seconds()),
          support::percent_of(*tally.seconds(), wall_seconds), interval, calls,
          each ? format_duration(*each) : "-"};
}

}  // namespace

void Ranking::rank_last() {
  std::stable_sort(entries_.begin(), entries_.end(), [](const Entry& a, const Entry& b) {
    return a.tally.seconds() > b.tally.seconds();
  });
  if (entries_.size() > most_shown_) entries_.pop_back();
}

void Ranking::add(const std::string& name, const profile::Tally& tally, const std::string& remark) {
  if (entries_.empty() || entries_.back().name != name) {
    rank_last();
    entries_.push_back({name, remark, {}});
    ++count_;
  }
  entries_.back().tally += tally;
}

std::string Ranking::describe_first(double wall_seconds) {
  rank_last();
  if (entries_.empty() || !entries_.front().tally.seconds()) return "";
  return profile::describe_largest(support::quote_name(entries_.front().name),
                                   *entries_.front().tally.seconds(), wall_seconds);
}

void Ranking::print(std::vector<std::string>& lines, double wall_seconds, double least_seconds) {
  rank_last();
  while (!entries_.empty() && entries_.back().tally.seconds().value_or(0) < least_seconds) {
    entries_.pop_back();
  }
  if (entries_.empty()) return;
  const profile::SpanKindInfo& kind = info_of(kind_);
  const bool launches = kind_ == profile::SpanKind::kernel;
  lines.push_back(table_line({"time", "share", "95% interval", launches ? "launches" : "calls",
                              launches ? "per launch" : "per call"},
                             std::string(kind.name)));
  std::vector<std::string> names;
  names.reserve(entries_.size());
  for (const Entry& entry : entries_) names.push_back(entry.name);
  support::NameShortener shortener(names);
  for (const Entry& entry : entries_) {
    constexpr std::size_t longest_name = 60;
    lines.push_back(table_line(cells_of(entry.tally, wall_seconds),
                               shortener.shorten(entry.name, longest_name) +
                                   (entry.tally.latency_bound() ? " *" : "") + entry.remark));
  }
  if (count_ == entries_.size()) return;
  const std::size_t more = count_ - entries_.size();
  lines.push_back("and " + std::to_string(more) + " more " +
                  std::string(more == 1 ? kind.name : kind.plural));
}

bool Ranking::shows_partial() const {
  return std::any_of(entries_.begin(), entries_.end(),
                     [](const Entry& entry) { return entry.tally.partial(); });
}

bool Ranking::shows_latency_bound() const {
  return std::any_of(entries_.begin(), entries_.end(),
                     [](const Entry& entry) { return entry.tally.latency_bound(); });
}

}  // namespace kokkos_overlays::sampler
