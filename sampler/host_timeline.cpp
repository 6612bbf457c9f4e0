#include "sampler/host_timeline.hpp"

#include <utility>

#include "kokkos_overlays/experimental/locks.hpp"
#include "kokkos_overlays/experimental/threads.hpp"

namespace kokkos_overlays::sampler {

void HostTimeline::answer_poke(Thread& thread, double now) const {
  thread.tables.open.answer_poke(now);
  if (!std::exchange(thread.is_new, false) || thread.picks.number == 0) return;
  // The regions that a thread leaves open end with it. The first thread's end only with the run,
  // because it comes here at the start of exit, and a static object may yet pop them.
  experimental::at_thread_end([this, &thread] {
    SpanTree& tree = thread.tables.tree;
    if (experimental::is_interrupted()) return;
    while (tree.named_regions() > 0 && tree.region_depth() <= SpanTree::deepest_path)
      end(thread, tree.pop());
    tree.abandon_all();
  });
}

double HostTimeline::take_if_due(Thread& thread, Site& site) const {
  double weight = 0;
  if (site.calls >= site.schedule.next_timed) {
    weight = policy_.take(site.schedule, site.calls, site.hash);
    // The budget knows of launches, and learns of other spans here.
    constexpr double cost_of_counting = 5e-9;
    thread.picks.span_overhead +=
        SpanPolicy::timing_cost + (site.kind() != SpanKind::kernel ? weight * cost_of_counting : 0);
    thread.timed_calls = thread.timed_calls + 1;
  }
  update_next_stop(site);
  return weight;
}

void HostTimeline::begin(Thread& thread) const {
  const double weight = take_if_due(thread, thread.tables.tree.current());
  if (weight > 0) thread.tables.open.start_timing(clock_.now(), weight);
}

double HostTimeline::begin_after_delay(Thread& thread) const {
  const double weight = take_if_due(thread, thread.tables.tree.current());
  catch_up(thread);
  const double now = clock_.now();
  thread.tables.open.start_timing(now, weight);
  return now;
}

void HostTimeline::end(Thread& thread, Site* site, std::optional<double> now) const {
  OpenSpans& open = thread.tables.open;
  if (open.poked()) {
    // The poke may have come after the caller's reading, so this one is not reused.
    const double answered = clock_.now();
    answer_poke(thread, answered);
    now = answered;
  }
  if (site == nullptr) return;
  if (site->slow_end) {
    if (const auto call = open.end(*site, now ? *now : clock_.now()))
      return record(thread, *site, *call);
  }
  thread.tables.tree.leave(*site);
}

void HostTimeline::record(Thread& thread, Site& site, const OpenSpans::Ended& call) const {
  SpanTree& tree = thread.tables.tree;
  const double seconds = std::max(0.0, call.seconds - call.waited);
  const bool noticed = call.weight == 0;
  // None of these says anything about the untimed calls. A first call is often a warm-up, and the
  // others would have been timed whatever the draw.
  const bool alone = noticed || site.calls == 1 || (call.weight == 1 && policy_.is_long(seconds)) ||
                     (watched_ && seconds >= OpenSpans::noticed_from);
  SpanPolicy::observe(site.schedule, call.seconds);
  if (noticed) {
    SpanPolicy::time_next_call(site.schedule, site.calls);
    update_next_stop(site);
  }
  SiteExtras* extras = noticed ? &tree.extras_of(site) : nullptr;

  const experimental::Lock lock(tree.mutex());
  alone ? site.samples.add_alone(seconds) : site.samples.add(seconds, call.weight);
  if (extras != nullptr) extras->uncertain_seconds += std::min(call.uncertain, seconds);
  tree.leave(site);
}

}  // namespace kokkos_overlays::sampler
