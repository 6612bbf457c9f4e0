// One node of a thread's tree of spans: a region, kernel, fence, copy or MPI call within its
// enclosing spans.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <limits>
#include <memory>
#include <mutex>

#include "kokkos_overlays/experimental/relaxed.hpp"
#include "kokkos_overlays/experimental/site_cache.hpp"
#include "kokkos_overlays/experimental/threads.hpp"
#include "sampler/policy/policy.hpp"
#include "sampler/policy/span_policy.hpp"
#include "sampler/tables/catalog.hpp"
#include "sampler/tables/estimate.hpp"
#include "sampler/tables/mpi_counts.hpp"
#include "sampler/tables/recent_picks.hpp"
#include "sampler/timers/measurement.hpp"

namespace kokkos_overlays::sampler {

/// The samples of a kernel's picks, and the state of the policy that picks them.
class PickedKernel final : public MeasurementSink {
 public:
  /// `mutex` is that of the kernel's tree.
  explicit PickedKernel(std::mutex& mutex) : mutex_(mutex) {}

  void deliver(const Measurement& measurement) override;
  KernelTimes times() const;

  // The caller holds the tree's mutex.
  const Samples& samples() const { return samples_; }
  std::uint64_t unused_samples() const { return unused_samples_; }

  RecentPicks recent;  ///< For the history. The tree's mutex guards it.
  KernelPicks picks;   ///< Only the tree's thread uses it.

 private:
  std::mutex& mutex_;
  Samples samples_;
  std::uint64_t unused_samples_ = 0;
};

/// The calls that stand only for themselves. The tree's thread adds to it without a lock.
class ExactCalls {
 public:
  /// Call it after the span has been left. A thread that reads `seconds` and then looks whether the
  /// span is open therefore never counts a call twice.
  void add(std::uint64_t calls, double seconds) {
    count_ = count_ + calls;
    seconds_.store(seconds_.load(std::memory_order_relaxed) + seconds, std::memory_order_release);
  }
  /// It covers samples too.
  void note_extremes(double seconds) {
    fastest = std::min<float>(fastest, static_cast<float>(seconds));
    slowest = std::max<float>(slowest, static_cast<float>(seconds));
  }
  double seconds() const { return seconds_.load(std::memory_order_acquire); }
  std::uint64_t count() const { return count_; }

  experimental::Relaxed<float> fastest{std::numeric_limits<float>::infinity()};
  experimental::Relaxed<float> slowest;

 private:
  std::atomic<double> seconds_{0};
  experimental::Relaxed<std::uint64_t> count_;
};

/// What pokes have found in a span's untimed calls, in seconds.
struct Stalls {
  double unseen = 0;  ///< An estimate of the stalls that fell between pokes.
  /// By so much the stalls that were found may have been shorter, or longer, than recorded.
  double possibly_less = 0;
  double possibly_more = 0;
};

/// What a site with one call does not need. The tree's mutex guards it.
struct SiteExtras {
  Samples samples;  ///< The calls that stand for untimed ones.
  Stalls stalls;
  experimental::Relaxed<double> stalled;  ///< The time in all stalls. It needs no lock.
  std::uint64_t waits = 0;                ///< The sampler's own fences directly within the span.
  double waited = 0;
  experimental::Relaxed<std::uint64_t> bytes;  ///< Of a copy. It needs no lock.
  experimental::Relaxed<bool> copies_view;     ///< Some call did more than fill its destination.
  std::unique_ptr<PickedKernel> picked;
  std::unique_ptr<MpiCounts> mpi;
};

/// A skipped call touches only the first cache line. The alignment also keeps the counter off any
/// line that holds a name, which other threads compare.
struct alignas(64) Site : experimental::Site {
  /// A context is, from the top: the parent's index, whether the name is a pattern, and the tag.
  static constexpr std::uint64_t pattern_bit = 1U << 24U;

  Site() : nesting(0), is_late(false), on_device(false), barrier(profile::Barrier::none) {}

  /// The end of the open call must leave the fast path, because it is timed or is not the usual
  /// one.
  bool slow_end = false;
  /// It has had a call that did not end, or that ended before a span within it. The spans within it
  /// therefore need not be part of its time.
  experimental::Relaxed<bool> irregular;
  std::uint8_t depth = 0;
  std::uint8_t nesting : 4;  ///< How many of it and its ancestors are not regions, up to 8.
  bool is_late : 1;          ///< Its name, or that of a region around it, joined a large family.
  bool on_device : 1;        ///< For a kernel; the fast path need not decode its back end.
  profile::Barrier barrier : 2;
  experimental::Relaxed<std::uint64_t> calls;
  std::uint64_t next_stop = 1;  ///< The next call that is timed or due to be picked.
  Site* parent = nullptr;
  /// The id of a kernel's open call.
  std::uint64_t open_id = experimental::no_id;
  std::uint32_t index = 0;  ///< Its place in the tree. A parent has a lower one than its children.
  PathId path = root_path;  ///< The regions that enclose whatever runs within it.

  const Name* row_name = nullptr;
  SpanSchedule schedule;
  ExactCalls exact;
  std::unique_ptr<SiteExtras> extras;

  SpanTag tag() const { return SpanTag(static_cast<std::uint32_t>(context) & 0xffffffU); }
  /// It is false where `name` stands for several.
  bool is_exact() const { return (context & pattern_bit) == 0; }
  SpanKind kind() const { return tag().kind(); }
  /// All times on the host. Another thread than the tree's needs its mutex.
  Samples samples() const;
  const PickedKernel* picked() const { return extras ? extras->picked.get() : nullptr; }
  MpiCounts* mpi() const { return extras ? extras->mpi.get() : nullptr; }
};
static_assert(sizeof(Site) <= 128, "a program may have 260,000 sites");

}  // namespace kokkos_overlays::sampler
