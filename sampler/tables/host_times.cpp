#include "sampler/tables/host_times.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "kokkos_overlays/experimental/locks.hpp"

namespace kokkos_overlays::sampler {
namespace {

bool is_within(const Site* inner, const Site& site) {
  while (inner->depth > site.depth) inner = inner->parent;
  return inner == &site;
}

SiteReading read(const Site& site) {
  SiteReading reading{0, 0, site.samples()};
  reading.calls = site.calls;
  if (site.extras) {
    reading.waited = site.extras->waited;
    reading.stalls = site.extras->stalls;
  }
  return reading;
}

/// A timed call holds a part of the sampler's own two events, which the program's clock would not
/// see. That matters only for many brief calls. The thread can also lose its core within that part,
/// and `crowding` is its time without a core for each second with one.
void allow_for_timing(HostTime& time, const Site& site, const Samples& samples, double crowding) {
  constexpr double most_bias = 150e-9;  // 60 to 120 ns were measured.
  constexpr std::uint64_t fewest_calls = 100;
  constexpr double longest_brief_call = 15e-6;
  constexpr double usual_wait_for_core = 5e-3;
  if (time.calls < fewest_calls) return;
  const auto calls = static_cast<double>(time.calls);
  const double stalled = site.extras ? double{site.extras->stalled} : 0;
  const double usual_call = samples.steady_count() > 0
                                ? samples.steady_mean()
                                : std::max(0.0, time.seconds - stalled) / calls;
  if (usual_call > longest_brief_call) return;
  const double bias = std::min(most_bias, usual_call) * calls;
  const double queued = crowding * bias;
  time.low = std::max(0.0, time.low - bias - queued - 2 * std::sqrt(queued * usual_wait_for_core));
  time.high += bias / 5;
}

/// The times leave out the sampler's waits, which are exact and are added afterwards.
HostTime estimate(const Site& site, const SiteReading& reading, bool times_open_call) {
  const Samples& samples = reading.samples;
  const Stalls& stalls = reading.stalls;
  HostTime time{&site, reading.calls, samples.count()};
  const Estimate ended = samples.estimate(reading.ended_calls);
  const auto with_open = [&](double seconds) {
    return std::max(0.0, std::max(0.0, seconds) + reading.open_seconds);
  };
  // The number of pokes that meet a stall is random, and each stands for one period.
  const double stall_error = 2 * std::sqrt(stalls.unseen * poke_period);
  time.timed = ended.seconds || times_open_call;
  time.bounded = ended.low || (reading.ended_calls == 0 && times_open_call);
  time.partial = ended.partial;
  time.seconds = with_open(ended.seconds.value_or(0) + stalls.unseen);
  time.floor = time.certain = with_open(samples.sum() - stalls.possibly_less);
  if (samples.steady_count() > 0) {
    time.floor = std::min(time.seconds, time.certain + reading.untimed_calls() * samples.fastest());
  }
  time.low = with_open(ended.low.value_or(samples.sum()) - stalls.possibly_less +
                       std::max(0.0, stalls.unseen - stall_error));
  time.high =
      with_open(ended.high.value_or(0) + stalls.possibly_more + stalls.unseen + stall_error);
  return time;
}

/// Samples seldom meet what is rare. With a chance of 95% they leave out fewer than three blocks'
/// worth of any kind of call, which are taken to last a hundred times as long as the usual one.
double most_unnoticed(const SiteReading& reading, const OpenSpans& open, bool has_stalled) {
  const Samples& samples = reading.samples;
  if (samples.steady_count() == 0) return 0;
  const double untimed_seconds = reading.untimed_calls() * samples.steady_mean();
  const double most =
      open.most_unnoticed(3 * 100 * untimed_seconds / static_cast<double>(samples.steady_count()));
  // Pokes would have found any long stall, so a span that has had none gets little.
  const bool is_calm = open.has_been_watched() && !has_stalled;
  return is_calm ? std::min(most, untimed_seconds) : most;
}

/// Replaces the reading by its part of the stretch, and estimates that.
HostTime estimate(const Site& site, SiteReading& reading, bool times_open_call,
                  const Stretch& stretch, Moment moment) {
  const SiteReading whole = reading;
  if (site.index < stretch.readings.size())
    reading = whole.since(stretch.readings[site.index].load());
  if (moment == Moment::window_end) {
    if (site.index == stretch.readings.size()) stretch.readings.emplace_back();
    stretch.readings[site.index].store(whole);
  }
  stretch.visit(site, reading);
  HostTime time = estimate(site, reading, times_open_call);
  time.partial = reading.samples.steady_count() == 0 && reading.untimed_calls() > 0;
  if (time.partial) time.seconds += reading.untimed_calls() * whole.samples.steady_mean();
  return time;
}

void add_waits_to_spans(ThreadTimes& times) {
  for (const SiteWait& wait : times.waits) {
    for (std::uint32_t index = wait.holder; index != 0; index = times.spans[index].holder) {
      HostTime& span = times.spans[index];
      span.seconds += wait.seconds;
      span.certain += wait.seconds;
      span.floor += wait.seconds;
      span.low += wait.seconds;
      span.high += wait.seconds;
    }
  }
}

/// A span's time in parts, in the order in which they get room in its holder.
struct Parts {
  double certain = 0;
  double floor = 0;      ///< The rest up to its floor.
  double likely = 0;     ///< The rest up to its lower bound.
  double estimated = 0;  ///< The rest of its estimate.
  double overlap = 0;    ///< What may be counted twice.

  static constexpr auto in_order() {
    return std::array{&Parts::certain, &Parts::floor, &Parts::likely, &Parts::estimated,
                      &Parts::overlap};
  }
};

/// The sums of what lies directly within one span.
struct Inner {
  Parts parts;
  double waited = 0;
  double overlap = 0;  ///< For an irregular span, the time of those within it that its holder has.
};

Parts parts_of(const HostTime& span, const Inner& inner) {
  if (span.irregular) {
    const double overlap = std::min(span.seconds, inner.overlap);
    return {span.seconds - overlap, 0, 0, 0, overlap};
  }
  const double floor = std::max(span.floor, span.certain);
  const double likely = std::max(span.low, floor);
  return {span.certain, floor - span.certain, likely - floor, span.seconds - likely, 0};
}

bool is_host_kernel(const Site& site) {
  return site.kind() == SpanKind::kernel && experimental::is_synchronous(site.tag().backend());
}

/// A sampled span lasted at least as long as the spans within it certainly did.
PageVector<Inner> raise_to_inner_spans(ThreadTimes& times) {
  PageVector<Inner> inner(times.spans.size());
  for (const SiteWait& wait : times.waits) inner[wait.holder].waited += wait.seconds;
  for (std::size_t index = times.spans.size(); index-- > 1;) {
    HostTime& span = times.spans[index];
    if (!span.bounded || span.low < span.high) {
      const double within = inner[index].parts.certain + inner[index].waited;
      span.certain = std::max(span.certain, within);
      span.floor = std::max(span.floor, within + inner[index].parts.floor);
      span.low = std::max(span.low, within);
      span.seconds = std::max({span.seconds, span.low, span.floor});
      span.high = std::max(span.high, span.seconds);
    }
    const Parts parts = parts_of(span, inner[index]);
    for (const auto part : Parts::in_order()) inner[span.holder].parts.*part += parts.*part;
    if (span.site->parent != nullptr) inner[span.site->parent->index].overlap += span.seconds;
  }
  return inner;
}

/// Gives `span` its share of the room that `all` compete for. Returns the time that it takes up.
double fit(HostTime& span, const Parts& own, const Parts& all, double room) {
  Parts lost;
  for (const auto part : Parts::in_order()) {
    if (all.*part > room) lost.*part = own.*part * (1 - room / all.*part);
    room = std::max(0.0, room - all.*part);
  }
  span.seconds =
      std::max(0.0, span.seconds - lost.certain - lost.floor - lost.likely - lost.estimated);
  if (lost.certain + lost.floor + lost.likely > 0) span.low = std::min(span.low, span.certain);
  span.low = std::min(span.low, span.seconds);
  // What an irregular span has to give up is the time of those within it.
  span.nested_kernels = lost.overlap;
  return std::max(0.0, span.seconds - lost.overlap);
}

void fit_into_holders(ThreadTimes& times, const PageVector<Inner>& inner) {
  HostTime& root = times.spans.front();
  root.self = std::max(0.0, root.seconds - inner.front().waited);
  for (std::size_t index = 1; index < times.spans.size(); ++index) {
    HostTime& span = times.spans[index];
    HostTime& holder = times.spans[span.holder];
    const Inner& all = inner[span.holder];
    const double taken = fit(span, parts_of(span, inner[index]), all.parts,
                             std::max(0.0, holder.seconds - all.waited));
    // Rounding can leave a span that fills the whole run a little longer than it.
    span.seconds = std::min(span.seconds, root.seconds);
    span.low = std::min(span.low, span.seconds);
    span.self = std::max(0.0, taken - inner[index].waited);
    holder.self = std::max(0.0, holder.self - taken);
  }
}

/// Time that a span's samples have missed shows as the self time of the span around it.
void widen_for_unexplained_time(ThreadTimes& times) {
  for (std::size_t index = 1; index < times.spans.size(); ++index) {
    HostTime& span = times.spans[index];
    const HostTime& holder = times.spans[span.holder];
    span.unnoticed = std::min(span.unnoticed, holder.self + holder.unnoticed);
    const double most = holder.bounded ? holder.high : times.spans.front().seconds;
    span.high = std::max(span.seconds, std::min(span.high + span.unnoticed, most));
  }
}

/// A fence inside a copy has no row, and its time stays with the span around it.
void absorb_fences_in_copies(ThreadTimes& times) {
  for (std::size_t index = times.spans.size(); index-- > 1;) {
    HostTime& span = times.spans[index];
    if (span.site->kind() != SpanKind::fence) continue;
    std::uint32_t outer = span.holder;
    while (outer != 0 && times.spans[outer].site->kind() != SpanKind::copy)
      outer = times.spans[outer].holder;
    if (outer == 0) continue;
    times.spans[span.holder].self += std::exchange(span.self, 0);
    span.calls = 0;
  }
}

void absorb_mpi_calls(ThreadTimes& times) {
  for (const HostTime& span : times.spans) {
    if (span.site->kind() != SpanKind::mpi) continue;
    times.spans[span.holder].self += span.self;
    times.spans[span.holder].mpi += span.self;
  }
}

/// The part of the wall time to which the span's self time belongs.
const profile::Part& part_of(const HostTime& span, const ThreadTimes& times) {
  const HostTime* owner = &span;
  while (info_of(owner->site->kind()).part == nullptr) owner = &times.spans[owner->holder];
  return *info_of(owner->site->kind()).part;
}

void find_nested_kernels(ThreadTimes& times) {
  for (std::size_t index = times.spans.size(); index-- > 1;) {
    const HostTime& span = times.spans[index];
    HostTime& holder = times.spans[span.holder];
    if (is_host_kernel(*span.site)) {
      holder.nested_kernels += span.irregular ? span.self : span.seconds;
    } else if (!span.irregular) {
      holder.nested_kernels += span.nested_kernels;
    }
    holder.holds_kernels =
        holder.holds_kernels || span.holds_kernels || span.site->kind() == SpanKind::kernel;
  }
}

ThreadTimes measure(const SpanTree& tree, const OpenSpans& open, const Stretch* stretch, double now,
                    Moment moment, double crowding) {
  ThreadTimes times;
  // By index: the span that holds whatever lies within this site.
  std::vector<std::uint32_t> holders;
  for (std::size_t index = 0;; ++index) {
    // The lock is taken for each site, so that the thread never waits for the whole walk.
    const experimental::Lock lock(tree.mutex());
    if (index == 0) times.spans.reserve(tree.sites().size());
    if (index == tree.sites().size()) break;
    const Site& site = tree.sites()[index];
    SiteReading reading = read(site);
    const bool is_open = index != 0 && reading.calls > 0 && is_within(&tree.current(), site);
    const bool may_lose_end = site.kind() != SpanKind::region && site.kind() != SpanKind::mpi;
    const bool lost_end = is_open && moment == Moment::run_end && may_lose_end;
    std::optional<double> open_seconds;
    if (is_open) {
      times.open.push_back({&site, open.seconds_open(site, now)});
      if (!lost_end)
        open_seconds = std::max(0.0, times.open.back().seconds - open.waited_within(site, now));
    }
    reading.is_open = is_open;
    reading.ended_calls = reading.calls - (is_open ? 1 : 0);
    reading.open_seconds = open_seconds.value_or(0);
    std::uint64_t waits = site.extras ? site.extras->waits : 0;
    if (const auto wait = open.open_wait(now); wait && wait->within == &site) {
      times.open_wait = wait;
      reading.waited += wait->seconds;
      ++waits;
    }
    HostTime& time = times.spans.emplace_back(
        stretch != nullptr ? estimate(site, reading, open_seconds.has_value(), *stretch, moment)
                           : estimate(site, reading, open_seconds.has_value()));
    // A window's bounds are those of its samples, which is what comparing windows needs.
    if (stretch == nullptr) {
      time.unnoticed = most_unnoticed(reading, open, site.extras && site.extras->stalled > 0);
      allow_for_timing(time, site, reading.samples, crowding);
    }
    times.calls += reading.calls;
    time.holder = index != 0 ? holders[site.parent->index] : 0;
    time.irregular = site.kind() != SpanKind::region && (site.irregular || lost_end);
    holders.push_back(time.irregular ? time.holder : site.index);
    if (waits > 0) times.waits.push_back({holders.back(), site.path, waits, reading.waited});
  }
  HostTime& root = times.spans.front();
  root.seconds = root.low = root.high = now - (stretch != nullptr ? stretch->start : 0);
  root.timed = root.bounded = true;
  reconcile(times);
  return times;
}

}  // namespace

void HostTime::store(profile::TimeEstimate& row) const {
  row.samples = samples;
  if (timed) row.seconds = seconds;
  if (!timed || !bounded) return;
  row.seconds_low = low;
  row.seconds_high = high;
}

void reconcile(ThreadTimes& times) {
  add_waits_to_spans(times);
  fit_into_holders(times, raise_to_inner_spans(times));
  widen_for_unexplained_time(times);
  absorb_fences_in_copies(times);
  absorb_mpi_calls(times);
  find_nested_kernels(times);
}

profile::Breakdown breakdown_of(const ThreadTimes& times) {
  profile::Breakdown parts;
  for (const SiteWait& wait : times.waits) parts.fences += wait.seconds;
  for (const HostTime& span : times.spans) {
    const auto part = part_of(span, times).seconds;
    if (part != &profile::Breakdown::host) parts.*part += span.self;
  }
  const double wall = times.spans.front().seconds;
  const double in_spans = total_of(parts);
  parts.host = std::max(0.0, wall - in_spans);
  // A wait that ended while a flush was reading the tree can take the sum past its wall time.
  parts.fences = std::max(0.0, parts.fences - std::max(0.0, in_spans - wall));
  return parts;
}

double mpi_seconds_of(const ThreadTimes& times) {
  double seconds = 0;
  for (const HostTime& span : times.spans) {
    if (span.mpi > 0 && &part_of(span, times) == &profile::host_part) seconds += span.mpi;
  }
  return seconds;
}

/// Kokkos sends no event for such a wait, so it is whatever a call takes beyond a launch.
std::optional<double> launch_wait_of(const ThreadTimes& times) {
  std::vector<const HostTime*> kernels;
  std::optional<double> quickest_loop;
  const auto is_loop = [](const Site& site) {
    return site.tag().kernel_kind() == KernelKind::parallel_for;
  };
  for (const HostTime& span : times.spans) {
    const Site& site = *span.site;
    if (site.kind() != SpanKind::kernel || !site.on_device || span.samples == 0) continue;
    kernels.push_back(&span);
    // A single call may be a warm-up.
    if (is_loop(site) && span.samples > 1)
      profile::merge::min(quickest_loop, std::optional<double>(site.exact.fastest));
  }
  if (kernels.empty()) return std::nullopt;

  constexpr double spread_of_launches = 3;
  constexpr double longest_usual_launch = 20e-6;
  const double longest =
      std::max(longest_usual_launch, spread_of_launches * quickest_loop.value_or(0));
  double waited = 0;
  for (const HostTime* span : kernels) {
    const Site& site = *span->site;
    const double launch = std::min(spread_of_launches * site.exact.fastest, longest);
    // A first call may load or compile code. Where each call waits for its result, as it does
    // except on SYCL, even a single one is more likely a wait.
    const bool may_warm_up =
        is_loop(site) || experimental::backend_name(site.tag().backend()) == "SYCL";
    const double first = may_warm_up ? static_cast<double>(site.exact.slowest) : launch;
    waited += std::max(0.0, span->self - first - launch * static_cast<double>(span->calls - 1));
  }
  return waited;
}

SiteReading SiteReading::since(const SiteReading& earlier) const {
  // A reading of a running thread can take a call that has just begun for one that has ended.
  return {
      calls - earlier.calls,
      ended_calls - std::min(ended_calls, earlier.ended_calls),
      samples.since(earlier.samples),
      open_seconds - earlier.open_seconds,
      std::max(0.0, waited - earlier.waited),
      {stalls.unseen - earlier.stalls.unseen, stalls.possibly_less - earlier.stalls.possibly_less,
       stalls.possibly_more - earlier.stalls.possibly_more},
      is_open};
}

void StoredReading::store(const SiteReading& reading) {
  const bool is_one_call = reading.calls == 1 && !reading.is_open && reading.samples.count() == 1 &&
                           reading.samples.steady_count() == 0 && reading.waited == 0;
  if (whole_) {
    *whole_ = reading;
  } else if (is_one_call) {
    only_call_seconds_ = reading.samples.sum();
  } else {
    whole_ = std::make_unique<SiteReading>(reading);
  }
}

SiteReading StoredReading::load() const {
  if (whole_) return *whole_;
  SiteReading reading{1, 1, {}};
  reading.samples.add_alone(only_call_seconds_);
  return reading;
}

ThreadTimes measure_thread(const SpanTree& tree, const OpenSpans& open, double now, Moment moment,
                           double queued) {
  return measure(tree, open, nullptr, now, moment,
                 queued / std::max({now - queued, 0.05 * now, 1e-9}));
}

ThreadTimes measure_stretch(const SpanTree& tree, const OpenSpans& open, const Stretch& stretch,
                            double now, Moment moment) {
  return measure(tree, open, &stretch, now, moment, /*crowding=*/0);
}

}  // namespace kokkos_overlays::sampler
