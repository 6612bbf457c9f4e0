// Which sites of which threads make up each row of a profile, and under which names.
//
// Sites of one row are those of different threads, those within different kernels, and those whose
// names folding has made equal.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "sampler/tables/history.hpp"
#include "sampler/tables/host_times.hpp"

namespace kokkos_overlays::sampler {

/// One site's part of a row.
struct Share {
  const HostTime* time;
  const Name* name;
  PathId path;  ///< As RowIndex numbers them.
  std::uint32_t thread;

  const Site& site() const { return *time->site; }
  /// The shares of one row are equivalent.
  bool operator<(const Share& other) const;
};

/// The shares of one row, in the order of their threads.
struct Shares {
  const Share* first;
  const Share* last;

  const Share* begin() const { return first; }
  const Share* end() const { return last; }
};

/// Only a kernel's name may be a mangled type.
inline std::string_view text_of(const Name& name, SpanKind kind) {
  return kind == SpanKind::kernel ? name.readable : name.text;
}

class RowIndex {
 public:
  RowIndex() = default;
  /// It points into `threads`. The keys of `history` get the names and paths of the rows.
  RowIndex(const std::vector<ThreadTimes>& threads, const Catalog& catalog,
           History::Contents& history);

  /// Calls `visit(Shares)` for each row. The rows of one name are consecutive.
  template <class Visit>
  void for_each_row(Visit&& visit) const {
    const Share* const end = shares_.data() + shares_.size();
    for (Shares row{shares_.data(), end}; row.first != end; row.first = row.last) {
      row.last =
          std::find_if(row.first + 1, end, [&](const Share& next) { return *row.first < next; });
      visit(row);
    }
  }
  template <class Visit>
  void for_each_row(SpanKind kind, Visit&& visit) const {
    for_each_row([&](const Shares& row) {
      if (row.first->site().kind() == kind) visit(row);
    });
  }

  /// The number that a path of the catalog has here.
  PathId shown(PathId path) const { return shown_path_[path]; }
  profile::Path names_of(PathId shown) const;
  const std::string& space(std::uint8_t number) const { return spaces_[number]; }

 private:
  struct ShownPath {
    const Name* name = nullptr;
    PathId parent = root_path;
    bool merges = false;  ///< Several of the catalog's paths may have become this one.
  };

  void resolve_names(const Catalog& catalog, History::Contents& history);

  std::vector<ShownPath> paths_;  ///< Paths that folding has made equal are one here.
  std::vector<PathId> shown_path_;
  std::vector<std::string> spaces_;
  PageVector<Share> shares_;  ///< They are sorted.
};

}  // namespace kokkos_overlays::sampler
