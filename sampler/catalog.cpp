#include "sampler/catalog.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "kokkos_overlays/messages.hpp"
#include "profile/profile.hpp"
#include "support/names.hpp"

namespace kokkos_overlays::sampler {
namespace {

constexpr std::uint32_t largest_unfolded_family = 64;
/// Bounds on what MAX_ROWS alone would not bound: long names, and each thread's copy of a row.
constexpr std::uint64_t name_bytes_per_row = 256;
constexpr std::uint64_t sites_per_row = 4;
constexpr std::uint64_t fewest_rows_allowed_for = 65536;

}  // namespace

Catalog::Catalog(std::uint64_t max_rows) : max_rows_(max_rows) {
  const Name& other = store(std::string(profile::other_name), {});
  root_ = &paths_.emplace_back(Path{0, nullptr, nullptr});
  other_path_ = &paths_.emplace_back(Path{1, root_, &other});
}

Name& Catalog::store(std::string text, std::string readable) {
  if (readable == text) readable = std::string();
  name_bytes_ += text.size() + readable.size();
  return names_.emplace_back(Name{std::move(text), std::move(readable)});
}

const Name* Catalog::find_name(std::string_view text, bool may_add) {
  const bool has_digits = support::fold_digits(text, pattern_);
  auto family = has_digits ? families_.find(pattern_) : families_.end();
  if (family != families_.end() && family->second.folded != nullptr) return family->second.folded;
  if (const auto known = names_by_text_.find(text); known != names_by_text_.end()) {
    return known->second;
  }
  const std::uint64_t most_bytes =
      name_bytes_per_row * std::max(max_rows_, fewest_rows_allowed_for);
  if (!may_add || name_bytes_ + text.size() > most_bytes) return nullptr;

  if (has_digits && family == families_.end()) {
    family = families_.emplace(pattern_, Family{}).first;
    name_bytes_ += pattern_.size();
  }
  std::string readable = support::readable_name(text);
  if (has_digits && ++family->second.members > largest_unfolded_family) {
    std::string readable_pattern;
    support::fold_digits(readable, readable_pattern);
    Name& folded = store(pattern_, std::move(readable_pattern));
    folded.is_pattern = true;
    ++folds_;
    return family->second.folded = &folded;
  }
  Name& name = store(std::string(text), std::move(readable));
  if (has_digits) name.family = &family->second;
  names_by_text_.emplace(name.text, &name);
  return &name;
}

bool Catalog::has_site() const {
  return sites_ < sites_per_row * std::max(max_rows_, fewest_rows_allowed_for);
}

/// What stands under a name that has since been folded will merge away in the profile. It makes
/// room for as much again, or 64 steps of a thousand rows each would leave none for `step_#`.
bool Catalog::has_room(std::size_t stored, const std::size_t& merged_away) {
  if (stored - merged_away >= max_rows_ && stored < 2 * max_rows_ && folds_ > 2 * folds_counted_) {
    folds_counted_ = folds_;
    std::vector<bool> stale(paths_.size());  // A parent comes before its children.
    for (const Path& path : paths_) {
      if (path.parent != nullptr) stale[path.id] = stale[path.parent->id] || path.name->is_folded();
    }
    stale_paths_ = static_cast<std::size_t>(std::count(stale.begin(), stale.end(), true));
    stale_rows_ = 0;
    for (const auto& [name, path, tag] : rows_)
      stale_rows_ += stale[path] || name->is_folded() ? 1 : 0;
  }
  return has_site() && stored - merged_away < max_rows_ && stored < 2 * max_rows_;
}

std::nullptr_t Catalog::overflow() {
  if (!std::exchange(warned_, true)) {
    warn("the program has more kernels or region paths than KOKKOS_TOOLS_SAMPLER_MAX_ROWS=" +
         std::to_string(max_rows_) + " has room for. The rest is counted under " +
         std::string(profile::other_name) + "; raise the setting to tell them apart.");
  }
  return nullptr;
}

const Path* Catalog::admit_region(const Path& parent, std::string_view text) {
  const auto held = lock();
  const bool room = has_room(children_.size(), stale_paths_);
  const Name* name = find_name(text, room);
  const auto known = children_.find({&parent, name});
  if (name == nullptr || !has_site() || (known == children_.end() && !room)) return overflow();
  ++sites_;
  if (known != children_.end()) return known->second;
  paths_.push_back({static_cast<std::uint32_t>(paths_.size()), &parent, name});
  return children_[{&parent, name}] = &paths_.back();
}

const Name* Catalog::admit_kernel(const Path& path, std::string_view text, std::uint32_t tag) {
  const auto held = lock();
  const bool room = has_room(rows_.size(), stale_rows_);
  const Name* name = find_name(text, room);
  if (name == nullptr || !has_site() || (!room && rows_.count({name, path.id, tag}) == 0)) {
    return overflow();
  }
  ++sites_;
  rows_.emplace(name, path.id, tag);
  return name;
}

}  // namespace kokkos_overlays::sampler
