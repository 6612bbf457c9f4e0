#include "sampler/flusher.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kokkos_overlays/experimental/locks.hpp"
#include "kokkos_overlays/experimental/threads.hpp"
#include "profile/identity.hpp"
#include "sampler/thread.hpp"

namespace kokkos_overlays::sampler {
namespace {

// Their shares of the budget, and the time that each is first taken to need for a site.
constexpr double flush_share = 0.3;
constexpr double window_share = 0.15;
constexpr double flush_seconds_per_site = 2e-6;
constexpr double window_seconds_per_site = 0.7e-6;

}  // namespace

Flusher::Flusher(const Settings& settings, const Clock& clock, Budget& budget,
                 ProfileSource& source, ProfileFile& file)
    : clock_(clock),
      budget_(budget),
      source_(source),
      file_(file),
      schedule_(settings.flush->value, support::own_rank(), profile::unix_time() - clock.now()),
      period_is_fixed_(settings.flush.is_set()),
      flushes_(flush_share * settings.budget->value, flush_seconds_per_site),
      windows_(window_share * settings.budget->value, window_seconds_per_site) {}

/// Unlike flushes, windows count from each rank's own start.
bool Flusher::is_window_due(double now) const {
  return source_.is_window_due(now) && now >= windows_.affordable_at(source_.sites());
}

/// A flush names the time of the next, which `status` relies on. So only the first is put off here.
bool Flusher::claim_flush(double now) {
  return schedule_.claim(now) &&
         (has_flushed_ || period_is_fixed_ || now >= flushes_.affordable_at(source_.sites()));
}

void Flusher::tick() {
  if (ended_) return;
  const double now = clock_.now();
  source_.look();
  if (claim_flush(now)) flush_.request();
  if (!worker_.busy()) {
    if (now >= write_at_) write_.request();
    if (is_window_due(now)) end_window_.request();
  }
  const bool starts_work =
      worker_.serve(write_) || worker_.serve(end_window_) || worker_.serve(flush_);
  experimental::for_each_thread<Thread>(
      [&](Thread& thread) { thread.tables.open.poke(clock_, starts_work); });
  const double spent = thread_processor_seconds();
  source_.add_cost(std::max(0.0, spent - std::exchange(watch_seconds_, spent)));
}

void Flusher::work_on_this_thread(double now) {
  if (now >= write_at_) write_held_profile();
  if (is_window_due(now)) end_window();
  if (claim_flush(now)) flush(Budget::Account::steady);
}

/// The short wait covers a program that crashes in its first kernel, unless the file system is
/// slow or this rank's turn comes later.
void Flusher::flush_at_start() {
  constexpr double most_seconds = 0.1;
  if (!watch_.running()) return flush(Budget::Account::startup);
  flush_.run(watch_, most_seconds);
}

template <class Work>
void Flusher::run(Budget::Account account, Allowance* allowance, Work&& work) {
  const experimental::CriticalSection section;
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || ended_) return;
  const double start = clock_.now();
  const double processor_start = thread_processor_seconds();
  work();
  const double elapsed = clock_.now() - start;
  const double worked = std::min(elapsed, thread_processor_seconds() - processor_start);
  // One slow write says nothing about the next, so only the work is predicted.
  if (allowance != nullptr) allowance->spend(worked, source_.sites());
  // A thread of the program also loses the time for which it waits.
  const bool on_worker = watch_.running();
  source_.add_cost(on_worker ? worked : elapsed);
  on_worker ? budget_.note_overhead(worked) : budget_.charge(elapsed, account);
}

void Flusher::end_window() {
  run(Budget::Account::steady, &windows_, [&] { source_.end_window(clock_.now()); });
}

void Flusher::flush(Budget::Account account) {
  run(account, &flushes_, [&] {
    has_flushed_ = true;
    const double now = clock_.now();
    schedule_.skip_until(now + schedule_.spread());
    if (!period_is_fixed_) schedule_.skip_until(flushes_.affordable_at(source_.sites(), 2));
    profile::Header header = source_.first_header();
    header.complete = false;
    header.written_at = profile::unix_time();
    if (std::isfinite(schedule_.next()))
      header.next_flush_seconds = std::max(0.0, schedule_.next() - now) + schedule_.delay();
    const Snapshot snapshot = source_.take(header, now, Moment::flush);
    if (schedule_.delay() < poke_period) {
      write_at_ = no_time;
      file_.write(header, snapshot, false);
    } else {
      held_profile_ = ProfileFile::text_of(header, snapshot);
      write_at_ = now + schedule_.delay();
    }
  });
}

void Flusher::write_held_profile() {
  run(Budget::Account::steady, nullptr, [&] {
    if (write_at_.exchange(no_time) != no_time) file_.write(std::exchange(held_profile_, {}));
  });
}

}  // namespace kokkos_overlays::sampler
