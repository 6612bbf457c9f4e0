// A launch that is due: whether to pick it after all, how to time it, and when the next is due.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <vector>

#include "kokkos_overlays/experimental/threads.hpp"
#include "kokkos_overlays/overlay.hpp"
#include "sampler/budget.hpp"
#include "sampler/settings.hpp"
#include "sampler/sites.hpp"

namespace kokkos_overlays::sampler {

/// Seconds since start-up.
class Clock {
 public:
  Clock() : start_(nanoseconds()) {}
  double now() const { return static_cast<double>(nanoseconds() - start_) * 1e-9; }

 private:
  static std::int64_t nanoseconds();
  std::int64_t start_;
};

/// A pick between its begin and its end.
struct OpenPick {
  std::uint64_t id = 0;
  KernelSite* site = nullptr;
  std::uint32_t device = 0;
  std::uint64_t launch = 0;  ///< Of its kernel.
  double weight = 1;
  Budget::Account account = Budget::Account::steady;
  bool needs_fence = false;

  std::uint64_t activity = 0;  ///< Of the other threads, at its start.
  std::size_t regions_shown =
      0;  ///< How deep the tool's regions were before, with REGIONS=sampled,
  std::size_t regions_pushed = 0;  ///< and how many we added.
  double waited = 0;
  double worked = 0;
  double start = 0;
};

struct Thread {
  std::uint64_t launches = 0;
  /// The launch at which to call the picker: the next pick, or each one while a wait is watched.
  std::uint64_t due = 0;
  std::uint32_t region_events = 0;
  Sites sites;

  std::uint64_t next_pick = 0;  ///< In the modes that pick by thread; 0 until drawn.
  std::uint64_t generation = 0;
  std::uint64_t launches_noted = 0;  ///< By the budget.
  std::uint64_t launches_put_off = 0;
  experimental::Relaxed<std::uint64_t> picks;
  experimental::Relaxed<double> cost;  ///< Of its picks, in the modes without a budget.
  std::vector<OpenPick> open_picks;    ///< Under `sites.mutex()`.
  /// The watch takes the device for one queue. On several streams a fence also costs their
  /// overlap, which the host cannot see, so there every wait is a cost.
  bool several_streams = false;
  std::optional<std::uint32_t> stream;  ///< The device id of the last asynchronous launch seen.
  WaitWatch watch;
  KernelSite* watched_site = nullptr;
  Budget::Account watched_account = Budget::Account::steady;

  void adopt();
};

class Picker {
 public:
  Picker(const Plan& plan, const Clock& clock, Budget& budget)
      : plan_(plan), clock_(clock), budget_(budget) {}

  /// Returns the time if a due launch was not picked: as after a pick, a flush may then follow.
  std::optional<double> begin(const BeginKernel& event, callback_chainer& next, Thread& thread,
                              KernelSite& site);
  /// Returns the time.
  double end(const EndKernel& event, callback_chainer& next, Thread& thread);
  /// A fence of the program's own.
  void note_fence(Thread& thread, std::uint32_t device);
  /// The program waits for the device, or ends.
  void settle(Thread& thread);

  /// Of all threads.
  static std::uint64_t picks();
  double cost() const;
  /// Whether an open host kernel has long kept device launches from being picked.
  bool stalled() const { return stalled_.done(); }

 private:
  void follow_launch(const BeginKernel& event, Thread& thread, const KernelSite& site);
  /// Draws the next pick, and returns the weight of this one.
  double close_block(Thread& thread, KernelSite& site, bool picked, double now) const;
  void put_off(Thread& thread);
  bool is_due(Thread& thread, KernelSite& site) const;
  std::optional<Budget::Account> account_for(const KernelSite& site, double now) const;
  void draw_for_thread(Thread& thread, std::uint64_t after) const;
  void draw_for_kernel(KernelSite& site, double now) const;
  void start_pick(const BeginKernel& event, callback_chainer& next, Thread& thread,
                  OpenPick pick) const;
  void record(Thread& thread, const OpenPick& pick, std::optional<double> seconds);
  void account(Thread& thread, const OpenPick& pick, double now);
  void lose(Thread& thread, double seconds);

  template <class Event>
  void forward(callback_chainer& next, const Event& event) const {
    plan_.fence ? next(event) : next.unfenced(event);
  }

  const Plan& plan_;
  const Clock& clock_;
  Budget& budget_;
  Once stalled_;
};

}  // namespace kokkos_overlays::sampler
