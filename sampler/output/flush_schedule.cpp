#include "sampler/output/flush_schedule.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace kokkos_overlays::sampler {
namespace {

/// For a whole job. A parallel file system has one server for the names in a folder.
constexpr double most_files_per_second = 500;

}  // namespace

/// The wall clock is read once, so the ranks' schedules can drift by some tenths of a second in a
/// day.
FlushSchedule::FlushSchedule(double period, const support::Rank& rank, double start)
    : period_(period),
      origin_(rank.has_peers() ? start : 0),
      delay_(static_cast<double>(rank.index) / most_files_per_second),
      spread_(rank.has_peers()
                  ? static_cast<double>(rank.count.value_or(rank.index + 1)) / most_files_per_second
                  : 0),
      next_(moment_after(0)) {}

double FlushSchedule::moment_after(double time) const {
  if (period_ == 0) return std::numeric_limits<double>::infinity();
  double interval = std::min(period_, std::exp2(std::floor(std::log2(std::max(time, 1.0)))));
  while (interval < spread_) interval *= 2;
  return (std::floor((origin_ + time) / interval) + 1) * interval - origin_;
}

bool FlushSchedule::claim(double now) {
  double due = next();
  return now >= due && next_.compare_exchange_strong(due, moment_after(now));
}

void FlushSchedule::skip_until(double time) {
  if (time >= next()) next_ = moment_after(time);
}

double Allowance::predict(std::uint64_t sites) const {
  const std::uint64_t known = std::min(sites, last_sites_.load());
  return last_seconds_ + seconds_per_site_ * static_cast<double>(sites - known);
}

double Allowance::affordable_at(std::uint64_t sites, int times) const {
  constexpr double credit = 5e-3;  // So that a usual program has its first flushes and windows.
  return (spent_ + times * predict(sites) - credit) / share_;
}

void Allowance::spend(double seconds, std::uint64_t sites) {
  spent_ = spent_ + seconds;
  last_seconds_ = seconds;
  last_sites_ = sites;
}

}  // namespace kokkos_overlays::sampler
