#include "sampler/tables/catalog.hpp"

#include <algorithm>
#include <vector>

#include "kokkos_overlays/experimental/locks.hpp"
#include "profile/profile.hpp"

namespace kokkos_overlays::sampler {
namespace {

/// Each thread has its own site for a row, which MAX_ROWS alone would not bound.
constexpr std::uint64_t sites_per_row = 4;

}  // namespace

void warn_of_full_table(Once& once, std::uint64_t max_rows, std::string_view what) {
  if (!once.first()) return;
  warn("the program has more " + std::string(what) + " than KOKKOS_TOOLS_SAMPLER_MAX_ROWS=" +
       std::to_string(max_rows) + " has room for. The rest is counted under " +
       std::string(profile::other_name) + "; raise the setting to tell them apart.");
}

std::size_t Catalog::KeyHash::operator()(const Key& key) const noexcept {
  const std::uint64_t place = std::uint64_t{key.path} << 32U | key.tag.bits();
  return std::hash<const Name*>()(key.name) ^ place * 0x9e3779b97f4a7c15U;
}

Catalog::Catalog(std::uint64_t max_rows)
    : max_rows_(max_rows),
      most_sites_(sites_per_row * std::max(max_rows, fewest_rows_allowed_for)),
      names_(max_rows) {}

void Catalog::count_stale_rows() {
  folds_counted_ = names_.folds();
  std::vector<bool> stale(paths_.size());
  for (std::size_t id = 1; id < paths_.size(); ++id) {
    stale[id] = stale[paths_[id].parent] || paths_[id].name->is_folded();
  }
  for (Count& count : counts_) count.stale = 0;
  for (const auto& [key, path] : rows_) {
    if (key.name != other_name_ && (stale[key.path] || key.name->is_folded())) {
      ++counts_[static_cast<std::size_t>(key.tag.kind())].stale;
    }
  }
}

/// Rows under a name that has since been folded will merge away in the profile. They make room for
/// as many again, or 64 steps of a thousand rows each would leave none for `step_#`.
bool Catalog::has_room(SpanKind kind) {
  const Count& count = counts_[static_cast<std::size_t>(kind)];
  if (count.stored >= 2 * max_rows_) return false;
  if (count.stored - count.stale >= max_rows_) {
    names_.fold_large_families();
    // Counting walks all rows, so it is repeated only when the folds have doubled.
    if (names_.folds() > 2 * folds_counted_) count_stale_rows();
  }
  return count.stored - count.stale < max_rows_;
}

PathId Catalog::add_path(PathId parent, const Name& name) {
  paths_.push_back({&name, parent, paths_[parent].is_late || name.is_late});
  return static_cast<PathId>(paths_.size() - 1);
}

Catalog::Admission Catalog::admit(PathId enclosing, SpanTag tag, std::string_view text) {
  const experimental::Lock lock(mutex_);
  const bool room = sites_ < most_sites_ && has_room(tag.kind());
  const Name* name = names_.find(text, room, rows_.size());
  auto row = rows_.find({name, enclosing, tag});
  if (name == nullptr || sites_ == most_sites_ || (row == rows_.end() && !room)) {
    warn_of_full_table(full_warning_, max_rows_, info_of(tag.kind()).plural);
    return {};
  }
  if (row == rows_.end()) {
    const PathId path = tag.kind() == SpanKind::region ? add_path(enclosing, *name) : enclosing;
    row = rows_.emplace(Key{name, enclosing, tag}, path).first;
    ++counts_[static_cast<std::size_t>(tag.kind())].stored;
  }
  sites_ = sites_ + 1;
  return {name, row->second, name->is_late || paths_[enclosing].is_late};
}

PathId Catalog::other_path(PathId enclosing) {
  const experimental::Lock lock(mutex_);
  const Key key{other_name_, enclosing, SpanTag::region()};
  const auto known = rows_.find(key);
  if (known != rows_.end()) return known->second;
  return rows_[key] = add_path(enclosing, *other_name_);
}

std::uint8_t Catalog::space_number(std::string_view space) {
  const experimental::Lock lock(mutex_);
  auto known = std::find(spaces_.begin(), spaces_.end(), space);
  if (known == spaces_.end() && spaces_.size() > UINT8_MAX) return UINT8_MAX;
  if (known == spaces_.end()) {
    known = spaces_.emplace(known, spaces_.size() < UINT8_MAX ? space : profile::other_name);
  }
  return static_cast<std::uint8_t>(known - spaces_.begin());
}

}  // namespace kokkos_overlays::sampler
