// What samples cost the run, and how many it can afford. Times are seconds since start-up.
#pragma once

#include <atomic>
#include <cstdint>

namespace kokkos_overlays::sampler {

/// The run earns a fraction of its time, and the samples of all threads spend it.
class Budget {
 public:
  /// What first launches may borrow, so that a short run or a rare kernel is timed at all. A
  /// sample's cost is known only afterwards, so a run can also overdraw by one lost wait for the
  /// device.
  static constexpr double credit = 0.05;

  /// First launches are charged to `startup`, which may be overdrawn by the credit.
  enum class Account : std::uint8_t { steady, startup };

  explicit Budget(double fraction) : fraction_(fraction) {}

  void charge(double seconds, Account account) {
    add(account == Account::startup ? borrowed_ : spent_, seconds);
  }
  /// Tells it of kernel time, timed or estimated, over which to spread the earnings.
  void note_kernel_time(double seconds) { add(kernel_time_, seconds); }

  void note_launches(std::uint64_t count) { launches_.fetch_add(count, std::memory_order_relaxed); }

  /// Tells it what counting, timing spans on the host, and flushing have cost.
  void note_overhead(double seconds) { add(overhead_, seconds); }

  bool has_credit() const { return get(borrowed_) < credit; }
  bool affords(double seconds, double now) const { return balance(now) > seconds; }

  /// One launch in how many can be timed, of a kernel that takes `kernel_seconds` and whose sample
  /// costs `sample_cost`. Each kernel gets a share in proportion to its time, so slow ones are
  /// timed often.
  double period(double sample_cost, double kernel_seconds, double now) const;

  /// The share of the coming time that samples may take, by the same plan.
  double spending_rate(double now) const;

 private:
  using Nanoseconds = std::atomic<std::int64_t>;
  static void add(Nanoseconds& sum, double seconds);
  static double get(const Nanoseconds& sum);
  double balance(double now) const;

  double fraction_;
  Nanoseconds spent_{0};
  Nanoseconds borrowed_{0};
  Nanoseconds kernel_time_{0};
  Nanoseconds overhead_{0};
  std::atomic<std::uint64_t> launches_{0};
};

}  // namespace kokkos_overlays::sampler
