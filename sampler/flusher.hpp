// The periodic work of a run that writes a profile: pokes, the history's windows, and flushes.
//
// The watch thread decides what is due, and its worker does it, one task at a time. Without the
// watch thread, the program's threads do it.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "sampler/output/flush_schedule.hpp"
#include "sampler/output/profile_file.hpp"
#include "sampler/output/worker.hpp"
#include "sampler/policy/budget.hpp"
#include "sampler/profile_source.hpp"

namespace kokkos_overlays::sampler {

class Flusher {
 public:
  Flusher(double period, const Clock& clock, Budget& budget, ProfileSource& source,
          ProfileFile& file);

  Watch& watch() { return watch_; }
  Worker& worker() { return worker_; }
  /// It is held while a profile is made. No launch waits for it.
  std::mutex& mutex() { return mutex_; }

  /// Says whether the run has ended, and returns whether it had. Nothing is due while it has.
  bool set_ended(bool ended) { return ended_.exchange(ended); }

  /// The watch thread calls it.
  void tick();
  /// The program's threads call it now and then.
  void work_if_due() {
    if (!watch_.running() && !file_.path().empty()) work_on_this_thread();
  }
  /// Replaces a file that must not pass for the profile of this run.
  void flush_at_start();

 private:
  void work_on_this_thread();
  void charge(double start, Budget::Account account);
  void end_window();
  void flush();

  const Clock& clock_;
  Budget& budget_;
  ProfileSource& source_;
  ProfileFile& file_;
  FlushSchedule schedule_;
  std::atomic<bool> ended_{false};
  std::mutex mutex_;
  Watch watch_;
  Worker worker_;
  Task end_window_{[this] { end_window(); }};
  Task flush_{[this] { flush(); }};
};

}  // namespace kokkos_overlays::sampler
