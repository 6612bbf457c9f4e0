// One thread's open regions, and its share of each row. A launch touches only these, so threads
// count exactly without a lock and without sharing a cache line.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <mutex>
#include <string>

#include "kokkos_overlays/events.hpp"
#include "kokkos_overlays/experimental/device.hpp"
#include "kokkos_overlays/experimental/relaxed.hpp"
#include "kokkos_overlays/experimental/site_cache.hpp"
#include "sampler/catalog.hpp"
#include "sampler/estimate.hpp"
#include "sampler/schedule.hpp"

namespace kokkos_overlays::sampler {

struct RegionSite : experimental::Site {
  std::uint64_t inner_context = 0;  ///< Of what is launched or pushed within it.
  const Path* path = nullptr;
  bool exact = true;  ///< False where `name` stands for several.
};

/// Aligned, or its counter could share a cache line with a name that other threads compare.
struct alignas(64) KernelSite : experimental::Site {
  experimental::Relaxed<std::uint64_t> launches;
  Block block;  ///< Its first launch is picked, until a mode that picks by thread says `never`.

  const Path* path = nullptr;
  const Name* row_name = nullptr;
  KernelKind kind{};
  std::uint8_t backend = 0;
  // For the budget; only the owning thread uses them.
  std::uint8_t picks = 0;  ///< As far as it counts.
  float sample_cost = 0;
  float least_busy = 0;
  float passed_over = 0;  ///< Launches of blocks whose pick it could not afford.

  // Under the thread's `mutex`.
  Samples samples;
  std::uint64_t unused_samples = 0;
};

class Sites {
 public:
  static constexpr std::size_t deepest_path = 64;

  /// Forgets the regions that the last thread to use this left open.
  void adopt() {
    depth_ = 0;
    context_ = 0;
  }

  /// The launch's site if it is the expected one; `count` must then follow, or `count_kernel`.
  [[gnu::always_inline]] KernelSite* expected_kernel(const BeginKernel& event) const {
    return static_cast<KernelSite*>(cache_.peek(context_ | tag_of(event), event.name));
  }
  [[gnu::always_inline]] void count(KernelSite& expected) {
    cache_.advance(expected);
    expected.launches = expected.launches + 1;
  }
  /// Counts any launch.
  KernelSite& count_kernel(const BeginKernel& event, Catalog& catalog);

  /// Pushes the region if it is the expected one.
  [[gnu::always_inline]] bool push_expected(const char* name) {
    if (KOKKOS_OVERLAY_UNLIKELY(depth_ >= deepest_path)) return false;
    const experimental::Site* site = cache_.confirm(context_, name);
    if (site != nullptr) enter(static_cast<const RegionSite&>(*site));
    return site != nullptr;
  }
  void push(const char* name, Catalog& catalog);

  [[gnu::always_inline]] void pop() {
    if (KOKKOS_OVERLAY_UNLIKELY(depth_ - 1 >= deepest_path)) {
      if (depth_ > 0) --depth_;
      return;
    }
    context_ = outer_contexts_[--depth_];
  }

  /// How many regions are open, as far as they are kept.
  std::size_t depth() const { return std::min<std::uint64_t>(depth_, deepest_path); }
  /// The name that the region at `level`, from 0, was pushed with.
  const char* open_region(std::size_t level) const;

  /// Guards the list of kernels, and their samples, against a thread that writes the profile.
  std::mutex& mutex() const { return mutex_; }
  const std::deque<KernelSite>& kernels() const { return kernels_; }

 private:
  // A context is, from the top: the path, whether the name is a pattern, the kind + 1 (0 for a
  // region), the back end.
  static constexpr unsigned path_shift = 32;
  static constexpr std::uint64_t pattern_bit = 1U << 16U;
  static std::uint32_t tag_of(const BeginKernel& event) {
    return (static_cast<std::uint32_t>(event.kind) + 1) << 8U |
           experimental::backend_of(event.device);
  }

  void enter(const RegionSite& site) {
    outer_contexts_[depth_] = context_;
    open_[depth_++] = &site;
    context_ = site.inner_context;
  }

  const Path& current_path(const Catalog& catalog) const;
  experimental::Site* find_known(std::uint64_t context, const char* name);
  template <class Admit>
  auto unless_refused(std::uint64_t context, const char* name, Admit&& admit) -> decltype(admit());
  KernelSite& find_kernel(std::uint64_t context, const char* name, Catalog& catalog);
  KernelSite& add_kernel(std::uint64_t context, const Path& path, const Name& name);
  RegionSite& find_region(const char* name, Catalog& catalog);
  RegionSite& add_region(const char* name, Catalog& catalog);
  void push_too_deep(const char* name);

  std::uint64_t context_ = 0;
  std::uint64_t depth_ = 0;
  std::array<std::uint64_t, deepest_path> outer_contexts_{};
  std::array<const RegionSite*, deepest_path> open_{};
  experimental::SiteCache cache_;

  std::array<std::string, deepest_path> inexact_names_;
  std::string pattern_;
  /// Hashes of names that found no room, which thus need not take the catalog's lock again.
  std::array<std::uint64_t, 512> refused_{};
  std::deque<RegionSite> regions_;
  RegionSite other_region_;
  std::deque<KernelSite> kernels_;
  mutable std::mutex mutex_;
};

}  // namespace kokkos_overlays::sampler
