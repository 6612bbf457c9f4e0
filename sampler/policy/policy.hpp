// Decides which launches are picked. There is one class for each mode.
//
// A policy keeps its counters in ThreadPicks and KernelPicks, which the caller owns. The skipped
// launch only compares those counters, and calls the policy when one of them says so.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>

#include "kokkos_overlays/experimental/relaxed.hpp"
#include "sampler/policy/budget.hpp"
#include "sampler/policy/busy_streams.hpp"
#include "sampler/policy/plan.hpp"
#include "sampler/policy/schedule.hpp"
#include "sampler/policy/trace_costs.hpp"
#include "sampler/policy/wait_tracker.hpp"

namespace kokkos_overlays::sampler {

/// A policy's state for one kernel row of one thread.
struct KernelPicks {
  /// The first launch is due, until a policy that picks by thread sets `block.pick` to `never`.
  Block block;
  std::uint32_t seed = 0;
  /// The name is one of many that differ in their digits, and may well never be launched again.
  bool may_be_one_off = false;

  // Only mode `budget` uses the rest.
  std::uint8_t picks = 0;      ///< It stops counting at its highest value.
  bool is_steady = false;      ///< `least_busy` does not rest on a first launch alone.
  bool has_own_pick = true;    ///< Under WindowPolicy, `block.pick` may be a mere stop.
  float sample_cost = 0;       ///< A moving average.
  float least_busy = 0;        ///< The least time that a launch keeps the device busy.
  float passed_over = 0;       ///< The launches of blocks whose pick could not be afforded.
  double seconds_charged = 0;  ///< The kernel time that the budget has already been told of.

  /// A sample of any kernel first waits for this one, if this one is still running. The policy sees
  /// every launch of a kernel for which that has proved costly, which is cheap since it is long.
  bool has_costly_wait() const { return costly_wait() >= 1e-3F; }
  float costly_wait() const { return std::min(sample_cost, least_busy); }
  /// The next launch that the policy has to see.
  std::uint64_t next_stop() const { return has_costly_wait() ? 0 : block.pick; }
};

/// WindowPolicy's current block of a thread's launches, and the window in it.
struct Survey {
  std::uint64_t first = never;  ///< The window's first launch.
  std::uint64_t last = never;
  std::uint64_t end = 0;      ///< The block's last launch.
  std::uint64_t slots = 1;    ///< How many such windows fit into the block.
  std::uint64_t cluster = 0;  ///< It is 0 until the window has begun.
  double inherited = 0;       ///< The slots of earlier blocks that the window also stands for.
  double passed_over = 0;     ///< The launches of blocks whose window could not be afforded.

  std::uint64_t next_width = 32;
  std::uint64_t next_slots = 2;

  /// The beginnings of the last two windows, which give the rate of launches.
  struct Mark {
    double time = 0;
    std::uint64_t launches = 0;
  };
  Mark earlier;
  Mark latest;
};

/// A policy's state for one thread.
struct ThreadPicks {
  std::uint64_t launches = 0;
  /// The launch from which on the policy must be called, whichever kernel it is.
  std::uint64_t due = 0;
  BusyStreams streams;
  std::uint64_t number = 0;     ///< Threads are numbered in the order of their first events.
  std::uint64_t next_pick = 0;  ///< In the modes that pick by thread. It is 0 until it is drawn.
  experimental::Relaxed<double> cost;  ///< What this thread's picks have added to the run.

  // Only mode `budget` uses the rest.
  std::uint64_t launches_charged = 0;  ///< The launches that the budget has been charged for.
  double span_overhead = 0;  ///< What spans on the host have cost since it was last charged.
  WaitTracker wait;
  KernelPicks* waiting_kernel = nullptr;  ///< The kernel whose sample made that wait.
  Budget::Account waiting_account = Budget::Account::steady;
  /// Until then the device may be running a kernel whose wait is costly. No kernel is picked
  /// behind it until the budget can pay for that wait.
  double costly_until = 0;
  Survey survey;
};

/// What the samples of a kernel's row say so far.
struct KernelTimes {
  double typical = 0;  ///< The mean of the samples, without a first launch.
  double fastest = 0;
  double total = 0;  ///< The time that those samples stand for.
};

struct Launch {
  ThreadPicks& thread;
  KernelPicks& kernel;
  std::uint64_t number;  ///< Among the kernel's launches, from 1.
  std::uint32_t device;
  KernelTimes times;
  std::optional<TraceCosts> tracing = {};  ///< It is set if a pick would be traced.
};

struct Pick {
  Budget::Account account = Budget::Account::steady;
  double weight = 1;          ///< The inverse of the chance that the launch had of being picked.
  bool first = false;         ///< It is a first launch, which says nothing about the later ones.
  std::uint64_t cluster = 0;  ///< Launches that are picked together have the same, other than 0.
  /// About how many launches come before the next pick, where the weight does not say.
  std::optional<double> gap = {};
};

/// What a pick cost the thread.
struct PickCost {
  double worked = 0;  ///< The time in the sampler and in the tool.
  double waited = 0;  ///< The time in fences.
  bool fenced = false;
};

class Policy {
 public:
  Policy() = default;
  Policy(const Policy&) = delete;
  Policy& operator=(const Policy&) = delete;
  virtual ~Policy() = default;

  /// Whether the launch is the one that was drawn. It stays due until `decide` turns it down or
  /// `commit` is called.
  virtual bool is_due(const Launch& launch) = 0;
  /// Returns nothing if a due launch cannot be afforded.
  virtual std::optional<Pick> decide(const Launch& /*launch*/, double /*now*/) { return Pick{}; }
  /// The pick goes ahead. This completes `pick`, and draws the next one.
  virtual void commit(const Launch& launch, Pick& pick, double now) = 0;
  /// The pick has ended.
  virtual void finish(const Launch& launch, const Pick& /*pick*/, const PickCost& cost,
                      double /*now*/) {
    launch.thread.cost = launch.thread.cost + cost.worked + cost.waited;
  }

  /// The caller reports a launch only while `thread.wait` is active or if the kernel has a costly
  /// wait, so that it otherwise needs no clock.
  virtual void note_launch(const Launch& /*launch*/, double /*now*/) {}
  /// The program waits for the thread's streams, or ends, while `thread.wait` is active.
  virtual void note_synchronization(ThreadPicks& /*thread*/, double /*now*/) {}
};

/// `budget` must outlive the policy.
std::unique_ptr<Policy> make_policy(const Plan& plan, Budget& budget);

}  // namespace kokkos_overlays::sampler
