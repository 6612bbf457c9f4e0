#include "sampler/tables/row_index.hpp"

#include <map>
#include <tuple>

#include "kokkos_overlays/experimental/locks.hpp"

namespace kokkos_overlays::sampler {

bool Share::operator<(const Share& other) const {
  const auto key = [](const Share& share) {
    const SpanTag tag = share.site().tag();
    // A region's path is its whole key, and puts a parent before its children.
    const std::string_view text =
        tag.kind() == SpanKind::region ? std::string_view() : text_of(*share.name, tag.kind());
    return std::tuple(tag.kind(), text, tag.bits(), share.path);
  };
  return key(*this) < key(other);
}

RowIndex::RowIndex(const std::vector<ThreadTimes>& threads, const Catalog& catalog,
                   History::Contents& history) {
  std::size_t spans = 0;
  for (const ThreadTimes& thread : threads) spans += thread.spans.size();
  shares_.reserve(spans);
  for (std::uint32_t thread = 0; thread < threads.size(); ++thread) {
    for (const HostTime& time : threads[thread].spans) {
      // The others are the root, fences in copies, and a site that its thread has yet to count.
      if (time.calls > 0) shares_.push_back({&time, time.site->row_name, root_path, thread});
    }
  }
  resolve_names(catalog, history);
  std::sort(shares_.begin(), shares_.end(), [](const Share& a, const Share& b) {
    return a < b || (!(b < a) && std::tie(a.thread, a.time) < std::tie(b.thread, b.time));
  });
}

void RowIndex::resolve_names(const Catalog& catalog, History::Contents& history) {
  const experimental::Lock lock(catalog.mutex());
  spaces_.assign(catalog.spaces().begin(), catalog.spaces().end());
  Folding folding;
  for (const Share& share : shares_) folding.count(*share.name, share.time->calls);
  folding.decide();

  std::map<std::pair<PathId, const Name*>, PathId> merged;
  const auto show = [&](PathId parent, const Name& name, bool merges) {
    const auto next = static_cast<PathId>(paths_.size());
    const PathId id = merges ? merged.emplace(std::pair(parent, &name), next).first->second : next;
    if (id == next) paths_.push_back({&name, parent, merges});
    return id;
  };
  paths_.emplace_back();
  const PathId other = show(root_path, catalog.other_name(), true);
  for (const Path& path : catalog.paths()) {
    if (path.name == nullptr) {
      shown_path_.push_back(root_path);
      continue;
    }
    const PathId parent = shown_path_[path.parent];
    const Name& name = folding.shown(*path.name);
    const bool merges = paths_[parent].merges || name.is_pattern || &name == &catalog.other_name();
    shown_path_.push_back(show(parent, name, merges));
  }

  for (Share& share : shares_) {
    share.name = &folding.shown(*share.name);
    share.path = shown_path_[share.site().path];
    if (share.site().kind() != SpanKind::kernel) continue;
    // Kernels that found no room, or whose region did not, stand at the top. The times within a
    // region then no longer add up.
    if (share.name == &catalog.other_name()) {
      share.path = root_path;
    } else if (paths_[share.path].name == &catalog.other_name()) {
      share.path = other;
    }
  }
  history.rename([&](History::Key& key) {
    if (key.is_kernel()) key.name = &folding.shown(*key.name);
    key.path = shown_path_[key.path];
  });
}

profile::Path RowIndex::names_of(PathId shown) const {
  profile::Path names;
  for (; shown != root_path; shown = paths_[shown].parent)
    names.emplace_back(paths_[shown].name->text);
  std::reverse(names.begin(), names.end());
  return names;
}

}  // namespace kokkos_overlays::sampler
