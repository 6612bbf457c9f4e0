// When each open span of one thread began, and what its call adds to the tree when it ends.
//
// The start of a timed call is known. For any other call it lies between two clock readings of the
// thread: the last one before the call, and the first one during it. The watch thread provides the
// second by poking: it sets a flag that sends the thread's next event off the fast path. A stall
// is therefore noticed even though no clock was read when it began.
//
// Where no pokes arrive, a long gap between two readings shows that something has stalled, but not
// what. The thread is then *alert* for a while: it times every call, to catch the next stall.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <optional>
#include <utility>

#include "sampler/tables/span_tree.hpp"
#include "sampler/timers/clock.hpp"

namespace kokkos_overlays::sampler {

class OpenSpans {
 public:
  explicit OpenSpans(SpanTree& tree) : tree_(tree) {}

  /// Any thread may call it. `disturbs` says that the caller is about to use the processor, and so
  /// may itself cause the stall that the poke finds.
  void poke(const Clock& clock, bool disturbs = false);
  /// Whether the next event has to leave the fast path, for a poke, an alert or a sample.
  bool wants_event() const {
    return poked_at_.load(std::memory_order_relaxed) != not_poked || has_samples();
  }
  /// Whether there are new samples of the instruction pointer. They belong to the current span.
  bool has_samples() const {
    return __atomic_load_n(static_cast<const std::uint64_t*>(samples_head_), __ATOMIC_RELAXED) !=
           samples_read_;
  }
  /// There are new samples whenever the word at `head` differs from `read`.
  void expect_samples(const std::uint64_t* head, std::uint64_t read) {
    samples_head_ = head;
    samples_read_ = read;
  }
  void expect_no_samples() { expect_samples(&no_samples, 0); }
  bool poked() const { return poked_at_.load(std::memory_order_relaxed) >= 0; }
  /// Answers a poke. It must come before the event changes the tree.
  void answer_poke(double now);
  /// Whether pokes are arriving. The watch thread may be missing, or get no core.
  bool is_watched() const { return last_reading_ - last_poke_ <= 3 * poke_period; }
  /// Any thread may call it.
  bool has_been_watched() const { return last_poke_ >= 0; }
  double last_reading() const { return last_reading_; }

  /// The run ends at `now`. A stall may lie in the time since the last reading.
  void note_end(double now);

  /// Has so many of the next calls timed.
  void alert_for(std::uint64_t calls);
  /// Whether an alert wants the call that is beginning to be timed.
  bool claims_call();
  /// A stall of a short span has been found, so alerts are worth their cost.
  void note_stall() { alert_share_ = first_alert_share; }

  /// The current span's call, which has just been entered, is timed from `now`.
  void start_timing(double now, double weight);
  /// The thread begins to wait in one of the sampler's fences, directly within `site`. Other
  /// threads can see that until `add_wait` or `cancel_wait`.
  void begin_wait(const Site& site, std::uint32_t device, double now);
  bool is_waiting() const { return waits_within_.load(std::memory_order_relaxed) != nullptr; }
  void cancel_wait() { waits_within_.store(nullptr, std::memory_order_relaxed); }
  /// Records a wait for the device, which ended at `now`, directly within `site`.
  void add_wait(Site& site, double seconds, double now);

  struct Ended {
    bool timed = false;
    bool poked = false;  ///< A poke that came by chance found it open.
    double weight = 0;   ///< It is 0 for a call that stands only for itself.
    double seconds = 0;  ///< The likeliest time. Like the next two, it leaves out `waited`.
    double least = 0;
    double most = 0;
    double waited = 0;  ///< The time in the sampler's own fences.
  };
  /// What is known of a call that ends at `now`.
  Ended end(const Site& site, double now);

  // Another thread may ask these of an open span while it holds the tree's mutex.
  /// For how long it has been open at least.
  double seconds_open(const Site& site, double now) const;
  /// How much of that was in the sampler's own fences.
  double waited_within(const Site& site, double now) const;

  struct Wait {
    const Site* within;
    std::uint32_t device;
    double seconds;
  };
  /// The wait that is under way. The caller holds the tree's mutex.
  std::optional<Wait> open_wait(double now) const;

  /// For how long no span has begun or ended, as far as the pokes tell. Any thread may call it.
  double seconds_idle(double now) const;
  /// The most time that stalls of untimed calls can have taken without being noticed, given that
  /// `brief_stalls` were too short to leave a long gap. Any thread may call it.
  double most_unnoticed(double brief_stalls) const;

 private:
  static constexpr std::uint64_t no_samples = 0;
  static constexpr std::int64_t not_poked = -1;
  static constexpr std::int64_t alert = -2;
  static constexpr std::int64_t unknown_time = INT64_MAX;
  /// An alert costs this share of the gap that began it. The share is halved for each further one,
  /// since most gaps are host code.
  static constexpr double first_alert_share = 0.06;

  struct Frame {
    // These two are stored last, so a thread that sees them also sees this call's times.
    std::atomic<const Site*> site{nullptr};
    std::atomic<std::uint64_t> call{0};
    experimental::Relaxed<double> latest;  ///< The call began no later than this.
    experimental::Relaxed<double> waited;  ///< The thread's `waited_` by then.
    double earliest = 0;
    double weight = 0;
    bool timed = false;
    bool poked = false;

    bool describes(const Site& open) const { return site == &open && call == open.calls; }
  };

  /// Notes that `innermost` and the spans around it were open at `latest`.
  void mark(const Site* innermost, double latest);
  void fill(const Site& site, double earliest, double latest);
  /// `in_leaf` says that the thread has been within one span with no children since the last
  /// reading.
  void note_reading(double now, bool in_leaf = false);
  void note_long_gap(double seconds);

  /// The nanoseconds of the first poke that has not been answered.
  std::atomic<std::int64_t> poked_at_{not_poked};
  experimental::Relaxed<const std::uint64_t*> samples_head_{&no_samples};
  experimental::Relaxed<std::uint64_t> samples_read_;
  SpanTree& tree_;
  double last_reading_ = 0;
  experimental::Relaxed<double> last_poke_{-1};
  experimental::Relaxed<bool> poke_disturbs_;
  std::uint64_t alert_calls_ = 0;
  double alert_share_ = first_alert_share;
  /// The sums of the long gaps between readings, with and without pokes.
  experimental::Relaxed<double> watched_gaps_;
  experimental::Relaxed<double> unwatched_gaps_;
  experimental::Relaxed<double> waited_;  ///< In all of the sampler's fences on this thread.
  std::atomic<const Site*> waits_within_{nullptr};
  experimental::Relaxed<double> wait_began_;
  experimental::Relaxed<std::uint32_t> wait_device_;
  std::array<Frame, SpanTree::deepest_site + 1> frames_;
};

// Every timed call passes through these.

inline void OpenSpans::note_reading(double now, bool in_leaf) {
  // Short spans are sampled often enough that a busy thread has no such gaps.
  constexpr double long_gap = 1e-3;
  const double gap = now - std::exchange(last_reading_, now);
  if (KOKKOS_OVERLAY_UNLIKELY(gap >= long_gap && !in_leaf)) note_long_gap(gap);
}

inline void OpenSpans::fill(const Site& site, double earliest, double latest) {
  Frame& frame = frames_[site.depth];
  frame.earliest = earliest;
  frame.latest = latest;
  frame.weight = 0;
  frame.timed = frame.poked = false;
  frame.waited = waited_;
  frame.site.store(&site, std::memory_order_release);
  frame.call.store(site.calls, std::memory_order_release);
}

inline void OpenSpans::mark(const Site* innermost, double latest) {
  // The spans around a marked one were marked with it.
  for (const Site* site = innermost; site->parent != nullptr; site = site->parent) {
    if (frames_[site->depth].describes(*site)) return;
    fill(*site, last_reading_, latest);
  }
}

inline void OpenSpans::start_timing(double now, double weight) {
  Site& site = tree_.current();
  site.slow_end = true;
  fill(site, now, now);
  frames_[site.depth].timed = true;
  frames_[site.depth].weight = weight;
  mark(site.parent, now);
  note_reading(now);
}

inline OpenSpans::Ended OpenSpans::end(const Site& site, double now) {
  mark(&tree_.current(), now);
  const Frame& frame = frames_[site.depth];
  note_reading(now, frame.timed && !tree_.has_children(site));
  const double waited = waited_ - frame.waited;
  const double least = std::max(0.0, now - frame.latest - waited);
  const double gap = frame.latest - frame.earliest;
  // A thread that is launching reads the clock far more often than it is poked, so the earliest
  // start is the likeliest. A longer gap means that no pokes came, and says nothing about the
  // start.
  return {frame.timed, frame.poked, frame.weight, least + (gap <= 2 * poke_period ? gap : 0),
          least,       least + gap, waited};
}

}  // namespace kokkos_overlays::sampler
