#include "sampler/tables/sections.hpp"

#include <algorithm>

#include "kokkos_overlays/experimental/locks.hpp"
#include "sampler/tables/catalog.hpp"

namespace kokkos_overlays::sampler {

std::uint32_t SectionTable::create(const char* text, std::uint32_t tool_id) {
  const experimental::Lock lock(mutex_);
  const Name* name = names_.find(text, totals_.size() < max_rows_, totals_.size());
  if (name == nullptr) {
    warn_of_full_table(full_warning_, max_rows_, "sections");
    name = &names_.other();
  }
  totals_.emplace(name, Total{});
  // Programs forget to destroy sections. The oldest ones may well be those that last the whole run.
  constexpr std::size_t most_live = 1U << 18U;
  if (live_.size() >= most_live) {
    const auto middle = live_.lower_bound(last_id_ - most_live / 2);
    live_.erase(middle != live_.end() ? middle : live_.begin());
  }
  live_[++last_id_] = {name, tool_id};
  return last_id_;
}

std::optional<std::uint32_t> SectionTable::start(std::uint32_t id, double now) {
  const experimental::Lock lock(mutex_);
  const auto found = live_.find(id);
  if (found == live_.end()) return std::nullopt;
  Section& section = found->second;
  ++totals_[section.name].calls;
  if (section.running++ == 0) section.started = now;
  return section.tool_id;
}

void SectionTable::finish(Section& section, double now) {
  totals_[section.name].seconds += std::max(0.0, now - section.started);
}

std::optional<std::uint32_t> SectionTable::stop(std::uint32_t id, double now) {
  const experimental::Lock lock(mutex_);
  const auto found = live_.find(id);
  if (found == live_.end()) return std::nullopt;
  Section& section = found->second;
  if (section.running > 0) {
    if (--section.running == 0) finish(section, now);
  }
  return section.tool_id;
}

std::optional<std::uint32_t> SectionTable::destroy(std::uint32_t id, double now) {
  const experimental::Lock lock(mutex_);
  auto node = live_.extract(id);
  if (!node) return std::nullopt;
  if (node.mapped().running > 0) finish(node.mapped(), now);
  return node.mapped().tool_id;
}

std::vector<profile::Section> SectionTable::rows(double now) const {
  const experimental::Lock lock(mutex_);
  Folding folding;
  for (const auto& [name, total] : totals_) {
    if (total.calls > 0) folding.count(*name, total.calls);
  }
  folding.decide();
  std::map<std::string_view, Total> shown;
  for (const auto& [name, total] : totals_) {
    if (total.calls == 0) continue;
    Total& sum = shown[folding.shown(*name).text];
    sum.calls += total.calls;
    sum.seconds += total.seconds;
  }
  for (const auto& [id, section] : live_) {
    if (section.running == 0) continue;
    shown[folding.shown(*section.name).text].seconds += std::max(0.0, now - section.started);
  }

  std::vector<profile::Section> rows;
  rows.reserve(shown.size());
  for (const auto& [name, total] : shown) {
    profile::Section& row = rows.emplace_back();
    row.name = name;
    row.calls = row.samples = total.calls;
    row.seconds = row.seconds_low = row.seconds_high = total.seconds;
  }
  return rows;
}

}  // namespace kokkos_overlays::sampler
