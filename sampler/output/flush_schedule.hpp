// When the profile is rewritten: after 1, 2, 4... seconds, and then once in each period.
//
// The ranks of a job make their profiles at the same moments of the wall clock, because a rank that
// stalls alone holds up all the others. They then write them one after another.
#pragma once

#include <atomic>
#include <cstdint>

#include "support/rank.hpp"

namespace kokkos_overlays::sampler {

class FlushSchedule {
 public:
  /// A period of 0 means no flushes. `start` is the sampler's, in seconds since 1970.
  FlushSchedule(double period, const support::Rank& rank, double start);

  /// Returns true for one caller each time that a flush is due.
  bool claim(double now);
  /// Leaves out the flushes that would come by then.
  void skip_until(double time);
  /// It is infinite if no flush will come.
  double next() const { return next_.load(std::memory_order_relaxed); }

  /// How long this rank holds a profile back before it writes it.
  double delay() const { return delay_; }
  /// How long all ranks take to write.
  double spread() const { return spread_; }

 private:
  double moment_after(double time) const;

  double period_;
  double origin_;
  double delay_;
  double spread_;
  std::atomic<double> next_;
};

/// Keeps some recurring work, whose time grows with the tables, to a share of the run.
class Allowance {
 public:
  /// `seconds_per_site` is a guess, which serves for the sites that the work has not yet met.
  Allowance(double share, double seconds_per_site)
      : share_(share), seconds_per_site_(seconds_per_site) {}

  double predict(std::uint64_t sites) const;
  /// From which time of the run it can be done so many more times.
  double affordable_at(std::uint64_t sites, int times = 1) const;
  void spend(double seconds, std::uint64_t sites);

 private:
  double share_;
  double seconds_per_site_;
  std::atomic<double> spent_{0};
  std::atomic<double> last_seconds_{0};
  std::atomic<std::uint64_t> last_sites_{0};
};

}  // namespace kokkos_overlays::sampler
