// The periodic work of a run that writes a profile: pokes, the history's windows, and flushes.
//
// The watch thread decides what is due, and its worker does it, one task at a time. Without the
// watch thread, the program's threads do it. Large tables make windows and flushes rarer, so that
// they stay within the budget.
#pragma once

#include <atomic>
#include <limits>
#include <mutex>
#include <string>

#include "sampler/output/flush_schedule.hpp"
#include "sampler/output/profile_file.hpp"
#include "sampler/output/worker.hpp"
#include "sampler/policy/budget.hpp"
#include "sampler/profile_source.hpp"
#include "sampler/settings.hpp"

namespace kokkos_overlays::sampler {

class Flusher {
 public:
  Flusher(const Settings& settings, const Clock& clock, Budget& budget, ProfileSource& source,
          ProfileFile& file);

  Watch& watch() { return watch_; }
  Worker& worker() { return worker_; }
  /// It is held while a profile is made. No launch waits for it.
  std::mutex& mutex() { return mutex_; }

  /// Says whether the run has ended, and returns whether it had. Nothing is due while it has.
  bool set_ended(bool ended) { return ended_.exchange(ended); }

  /// The watch thread calls it.
  void tick();
  /// The program's threads call it now and then. `now` may be a little old.
  void work_if_due(double now) {
    if (!watch_.running() && !file_.path().empty()) work_on_this_thread(now);
  }
  /// Replaces a file that must not pass for the profile of this run. Like any flush, it waits for
  /// this rank's turn.
  void flush_at_start();
  /// What making and writing a profile is expected to take.
  double flush_seconds() const { return flushes_.predict(source_.sites()); }

 private:
  static constexpr double no_time = std::numeric_limits<double>::infinity();

  bool is_window_due(double now) const;
  bool claim_flush(double now);
  [[gnu::noinline]] void work_on_this_thread(double now);
  /// Does the work, unless other work is under way, and charges it. `allowance` may be null.
  template <class Work>
  void run(Budget::Account account, Allowance* allowance, Work&& work);
  void end_window();
  void flush(Budget::Account account);
  void write_held_profile();

  const Clock& clock_;
  Budget& budget_;
  ProfileSource& source_;
  ProfileFile& file_;
  FlushSchedule schedule_;
  bool period_is_fixed_;  ///< The user has set it.
  Allowance flushes_;
  Allowance windows_;
  std::atomic<bool> has_flushed_{false};
  std::atomic<bool> ended_{false};
  std::mutex mutex_;
  std::string held_profile_;  ///< It waits for this rank's turn, which comes at `write_at_`.
  std::atomic<double> write_at_{no_time};
  double watch_seconds_ = 0;  ///< The watch thread's processor time, as far as it is charged.

  Watch watch_;
  Worker worker_{Descriptors::own};
  Task end_window_{[this] { end_window(); }};
  Task flush_{[this] { flush(Budget::Account::steady); }};
  Task write_{[this] { write_held_profile(); }};
};

}  // namespace kokkos_overlays::sampler
