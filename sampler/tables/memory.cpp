#include "sampler/tables/memory.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "kokkos_overlays/experimental/locks.hpp"

namespace kokkos_overlays::sampler {
namespace {

constexpr std::size_t most_spaces = 64;
/// Both follow from the widths of Live's fields.
constexpr std::uint64_t most_rows = (1U << 20U) - 2 * most_spaces;
constexpr std::uint64_t largest_listed = (std::uint64_t{1} << 44U) - 1;

void list_largest(const PageVector<MemoryTable::Label>& all, profile::Memory& row) {
  constexpr std::size_t most_listed = 20;
  std::vector<const MemoryTable::Label*> labels;
  for (const MemoryTable::Label& label : all) {
    if (label.bytes_at_peak > 0 && *label.space == row.space &&
        label.name->text != profile::other_name)
      labels.push_back(&label);
  }
  std::sort(labels.begin(), labels.end(), [](const auto* a, const auto* b) {
    return std::tie(b->bytes_at_peak, a->name->text) < std::tie(a->bytes_at_peak, b->name->text);
  });
  labels.resize(std::min(labels.size(), most_listed));
  std::uint64_t rest = row.peak_bytes;
  for (const MemoryTable::Label* label : labels) {
    row.at_peak.push_back({std::string(label->name->text), label->bytes_at_peak});
    rest -= label->bytes_at_peak;
  }
  if (rest > 0) row.at_peak.push_back({std::string(profile::other_name), rest});
}

}  // namespace

MemoryTable::MemoryTable(std::uint64_t max_rows, std::size_t address_limit)
    : max_rows_(max_rows), addresses_left_(address_limit), names_(max_rows) {}

void MemoryTable::Row::set_live_bytes(std::uint64_t now) {
  saved_bytes = bytes_at_peak();
  saved_after_peak = space->peaks;
  space->bytes += now - live_bytes;
  live_bytes = now;
}

MemoryTable::Space& MemoryTable::space_named(std::string_view name) {
  for (Space& space : spaces_) {
    if (space.name == name) return space;
  }
  if (spaces_.size() <= most_spaces) {
    const bool is_last = spaces_.size() == most_spaces;
    spaces_.emplace_back().name = is_last ? profile::other_name : name;
  }
  return spaces_.back();
}

MemoryTable::Row& MemoryTable::row_for(Space& space, const char* label) {
  if (auto* expected = guesses_.confirm(reinterpret_cast<std::uintptr_t>(&space), label))
    return static_cast<Row&>(*expected);
  Row& row = find_row(space, label);
  guesses_.learn(row);
  return row;
}

MemoryTable::Row& MemoryTable::find_row(Space& space, const char* label) {
  const bool room = rows_.size() < std::min(max_rows_, most_rows);
  const Name* name = names_.find(label, room, rows_.size());
  auto row = space.rows.find(name);
  if (row == space.rows.end() && (name == nullptr || !room)) {
    warn_of_full_table(full_warning_, max_rows_, "labels of allocations");
    name = &names_.other();
    row = space.rows.find(name);
  }
  if (row != space.rows.end()) return rows_[row->second];
  Row& added = rows_.emplace_back();
  added.context = reinterpret_cast<std::uintptr_t>(&space);
  added.name = name->text.data();
  added.hash = experimental::SiteCache::hash_of(0, name->text);
  added.space = &space;
  added.label = name;
  added.index = space.rows[name] = static_cast<std::uint32_t>(rows_.size() - 1);
  return added;
}

void MemoryTable::release(Live allocation) {
  Row& row = rows_[allocation.row];
  row.set_live_bytes(row.live_bytes - allocation.bytes);
  ++addresses_left_;
}

const void* MemoryTable::allocate(const Allocate& event, PathId path, const Clock& clock) {
  const auto& [space_name, label, address, bytes] = event;
  const experimental::Lock lock(mutex_);
  Space& space = space_named(space_name.view());
  Row& row = row_for(space, label);
  const void* const first = row.allocations++ == 0 ? &row : nullptr;
  row.bytes += bytes;
  if (bytes == 0) {
    ++row.frees;  // It needs none.
    return first;
  }

  const bool is_listed = addresses_left_ > 0 && bytes <= largest_listed;
  const std::optional<Live> old =
      is_listed ? space.live.put(address, {bytes & largest_listed, row.index & 0xfffffU})
                : space.live.take(address);
  if (old) release(*old);  // An address that is allocated again was freed without an event.
  if (is_listed) {
    --addresses_left_;
  } else {
    row.unlisted_bytes += bytes;
    has_unlisted_ = true;
  }
  row.set_live_bytes(row.live_bytes + bytes);
  if (row.live_bytes <= row.most_live_bytes && space.bytes <= space.peak_bytes) return first;
  const double now = clock.now();
  if (row.live_bytes > row.most_live_bytes) {
    if (row.most_live_bytes > 0 && !row.trend) row.trend = std::make_unique<Trend>();
    if (row.trend) row.trend->note(now, row.live_bytes);
    row.most_live_bytes = row.live_bytes;
    row.most_live_allocations = row.allocations - row.frees;
  }
  if (space.bytes > space.peak_bytes) {
    space.trend.note(now, space.bytes);
    space.peak_bytes = space.bytes;
    space.peak_path = path;
    ++space.peaks;
  }
  return first;
}

void MemoryTable::deallocate(const Deallocate& event) {
  const auto& [space_name, label, address, bytes] = event;
  if (bytes == 0) return;
  const experimental::Lock lock(mutex_);
  Space& space = space_named(space_name.view());
  if (const std::optional<Live> known = space.live.take(address)) {
    ++rows_[known->row].frees;
    return release(*known);
  }
  if (!has_unlisted_) return;
  // Its bytes were counted under its own name, its family's pattern or `(other)`.
  const std::string_view text = label;
  for (const Name* candidate :
       {names_.find_exact(text), names_.find_pattern(text), &names_.other()}) {
    const auto index = space.rows.find(candidate);
    if (index == space.rows.end() || rows_[index->second].unlisted_bytes < bytes) continue;
    Row& row = rows_[index->second];
    ++row.frees;
    row.unlisted_bytes -= bytes;
    return row.set_live_bytes(row.live_bytes - bytes);
  }
}

MemoryTable::Contents MemoryTable::contents(double now) const {
  Reading reading = read();
  Contents& contents = reading.contents;
  for (std::size_t i = 0; i < contents.peaks.size(); ++i) {
    list_largest(contents.labels, contents.peaks[i].row);
    contents.peaks[i].row.growth_bytes_per_second = reading.peak_trends[i].growth(now);
  }
  for (const LabelTrend& row : reading.label_trends) {
    const std::optional<double> growth = row.trend.growth(now);
    if (!growth) continue;
    Label& label = contents.labels[row.label];
    profile::merge::sum(label.growth, growth);
    profile::merge::sum(label.most_live_allocations, {row.most_live_allocations});
  }
  return std::move(contents);
}

std::uint64_t MemoryTable::live_bytes() const {
  const experimental::Lock lock(mutex_);
  std::uint64_t bytes = 0;
  for (const Space& space : spaces_) bytes += space.bytes;
  return bytes;
}

MemoryTable::Reading MemoryTable::read() const {
  const experimental::Lock lock(mutex_);
  Folding folding;
  for (const Row& row : rows_) folding.count(*row.label, row.allocations);
  folding.decide();

  Reading reading;
  Contents& contents = reading.contents;
  contents.labels.reserve(rows_.size());
  for (const Space& space : spaces_) {
    if (space.rows.empty()) continue;
    std::unordered_map<const Name*, std::size_t> patterns;
    for (const Row& row : rows_) {
      if (row.space != &space) continue;
      const Name& name = folding.shown(*row.label);
      const std::size_t next = contents.labels.size();
      const std::size_t place =
          name.is_pattern ? patterns.emplace(&name, next).first->second : next;
      if (place == next) contents.labels.push_back({&space.name, &name, 0, 0, 0, 0, 0, &row});
      Label& label = contents.labels[place];
      label.allocations += row.allocations;
      label.frees += row.frees;
      label.bytes += row.bytes;
      label.bytes_at_peak += row.bytes_at_peak();
      label.most_live_bytes += row.most_live_bytes;
      if (row.trend) reading.label_trends.push_back({place, *row.trend, row.most_live_allocations});
    }
    Peak& peak = contents.peaks.emplace_back(Peak{{}, space.peak_path});
    peak.row.space = space.name;
    peak.row.peak_bytes = space.peak_bytes;
    reading.peak_trends.push_back(space.trend);
  }
  return reading;
}

}  // namespace kokkos_overlays::sampler
