#include "sampler/tables/open_spans.hpp"

#include <algorithm>

#include "kokkos_overlays/experimental/locks.hpp"

namespace kokkos_overlays::sampler {

/// The flag is set before the clock is read. Whatever span is open when the poke is answered was
/// then open at that time, however long this thread is held up in between.
void OpenSpans::poke(const Clock& clock, bool disturbs) {
  std::int64_t expected = poked_at_.load();
  if (expected >= 0) return;
  poke_disturbs_ = disturbs;
  if (!poked_at_.compare_exchange_strong(expected, unknown_time)) return;
  expected = unknown_time;
  poked_at_.compare_exchange_strong(expected, static_cast<std::int64_t>(clock.now() * 1e9));
}

void OpenSpans::answer_poke(double now) {
  const double poked_at = static_cast<double>(poked_at_.exchange(not_poked)) * 1e-9;
  mark(&tree_.current(), std::clamp(poked_at, std::min(last_reading_, now), now));
  for (Site* site = &tree_.current(); site->parent != nullptr; site = site->parent) {
    site->slow_end = true;
    frames_[site->depth].poked = !poke_disturbs_;
  }
  last_poke_ = now;
  note_reading(now, !tree_.has_children(tree_.current()) && frames_[tree_.current().depth].timed);
}

void OpenSpans::note_end(double now) { note_reading(now); }

void OpenSpans::note_long_gap(double seconds) {
  constexpr double least_alert_share = 0.003;
  if (poked_at_.load() == alert) return;  // No call in the gap was untimed.
  if (is_watched()) {
    watched_gaps_ = watched_gaps_ + seconds;
    return;
  }
  unwatched_gaps_ = unwatched_gaps_ + seconds;
  // A second of waiting must not slow the program down for as long.
  constexpr double longest_gap_paid_for = 0.1;
  alert_for(static_cast<std::uint64_t>(alert_share_ * std::min(seconds, longest_gap_paid_for) /
                                       SpanPolicy::timing_cost));
  alert_share_ = std::max(least_alert_share, alert_share_ / 2);
}

void OpenSpans::alert_for(std::uint64_t calls) {
  alert_calls_ = calls;
  std::int64_t expected = not_poked;
  poked_at_.compare_exchange_strong(expected, alert);
}

bool OpenSpans::claims_call() {
  std::int64_t expected = alert;
  if (poked_at_.load(std::memory_order_relaxed) != expected) return false;
  if (--alert_calls_ == 0) poked_at_.compare_exchange_strong(expected, not_poked);
  return true;
}

/// With a chance of 95%, a poke would have met stalls that sum to three periods.
double OpenSpans::most_unnoticed(double brief_stalls) const {
  return std::min(3 * poke_period, watched_gaps_ + brief_stalls) + unwatched_gaps_;
}

void OpenSpans::begin_wait(const Site& site, std::uint32_t device, double now) {
  wait_began_ = now;
  wait_device_ = device;
  waits_within_.store(&site, std::memory_order_release);
}

void OpenSpans::add_wait(Site& site, double seconds, double now) {
  mark(&tree_.current(), now);
  last_reading_ =
      std::min(now, last_reading_ + seconds);  // The wait explains that much of the gap.
  note_reading(now);
  SiteExtras& extras = tree_.extras_of(site);
  const experimental::Lock lock(tree_.mutex());
  ++extras.waits;
  extras.waited += seconds;
  waited_ = waited_ + seconds;
  cancel_wait();
}

double OpenSpans::seconds_open(const Site& site, double now) const {
  const Frame& frame = frames_[site.depth];
  if (frame.describes(site)) return std::max(0.0, now - frame.latest);
  return seconds_idle(now);
}

double OpenSpans::seconds_idle(double now) const {
  const std::int64_t poked_at = poked_at_.load();
  return poked_at < 0 ? 0 : std::max(0.0, now - static_cast<double>(poked_at) * 1e-9);
}

double OpenSpans::waited_within(const Site& site, double now) const {
  const Frame& frame = frames_[site.depth];
  const std::optional<Wait> wait = open_wait(now);
  return (frame.describes(site) ? waited_ - frame.waited : 0) + (wait ? wait->seconds : 0);
}

std::optional<OpenSpans::Wait> OpenSpans::open_wait(double now) const {
  const Site* within = waits_within_.load(std::memory_order_acquire);
  if (within == nullptr) return std::nullopt;
  return Wait{within, wait_device_, std::max(0.0, now - wait_began_)};
}

}  // namespace kokkos_overlays::sampler
