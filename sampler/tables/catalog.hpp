// The names, region paths and rows that all threads have met, within bounds.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

#include "kokkos_overlays/experimental/relaxed.hpp"
#include "kokkos_overlays/messages.hpp"
#include "sampler/tables/names.hpp"
#include "sampler/tables/span_tag.hpp"

namespace kokkos_overlays::sampler {

using PathId = std::uint32_t;
/// The path outside any region.
inline constexpr PathId root_path = 0;

/// A region within its enclosing regions. A parent has a lower id than its children.
struct Path {
  const Name* name = nullptr;  ///< It is null for the root.
  PathId parent = root_path;
  bool is_late = false;  ///< One of its names is.
};

/// Warns that a table is full, unless `once` says that it has.
void warn_of_full_table(Once& once, std::uint64_t max_rows, std::string_view what);

/// Nothing is ever removed, so what it hands out stays valid. Each kind of span has room
/// for `max_rows` rows.
class Catalog {
 public:
  explicit Catalog(std::uint64_t max_rows);

  struct Admission {
    const Name* name = nullptr;  ///< It is null if there is no room.
    PathId path = root_path;     ///< A region's own path, or else the enclosing one.
    bool is_late = false;        ///< The name or the path is.
  };
  /// Admits one more site of some thread.
  Admission admit(PathId enclosing, SpanTag tag, std::string_view name);
  /// The path of the region `(other)` within `enclosing`, which always has room.
  PathId other_path(PathId enclosing);
  /// How many it has admitted. It needs no lock.
  std::uint64_t sites() const { return sites_; }
  bool has_overflowed() const { return full_warning_.done(); }
  const Name& other_name() const { return *other_name_; }

  /// A small number for a memory space's name, for the tag of a copy.
  std::uint8_t space_number(std::string_view space);

  // These need the lock.
  std::mutex& mutex() const { return mutex_; }
  const std::deque<Path>& paths() const { return paths_; }
  const std::deque<std::string>& spaces() const { return spaces_; }

 private:
  struct Key {
    const Name* name;
    PathId path;
    SpanTag tag;
    bool operator==(const Key& other) const {
      return name == other.name && path == other.path && tag == other.tag;
    }
  };
  struct KeyHash {
    std::size_t operator()(const Key& key) const noexcept;
  };
  struct Count {
    std::size_t stored = 0;
    std::size_t stale = 0;  ///< Those that folding will merge away in the profile.
  };

  bool has_room(SpanKind kind);
  void count_stale_rows();
  PathId add_path(PathId parent, const Name& name);

  mutable std::mutex mutex_;
  std::uint64_t max_rows_;
  std::uint64_t most_sites_;
  experimental::Relaxed<std::uint64_t> sites_;
  std::size_t folds_counted_ = 0;  ///< The number of folds when the stale rows were last counted.
  std::array<Count, profile::span_kinds.size()> counts_{};
  Once full_warning_;
  NameTable names_;
  const Name* other_name_ = &names_.other();
  std::deque<Path> paths_{1};
  std::unordered_map<Key, PathId, KeyHash> rows_;
  std::deque<std::string> spaces_;
};

}  // namespace kokkos_overlays::sampler
