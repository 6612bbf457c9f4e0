#include "sampler/host_timeline.hpp"

#include "kokkos_overlays/experimental/locks.hpp"

namespace kokkos_overlays::sampler {

namespace {

SpanTimes times_of(const Site& site, const OpenSpans& open) {
  SpanTimes times{site.exact.seconds(), 0, 0, open.last_reading(), open.is_watched()};
  if (const SiteExtras* extras = site.extras.get()) {
    const auto other_calls = static_cast<double>(site.calls - site.exact.count());
    times.seconds += other_calls * extras->samples.steady_mean() + extras->stalls.unseen;
    times.stalled = extras->stalled;
    times.variance = extras->samples.steady_variance();
  }
  return times;
}

}  // namespace

void HostTimeline::end_thread(Thread& thread) const {
  SpanTree& tree = thread.tables.tree;
  while (tree.named_regions() > 0 && tree.region_depth() <= SpanTree::deepest_path)
    end(thread, tree.pop());
  tree.abandon_all();
}

std::optional<double> HostTimeline::take_if_due(Thread& thread, Site& site) const {
  std::optional<double> weight;
  if (site.calls >= site.schedule.next_timed) {
    weight = policy_.take(site.schedule, site.calls, site.hash, times_of(site, thread.tables.open));
    // The budget knows of launches, and learns of other spans here.
    constexpr double cost_of_counting_span = 5e-9;
    thread.picks.span_overhead +=
        SpanPolicy::timing_cost +
        (site.kind() != SpanKind::kernel ? *weight * cost_of_counting_span : 0);
  }
  update_next_stop(site);
  return weight;
}

void HostTimeline::begin(Thread& thread) const {
  const CostMeter::Piece piece(thread.cost, clock_);
  OpenSpans& open = thread.tables.open;
  const std::optional<double> weight = take_if_due(thread, thread.tables.tree.current());
  // An alert times the calls around a sample too, so that sample stands for none.
  if (open.claims_call()) return open.start_timing(clock_.now(), std::min(weight.value_or(0), 1.0));
  if (weight) open.start_timing(clock_.now(), *weight);
}

double HostTimeline::begin_after_delay(Thread& thread) const {
  const std::optional<double> weight = take_if_due(thread, thread.tables.tree.current());
  catch_up(thread);
  const double now = clock_.now();
  thread.tables.open.start_timing(now, weight.value_or(0));
  return now;
}

void HostTimeline::end(Thread& thread, Site* site, std::optional<double> now) const {
  const CostMeter::Piece piece(thread.cost, clock_);
  OpenSpans& open = thread.tables.open;
  collect_samples(thread);
  if (open.poked()) {
    // The poke may have come after the caller's reading, so this one is not reused.
    now = clock_.now();
    open.answer_poke(*now);
  }
  if (site == nullptr) return;
  if (!site->slow_end) return thread.tables.tree.leave(*site);
  const OpenSpans::Ended call = open.end(*site, now ? *now : clock_.now());
  thread.tables.tree.leave(*site);
  if (!call.timed) return record_untimed(thread, *site, call);

  // A first call is often a warm-up.
  if (call.seconds >= stall_seconds && site->calls > 1 && !is_long(*site))
    note_stall(thread, *site, call.seconds);
  SpanPolicy::observe(site->schedule, call.seconds + call.waited);
  if (call.weight > 1 || (call.weight == 1 && !policy_.is_worth_timing(call.seconds)))
    return record_sample(thread, *site, call);
  site->exact.note_extremes(call.seconds);
  site->exact.add(1, call.seconds);
}

/// While pokes estimate the stalls of untimed calls, a sample stands only for their first part.
void HostTimeline::record_sample(Thread& thread, Site& site, const OpenSpans::Ended& call) const {
  // The calls that it stands for read no clock.
  const double seconds = std::max(0.0, call.seconds - clock_.reading_cost());
  const double shared =
      thread.tables.open.is_watched() ? std::min(seconds, stall_seconds) : seconds;
  site.exact.note_extremes(seconds);
  site.exact.add(0, seconds - shared);
  SiteExtras& extras = thread.tables.tree.extras_of(site);
  const experimental::Lock lock(thread.tables.tree.mutex());
  extras.samples.add(shared, call.weight);
}

/// A poke stands for a whole period, so the rest of that is put down to stalls that none has met.
void HostTimeline::record_untimed(Thread& thread, Site& site, const OpenSpans::Ended& call) {
  if (call.least < stall_seconds) return;
  const double unseen = call.poked ? std::max(0.0, poke_period - call.seconds) : 0;
  note_stall(thread, site, call.seconds + unseen);
  // A shorter call may owe its time to the poke, and must not change what REGIONS=long sends.
  if (call.least >= 2 * poke_period) SpanPolicy::observe(site.schedule, call.seconds + call.waited);
  site.exact.note_extremes(call.seconds);
  site.exact.add(1, call.seconds);
  const experimental::Lock lock(thread.tables.tree.mutex());
  Stalls& stalls = site.extras->stalls;
  stalls.unseen += unseen;
  stalls.possibly_less += call.seconds - call.least;
  stalls.possibly_more += call.most - call.seconds;
}

/// The span may have become slow, and its next timed call could be thousands of calls away.
void HostTimeline::note_stall(Thread& thread, Site& site, double seconds) {
  SiteExtras& extras = thread.tables.tree.extras_of(site);
  extras.stalled = extras.stalled + seconds;
  thread.tables.open.note_stall();
  SpanPolicy::time_next_call(site.schedule, site.calls);
  update_next_stop(site);
}

void HostTimeline::begin_gap(Thread& thread, const Site& site) const {
  const bool begins_gap = site.kind() == SpanKind::kernel || site.barrier >= profile::Barrier::wait;
  if (!begins_gap || !Successors::wants_gap(site.calls)) return;
  thread.picks.span_overhead += SpanPolicy::timing_cost;
  thread.tables.tree.successors().begin_gap(clock_.now());
}

}  // namespace kokkos_overlays::sampler
