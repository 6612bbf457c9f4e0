#include "sampler/policy/budget_policy.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kokkos_overlays/experimental/device.hpp"

namespace kokkos_overlays::sampler {
namespace {

/// While a wait is tracked or a survey is under way, the policy has to see every launch.
void update_due(ThreadPicks& thread) {
  thread.due = thread.wait.active() ? 0 : thread.survey.first;
}

/// Launches 1, 2, 4, 8... are timed on credit, so that not all of them fall into a warm-up. A
/// costly kernel gets three: its first launch, which stands for itself, and two that stand for the
/// rest.
bool deserves_credit(const Launch& launch) {
  const KernelPicks& kernel = launch.kernel;
  if (kernel.may_be_one_off && launch.number == 1) return false;
  const unsigned on_credit = kernel.sample_cost < 100e-6 ? 8 : 3;
  return kernel.picks < on_credit && launch.number >= 1U << kernel.picks;
}

}  // namespace

bool BudgetPolicy::is_due(const Launch& launch) {
  ThreadPicks& thread = launch.thread;
  if (thread.streams.several()) charge_lost_wait(thread, thread.wait.abandon());
  update_due(thread);
  return launch.number >= launch.kernel.block.pick;
}

void BudgetPolicy::charge_counting(ThreadPicks& thread) {
  budget_.note_launches(thread.launches - std::exchange(thread.launches_charged, thread.launches));
  budget_.note_overhead(std::exchange(thread.span_overhead, 0));
}

std::optional<Pick> BudgetPolicy::decide(const Launch& launch, double now) {
  ThreadPicks& thread = launch.thread;
  charge_counting(thread);
  if (deserves_credit(launch) && budget_.has_credit()) return Pick{Budget::Account::startup};
  // A kernel that has had no sample yet is expected to cost what any fenced sample does.
  const double cost = launch.kernel.picks == 0 && launch.kernel.may_be_one_off
                          ? WaitTracker::always_lost
                          : launch.kernel.sample_cost;
  const double wait =
      experimental::is_synchronous_id(launch.device) ? 0 : thread.costly_until - now;
  if (budget_.affords(std::max(cost, wait), now)) return Pick{Budget::Account::steady};
  launch.kernel.passed_over += draw_next_block(launch, now);
  return std::nullopt;
}

float BudgetPolicy::draw_next_block(const Launch& launch, double now) const {
  KernelPicks& kernel = launch.kernel;
  const auto length = static_cast<float>(kernel.block.length);
  const std::uint64_t after = kernel.block.left_at(launch.number);
  const double period = budget_.period(kernel.sample_cost, launch.times.typical, now);
  kernel.block = block_after(after, aligned_length(after, period), scramble(seed_, kernel.seed));
  return length;
}

void BudgetPolicy::commit(const Launch& launch, Pick& pick, double now) {
  KernelPicks& kernel = launch.kernel;
  const float length = draw_next_block(launch, now);
  // Times drift, so the nearest samples should stand for what was passed over. None takes on more
  // than its own block again, or one sample could outweigh all the others.
  const float inherited = std::min(kernel.passed_over, length);
  kernel.passed_over -= inherited;
  pick.weight = length + inherited;
  pick.first = launch.number == 1 && !kernel.may_be_one_off;
  if (kernel.picks < UINT8_MAX) ++kernel.picks;
}

void BudgetPolicy::finish(const Launch& launch, const Pick& pick, const PickCost& cost,
                          double now) {
  ThreadPicks& thread = launch.thread;
  KernelPicks& kernel = launch.kernel;
  budget_.note_kernel_time(launch.times.total -
                           std::exchange(kernel.seconds_charged, launch.times.total));
  if (cost.fenced && std::isfinite(launch.times.fastest)) {
    kernel.least_busy = static_cast<float>(WaitTracker::least_busy(launch.times.fastest));
    kernel.is_steady = launch.times.typical > 0;
  }
  // The tracker takes the device for one queue. On several streams a fence also costs their
  // overlap, which the host cannot see, so there every wait is a cost.
  const bool tracked = cost.fenced && !thread.streams.several();
  if (cost.fenced) {
    thread.streams.keep_only(launch.device);
    thread.costly_until = 0;
  }
  // What is in doubt is put down to the sample that waited longest.
  if (tracked && cost.waited >= thread.wait.doubtful()) {
    thread.waiting_kernel = &kernel;
    thread.waiting_account = pick.account;
  }
  const double lost = cost.worked + (tracked ? thread.wait.waited(cost.waited, now) : cost.waited);
  budget_.charge(lost, pick.account);
  thread.cost = thread.cost + lost;
  const auto latest = static_cast<float>(lost);
  kernel.sample_cost = launch.number <= 2 ? latest : (kernel.sample_cost + latest) / 2;
  update_due(thread);
}

void BudgetPolicy::note_launch(const Launch& launch, double now) {
  ThreadPicks& thread = launch.thread;
  const KernelPicks& kernel = launch.kernel;
  if (thread.wait.active()) {
    charge_lost_wait(thread, thread.wait.launched(now, kernel.is_steady ? kernel.least_busy : 0));
    update_due(thread);
  }
  if (kernel.has_costly_wait()) {
    thread.costly_until = std::max(thread.costly_until, now + kernel.costly_wait());
  }
}

void BudgetPolicy::note_synchronization(ThreadPicks& thread, double now) {
  charge_lost_wait(thread, thread.wait.synchronized(now));
  update_due(thread);
}

void BudgetPolicy::charge_lost_wait(ThreadPicks& thread, double seconds) {
  if (seconds <= 0) return;
  budget_.charge(seconds, thread.waiting_account);
  thread.cost = thread.cost + seconds;
  thread.waiting_kernel->sample_cost += static_cast<float>(seconds);
}

}  // namespace kokkos_overlays::sampler
