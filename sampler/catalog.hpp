// The names, region paths and rows that all threads have met, within bounds.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>

namespace kokkos_overlays::sampler {

struct Name;

/// Names that differ only in their digits.
struct Family {
  std::uint32_t members = 0;
  const Name* folded = nullptr;  ///< Stands for all of them, once there are too many.
};

struct Name {
  std::string text;       ///< As sent, or a family's pattern.
  std::string demangled;  ///< Empty where it would be the same.
  const Family* family = nullptr;
  bool is_pattern = false;

  const std::string& readable() const { return demangled.empty() ? text : demangled; }
  // These need the catalog's lock.
  bool is_folded() const { return family != nullptr && family->folded != nullptr; }
  /// What the profile shows in its place.
  const Name& shown() const { return is_folded() ? *family->folded : *this; }
};

struct Path {
  std::uint32_t id = 0;
  const Path* parent = nullptr;  ///< Null for the root, which has no name.
  const Name* name = nullptr;
};

/// Nothing is ever removed, so what it hands out stays valid.
class Catalog {
 public:
  explicit Catalog(std::uint64_t max_rows);

  const Path& root() const { return *root_; }
  /// Where regions go that have no room.
  const Path& other_path() const { return *other_path_; }
  const Name& other_name() const { return *other_path_->name; }

  // Each admits one more site of some thread. They return null where there is no room.
  const Path* admit_region(const Path& parent, std::string_view name);
  /// `tag` tells kinds and back ends apart.
  const Name* admit_kernel(const Path& path, std::string_view name, std::uint32_t tag);

  std::unique_lock<std::mutex> lock() const { return std::unique_lock(mutex_); }

 private:
  const Name* find_name(std::string_view text, bool may_add);
  Name& store(std::string text, std::string readable);
  bool has_site() const;
  /// `merged_away` is `stale_rows_` or `stale_paths_`, which the call may count afresh.
  bool has_room(std::size_t stored, const std::size_t& merged_away);
  std::nullptr_t overflow();

  mutable std::mutex mutex_;
  std::uint64_t max_rows_;
  std::uint64_t sites_ = 0;
  std::size_t name_bytes_ = 0;
  std::size_t folds_ = 0;
  std::size_t folds_counted_ = 0;  ///< When the next two were counted.
  std::size_t stale_rows_ = 0;
  std::size_t stale_paths_ = 0;
  bool warned_ = false;
  std::string pattern_;
  std::deque<Name> names_;
  std::deque<Path> paths_;
  // Read without the lock, which the deque itself may not be.
  const Path* root_ = nullptr;
  const Path* other_path_ = nullptr;
  std::unordered_map<std::string_view, const Name*> names_by_text_;
  std::unordered_map<std::string, Family> families_;
  std::map<std::pair<const Path*, const Name*>, const Path*> children_;
  std::set<std::tuple<const Name*, std::uint32_t, std::uint32_t>> rows_;
};

}  // namespace kokkos_overlays::sampler
