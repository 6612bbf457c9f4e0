// Takes a span that has left the fast path through the pipeline: the span policy, the clock, and
// the thread's tree.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "sampler/code_recorder.hpp"
#include "sampler/policy/span_policy.hpp"
#include "sampler/thread.hpp"
#include "sampler/timers/clock.hpp"

namespace kokkos_overlays::sampler {

class HostTimeline {
 public:
  HostTimeline(const Plan& plan, const Clock& clock, CodeRecorder& code)
      : policy_(plan), clock_(clock), code_(code) {}

  bool is_long(const Site& site) const { return policy_.is_long(site.schedule); }

  /// Call it before a span is entered.
  void catch_up(Thread& thread) const {
    if (KOKKOS_OVERLAY_UNLIKELY(!std::exchange(thread.tables.is_counted, true)))
      thread.tables.threads_with_spans = thread.tables.threads_with_spans + 1;
    collect_samples(thread);
    if (thread.tables.open.poked()) thread.tables.open.answer_poke(clock_.now());
  }

  /// The current span's call begins. It is timed if it is due.
  void begin(Thread& thread) const;
  /// The same for a pick, which is always timed, and before which the thread may have waited.
  /// Returns its start.
  double begin_after_delay(Thread& thread) const;

  /// Ends the call of `site`, which may be null. `now` saves a reading if the caller has one.
  void end(Thread& thread, Site* site, std::optional<double> now = std::nullopt) const;

  /// The same two for a span of which every call is timed. The end returns the call's time.
  void begin_exact(Thread& thread) const {
    thread.tables.tree.current().next_stop = never;
    thread.picks.span_overhead += SpanPolicy::timing_cost;
    thread.tables.open.start_timing(clock_.now(), 0);
  }
  double end_exact(Thread& thread, Site& site) const {
    catch_up(thread);
    const double seconds = thread.tables.open.end(site, clock_.now()).seconds;
    SpanTree& tree = thread.tables.tree;
    if (!tree.try_leave_timed(site)) tree.leave(site);
    site.exact.add(1, seconds);
    return seconds;
  }

  /// Now and then, the gap from the end of a timed call of `site` to the next launch is timed too.
  void begin_gap(Thread& thread, const Site& site) const;
  void end_gap(Thread& thread) const {
    Successors& successors = thread.tables.tree.successors();
    if (successors.is_timing_gap()) successors.end_gap(clock_.now() - clock_.reading_cost());
  }

  /// The regions that a thread leaves open end with it.
  void end_thread(Thread& thread) const;

  /// The thread has waited for the device in one of the sampler's fences, until `now`.
  void add_wait(Thread& thread, Site& within, double seconds, double now) const {
    collect_samples(thread);
    thread.tables.open.add_wait(within, seconds, now);
  }

  /// Calls `fence`, which returns whether it has fenced, and records the wait. Returns its time.
  template <class Fence>
  double wait_in(Thread& thread, std::uint32_t device, Fence&& fence) const {
    collect_samples(thread);
    const double start = clock_.now();
    thread.tables.open.begin_wait(thread.tables.tree.current(), device, start);
    if (!fence()) {
      thread.tables.open.cancel_wait();
      return 0;
    }
    const double now = clock_.now();
    add_wait(thread, thread.tables.tree.current(), now - start, now);
    return now - start;
  }

 private:
  void collect_samples(const Thread& thread) const {
    if (KOKKOS_OVERLAY_UNLIKELY(thread.tables.open.has_samples())) code_.collect();
  }
  /// Returns the call's weight, or nothing if it is not due.
  std::optional<double> take_if_due(Thread& thread, Site& site) const;
  void record_sample(Thread& thread, Site& site, const OpenSpans::Ended& call) const;
  static void record_untimed(Thread& thread, Site& site, const OpenSpans::Ended& call);
  static void note_stall(Thread& thread, Site& site, double seconds);

  SpanPolicy policy_;
  const Clock& clock_;
  CodeRecorder& code_;
};

/// Sets the next call of `site` that has to leave the fast path.
inline void update_next_stop(Site& site) {
  const PickedKernel* kernel = site.picked();
  site.next_stop =
      std::min(site.schedule.next_timed, kernel != nullptr ? kernel->picks.next_stop() : never);
}

}  // namespace kokkos_overlays::sampler
