#include "sampler/flusher.hpp"

#include <algorithm>
#include <cmath>

#include "kokkos_overlays/experimental/locks.hpp"
#include "kokkos_overlays/experimental/threads.hpp"
#include "profile/identity.hpp"
#include "sampler/thread.hpp"
#include "support/rank.hpp"

namespace kokkos_overlays::sampler {

Flusher::Flusher(double period, const Clock& clock, Budget& budget, ProfileSource& source,
                 ProfileFile& file)
    : clock_(clock),
      budget_(budget),
      source_(source),
      file_(file),
      schedule_(period, support::own_rank().index) {}

void Flusher::tick() {
  if (ended_) return;
  experimental::for_each_thread<Thread>([&](Thread& thread) { thread.tables.open.poke(clock_); });
  const double now = clock_.now();
  if (source_.is_window_due(now) && !worker_.busy()) end_window_.request();
  if (schedule_.claim(now)) flush_.request();
  if (!worker_.serve(end_window_)) worker_.serve(flush_);
}

void Flusher::work_on_this_thread() {
  const double start = clock_.now();
  const bool window_is_due = source_.is_window_due(start);
  const bool flush_is_due = schedule_.claim(start);
  if (window_is_due) end_window();
  if (flush_is_due) flush();
  if (window_is_due || flush_is_due) charge(start, Budget::Account::steady);
}

/// The short wait covers a program that crashes in its first kernel, unless the file system is
/// slow.
void Flusher::flush_at_start() {
  constexpr double most_seconds = 0.1;
  if (watch_.running()) {
    flush_.run(watch_, most_seconds);
    return;
  }
  const double start = clock_.now();
  flush();
  charge(start, Budget::Account::startup);
}

void Flusher::charge(double start, Budget::Account account) {
  const double seconds = clock_.now() - start;
  budget_.charge(seconds, account);
  source_.add_cost(seconds);
}

void Flusher::end_window() {
  const experimental::CriticalSection section;
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (lock && !ended_) source_.end_window(clock_.now());
}

void Flusher::flush() {
  const experimental::CriticalSection section;
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || ended_) return;
  profile::Header header = source_.first_header();
  header.complete = false;
  header.written_at = profile::unix_time();
  const Snapshot snapshot = source_.take(header, clock_.now(), Moment::flush);
  if (std::isfinite(schedule_.next()))
    header.next_flush_seconds = std::max(0.0, schedule_.next() - header.wall_seconds);
  file_.write(header, snapshot, false);
}

}  // namespace kokkos_overlays::sampler
