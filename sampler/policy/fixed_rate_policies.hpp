// The modes whose picks do not depend on timing.
#pragma once

#include "sampler/policy/policy.hpp"

namespace kokkos_overlays::sampler {

/// Picks by a thread's count of launches, whichever kernels they are.
class ThreadPolicy : public Policy {
 public:
  explicit ThreadPolicy(const Plan& plan) : plan_(plan) {}

  bool is_due(const Launch& launch) final {
    ThreadPicks& thread = launch.thread;
    if (thread.next_pick == 0) thread.due = thread.next_pick = pick_after(0, thread);
    launch.kernel.block.pick = never;
    return thread.launches >= thread.next_pick;
  }

  void commit(const Launch& launch, Pick& pick, double /*now*/) final {
    ThreadPicks& thread = launch.thread;
    thread.due = thread.next_pick = pick_after(thread.launches, thread);
    pick.weight = plan_.period;
  }

 protected:
  virtual std::uint64_t pick_after(std::uint64_t launch, const ThreadPicks& thread) const = 0;

  Plan plan_;
};

class NthPolicy final : public ThreadPolicy {
 public:
  using ThreadPolicy::ThreadPolicy;

 private:
  std::uint64_t pick_after(std::uint64_t launch, const ThreadPicks& /*thread*/) const override {
    return next_nth(launch, plan_.rate);
  }
};

class RandomPolicy final : public ThreadPolicy {
 public:
  using ThreadPolicy::ThreadPolicy;

 private:
  std::uint64_t pick_after(std::uint64_t launch, const ThreadPicks& thread) const override {
    return next_random(launch, plan_.period, scramble(plan_.seed, thread.number));
  }
};

/// Picks each kernel's first launches, and thins out to one in `rate` of its own.
class PerKernelPolicy final : public Policy {
 public:
  explicit PerKernelPolicy(const Plan& plan) : plan_(plan) {}

  bool is_due(const Launch& launch) override {
    launch.thread.due = never;
    return launch.number >= launch.kernel.block.pick;
  }

  void commit(const Launch& launch, Pick& pick, double /*now*/) override {
    Block& block = launch.kernel.block;
    pick.weight = static_cast<double>(block.length);
    pick.first = launch.number == 1 && !launch.kernel.may_be_one_off;
    const std::uint64_t after = block.left_at(launch.number);
    block = block_after(after, thinning_length(after, plan_.rate),
                        scramble(plan_.seed, launch.kernel.seed));
  }

 private:
  Plan plan_;
};

}  // namespace kokkos_overlays::sampler
