// What samples cost the run, and how many it can afford. Times are seconds since start-up.
#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

namespace kokkos_overlays::sampler {

/// The process's account. The run earns a fraction of its time, and samples spend it.
class Budget {
 public:
  /// What first launches may borrow, so that a short run or a rare kernel is timed at all.
  static constexpr double credit = 0.05;

  enum class Account : std::uint8_t { steady, startup };

  explicit Budget(double fraction) : fraction_(fraction) {}

  void charge(double seconds, Account account) {
    add(account == Account::startup ? borrowed_ : spent_, seconds);
  }
  /// Tells it of kernel time, timed or estimated, over which to spread the earnings.
  void note_kernel_time(double seconds) { add(kernel_time_, seconds); }

  void note_launches(std::uint64_t count) { launches_.fetch_add(count, std::memory_order_relaxed); }

  /// Of the samples and flushes.
  double cost() const { return get(spent_) + get(borrowed_); }
  bool has_credit() const { return get(borrowed_) < credit; }
  bool affords(double seconds, double now) const { return balance(now) > seconds; }

  /// One launch in how many can be timed, of a kernel that takes `kernel_seconds` and whose sample
  /// costs `sample_cost`. Each kernel gets a share in proportion to its time, so slow ones are
  /// timed often. The plan spends the balance over the next eighth of the run so far, which makes
  /// it correct itself.
  double period(double sample_cost, double kernel_seconds, double now) const;

 private:
  using Nanoseconds = std::atomic<std::int64_t>;
  static void add(Nanoseconds& sum, double seconds);
  static double get(const Nanoseconds& sum);
  double balance(double now) const;

  double fraction_;
  Nanoseconds spent_{0};
  Nanoseconds borrowed_{0};
  Nanoseconds kernel_time_{0};
  std::atomic<std::uint64_t> launches_{0};
};

/// Tells how much of the time that one thread waited in our fences the run really lost.
///
/// A fence makes the host give up its lead over the device. That costs nothing unless the device
/// later stands idle for want of that lead. So after a long wait we follow the launches, knowing
/// the least that each keeps the device busy: whatever time they may not have covered is lost, up
/// to the wait. The rest is forgiven when the program waits for the device itself.
class WaitWatch {
 public:
  /// The part of a wait that is always lost: the device idles while the fence returns and the next
  /// launch travels. Twice a usual launch and synchronization, as a sample fences twice.
  static constexpr double always_lost = 20e-6;

  /// The least time that a kernel keeps the device busy, given its fastest sample.
  static double least_busy(double fastest_sample);

  bool active() const { return doubtful_ > 0; }

  /// A sample ended at `now`. Returns the part of its wait that is lost for certain.
  double waited(double seconds, double now);
  /// A launch at `now`. Like `synchronized`, it returns the time newly found lost.
  double launched(double now, double busy_at_least);
  double synchronized(double now);
  /// The launches can no longer be followed, so all that was in doubt is lost.
  double abandon() { return std::exchange(doubtful_, 0); }

 private:
  double idle_until(double now);

  double doubtful_ = 0;
  double busy_until_ = 0;
  std::uint32_t launches_left_ = 0;
};

}  // namespace kokkos_overlays::sampler
