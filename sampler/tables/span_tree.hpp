// One thread's tree of spans, with exact counts, and the path through it that is open now.
//
// A call touches only its own thread's tree, so threads count without a lock and without sharing a
// cache line. The mutex is for the thread that writes the profile.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kokkos_overlays/experimental/region_stack.hpp"
#include "sampler/tables/site.hpp"
#include "sampler/tables/successors.hpp"

namespace kokkos_overlays::sampler {

class SpanTree {
 public:
  static constexpr std::size_t deepest_path = 64;
  /// Kernels, fences and copies do not really nest more deeply, so the open ones have lost their
  /// ends.
  static constexpr std::size_t deepest_nesting = 8;
  static constexpr std::size_t deepest_site = 2 * deepest_path + deepest_nesting + 1;

  SpanTree();

  /// The innermost open span, or the root.
  Site& current() const { return *static_cast<Site*>(current_); }
  const Site& current_for_any_thread() const { return *current_.acquire(); }

  // The fast path. Each function either does all that the event needs, or changes nothing.

  /// Enters the span if it is the expected one and this call is neither timed nor picked.
  [[gnu::always_inline]] Site* try_enter(SpanTag tag, const char* name) {
    auto* site = static_cast<Site*>(cache_.peek(context_of(current(), tag), name));
    if (KOKKOS_OVERLAY_UNLIKELY(site == nullptr)) return nullptr;
    const std::uint64_t call = site->calls + 1;
    if (KOKKOS_OVERLAY_UNLIKELY(call >= site->next_stop)) return nullptr;
    if (tag.kind() == SpanKind::kernel && !successors_.try_count(site->index, cache_.history())) {
      return nullptr;
    }
    if (info_of(tag.kind()).barrier != profile::Barrier::none) note_barrier(*site);
    cache_.advance(*site);
    site->calls = call;
    current_ = site;
    return site;
  }

  [[gnu::always_inline]] bool try_push(const char* name) {
    if (KOKKOS_OVERLAY_UNLIKELY(regions_.full())) return false;
    Site* site = try_enter(SpanTag::region(), name);
    if (KOKKOS_OVERLAY_UNLIKELY(site == nullptr)) return false;
    regions_.push(site);
    return true;
  }

  /// The kernel must not have been forwarded.
  [[gnu::always_inline]] bool try_leave_kernel(std::uint64_t id) {
    const Site& site = current();
    return KOKKOS_OVERLAY_LIKELY(site.open_id == id) && try_leave(site);
  }

  [[gnu::always_inline]] bool try_enter_copy(const BeginDeepCopy& event) {
    const std::optional<std::uint8_t> from = known_space(event.from_space);
    const std::optional<std::uint8_t> to = known_space(event.to_space);
    if (KOKKOS_OVERLAY_UNLIKELY(!from || !to)) return false;
    const Site* site = try_enter(SpanTag::copy(*from, *to), event.to_label);
    // The first call took the general way, which made the extras.
    if (site != nullptr) site->extras->bytes = site->extras->bytes + event.bytes;
    return site != nullptr;
  }

  /// For a kind whose end carries no id of ours.
  [[gnu::always_inline]] bool try_leave(SpanKind kind) {
    const Site& site = current();
    if (KOKKOS_OVERLAY_UNLIKELY(site.kind() != kind || !try_leave(site))) return false;
    note_end_of_barrier(kind, site);
    return true;
  }

  /// For a span whose time the caller has just taken.
  [[gnu::always_inline]] bool try_leave_timed(Site& site) {
    if (KOKKOS_OVERLAY_UNLIKELY(current_ != &site || ended_[site.depth - 1])) return false;
    site.slow_end = false;
    return try_leave(site.kind());
  }

  [[gnu::always_inline]] bool try_pop() {
    Site* const* top = regions_.top();
    if (KOKKOS_OVERLAY_UNLIKELY(top == nullptr || *top != current_ || !try_leave(**top)))
      return false;
    regions_.pop();
    return true;
  }

  // The general way.

  /// Counts a call of any span but a region, and makes it the current span.
  Site& enter(SpanTag tag, const char* name, Catalog& catalog);
  /// The same for a region. Returns null for one that has no site, because it is too deep or lies
  /// within `(other)`.
  Site* push(const char* name, Catalog& catalog);
  /// A region that is not counted. Its pop is like any other.
  void push_uncounted(const char* name);
  /// Takes the innermost region off the stack, and returns its site if it has one. `leave` follows.
  Site* pop();
  /// The innermost open fence, copy or MPI call, or null.
  Site* find_open(SpanKind kind) const {
    for (Site* site = current_; site != nullptr; site = site->parent) {
      if (site->kind() == kind && !ended_[site->depth]) return site;
    }
    return nullptr;
  }
  /// The open kernel with this id, or null.
  Site* find_open_kernel(std::uint64_t id) const;
  /// Ends the open call of `site`.
  void leave(Site& site);
  /// Gives up on all open spans, because their thread has ended.
  void abandon_all();

  /// The number of open regions, including those beyond `deepest_path`.
  std::uint64_t region_depth() const { return regions_.depth(); }
  /// The number of open regions that have a name.
  std::size_t named_regions() const { return regions_.size(); }
  /// The name that the region at `level`, from 0, was pushed with.
  const char* region_name(std::size_t level) const;
  void keep_pop_off_fast_path(std::size_t level) {
    if (Site* site = regions_[level]) site->slow_end = true;
  }

  bool has_children(const Site& site) const { return has_children_[site.index]; }

  /// The catalog's number for a memory space. Only a thread's first request takes its lock.
  std::uint8_t space_number(const Space& space, Catalog& catalog);
  /// Creates what is missing, under the mutex.
  SiteExtras& extras_of(Site& site);
  PickedKernel& picks_of(Site& kernel);
  MpiCounts& mpi_counts_of(Site& call);

  Successors& successors() { return successors_; }
  const Successors& successors() const { return successors_; }

  /// It guards the list of sites, their samples and their extras.
  std::mutex& mutex() const { return mutex_; }
  /// The root comes first.
  const std::deque<Site>& sites() const { return sites_; }

 private:
  static std::uint64_t context_of(const Site& parent, SpanTag tag) {
    return std::uint64_t{parent.index} << 32U | tag.bits();
  }

  [[gnu::always_inline]] bool try_leave(const Site& site) {
    if (KOKKOS_OVERLAY_UNLIKELY(site.slow_end)) return false;
    current_ = site.parent;
    return true;
  }

  [[gnu::always_inline]] void note_barrier(const Site& site) {
    if (site.barrier != profile::Barrier::none) successors_.note_barrier(site.barrier, site.index);
  }

  /// A copy also stands between a kernel within it and the next.
  [[gnu::always_inline]] void note_end_of_barrier(SpanKind kind, const Site& site) {
    if (info_of(kind).barrier == profile::Barrier::transfer)
      successors_.note_barrier(profile::Barrier::transfer, site.index);
  }

  [[gnu::always_inline]] std::optional<std::uint8_t> known_space(const Space& space) const {
    for (const auto& [name, number] : spaces_) {
      if (experimental::NameStore::equals(name, space.name)) return number;
    }
    return std::nullopt;
  }

  void descend(Site& site) {
    site.calls = site.calls + 1;
    current_.publish(&site);  // Each site is first entered here.
  }

  Site& find(SpanTag tag, const char* name, Catalog& catalog);
  experimental::Site* find_known(std::uint64_t context, const char* name);
  Site& admit(SpanTag tag, const char* name, Catalog& catalog);
  Site& add(std::uint64_t context, const Catalog::Admission& row);
  void abandon_current();
  void ascend();
  void warn_of_depth(const char* name) const;

  experimental::Relaxed<Site*> current_;
  Successors successors_;
  experimental::RegionStack<Site*, deepest_path> regions_;
  experimental::SiteCache cache_;

  /// By depth: the span has ended, but one within it has not, so it is still on the open path.
  std::array<bool, deepest_site + 1> ended_{};
  std::array<std::string, deepest_path> inexact_names_;
  std::string pattern_;
  experimental::NameStore space_names_;
  std::vector<std::pair<const char*, std::uint8_t>> spaces_;
  std::vector<bool> has_children_{false};  ///< By index.
  /// Hashes of names that found no room, which therefore need not take the catalog's lock again.
  std::array<std::uint64_t, 512> refused_{};
  std::deque<Site> sites_;
  mutable std::mutex mutex_;
};

}  // namespace kokkos_overlays::sampler
