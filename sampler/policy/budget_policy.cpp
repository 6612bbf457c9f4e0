#include "sampler/policy/budget_policy.hpp"

#include <algorithm>
#include <utility>

#include "kokkos_overlays/experimental/device.hpp"

namespace kokkos_overlays::sampler {
namespace {

/// While a wait is tracked, the policy has to see every launch.
void update_due(ThreadPicks& thread) { thread.due = thread.wait.active() ? 0 : never; }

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
  if (!experimental::is_synchronous(experimental::backend_of(launch.device))) {
    if (thread.stream.value_or(launch.device) != launch.device) {
      thread.several_streams = true;
      charge_lost_wait(thread, thread.wait.abandon());
    }
    thread.stream = launch.device;
  }
  update_due(thread);
  return launch.number >= launch.kernel.block.pick;
}

std::optional<Pick> BudgetPolicy::decide(const Launch& launch, double now) {
  ThreadPicks& thread = launch.thread;
  budget_.note_launches(thread.launches - std::exchange(thread.launches_charged, thread.launches));
  budget_.note_span_overhead(std::exchange(thread.span_overhead, 0));
  if (deserves_credit(launch) && budget_.has_credit()) return Pick{Budget::Account::startup};
  // A kernel that has had no sample yet is expected to cost what any fenced sample does.
  const double cost = launch.kernel.picks == 0 && launch.kernel.may_be_one_off
                          ? WaitTracker::always_lost
                          : launch.kernel.sample_cost;
  if (budget_.affords(cost, now)) return Pick{Budget::Account::steady};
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
  if (cost.fenced && launch.times.typical > 0) {
    kernel.least_busy = static_cast<float>(WaitTracker::least_busy(launch.times.fastest));
  }
  const bool tracked = cost.fenced && !thread.several_streams;
  const double lost = cost.worked + (tracked ? thread.wait.waited(cost.waited, now) : cost.waited);
  budget_.charge(lost, pick.account);
  thread.cost = thread.cost + lost;
  const auto latest = static_cast<float>(lost);
  kernel.sample_cost = launch.number <= 2 ? latest : (kernel.sample_cost + latest) / 2;
  if (!tracked) return;
  thread.waiting_kernel = &kernel;
  thread.waiting_account = pick.account;
  update_due(thread);
}

void BudgetPolicy::note_launch(const Launch& launch, double now) {
  charge_lost_wait(launch.thread, launch.thread.wait.launched(now, launch.kernel.least_busy));
  update_due(launch.thread);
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
