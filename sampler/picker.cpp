#include "sampler/picker.hpp"

#include <algorithm>
#include <ctime>

#include "kokkos_overlays/experimental/chain.hpp"
#include "kokkos_overlays/experimental/fences.hpp"
#include "kokkos_overlays/experimental/locks.hpp"
#include "kokkos_overlays/experimental/threads.hpp"
#include "kokkos_overlays/messages.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::sampler {
namespace {

/// What a pick costs outside its own clock readings: the readings, and a mispredicted branch or
/// two.
constexpr double unseen_cost = 100e-9;
constexpr std::size_t most_open_picks = 256;

std::optional<OpenPick> take_pick(Thread& thread, std::uint64_t id) {
  const experimental::Lock lock(thread.sites.mutex());
  std::vector<OpenPick>& open = thread.open_picks;
  const auto found =
      std::find_if(open.rbegin(), open.rend(), [&](const OpenPick& pick) { return pick.id == id; });
  if (found == open.rend()) return std::nullopt;
  const OpenPick pick = *found;
  open.erase(std::next(found).base());
  return pick;
}

/// A task may end on another thread than it began on. Its row is not this thread's to write.
std::optional<OpenPick> take_foreign_pick(std::uint64_t id) {
  std::optional<OpenPick> pick;
  experimental::for_each_thread<Thread>([&](Thread& other) {
    if (pick || !(pick = take_pick(other, id))) return;
    const experimental::Lock lock(other.sites.mutex());
    ++std::exchange(pick->site, nullptr)->unused_samples;
  });
  return pick;
}

std::size_t regions_shown(Thread& thread) {
  const experimental::Lock lock(thread.sites.mutex());
  if (thread.open_picks.empty()) return 0;
  return thread.open_picks.back().regions_shown + thread.open_picks.back().regions_pushed;
}

template <class T>
T sum_over_threads(experimental::Relaxed<T> Thread::*member) {
  T sum = 0;
  experimental::for_each_thread<Thread>([&](const Thread& thread) { sum += thread.*member; });
  return sum;
}

void set_due(Thread& thread) { thread.due = thread.watch.active() ? 0 : thread.next_pick; }

}  // namespace

std::int64_t Clock::nanoseconds() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return std::int64_t{time.tv_sec} * 1'000'000'000 + time.tv_nsec;
}

void Thread::adopt() {
  static std::atomic<std::uint64_t> threads{0};
  generation = threads++;
  launches = due = next_pick = launches_noted = launches_put_off = 0;
  several_streams = false;
  stream.reset();
  watch = {};
  sites.adopt();
}

std::uint64_t Picker::picks() { return sum_over_threads(&Thread::picks); }

double Picker::cost() const { return budget_.cost() + sum_over_threads(&Thread::cost); }

void Picker::draw_for_thread(Thread& thread, std::uint64_t after) const {
  if (plan_.picks_by_kernel()) {
    thread.next_pick = never;
  } else if (plan_.mode == Mode::nth) {
    thread.next_pick = next_nth(after, plan_.rate);
  } else {
    thread.next_pick = next_random(after, plan_.period, scramble(plan_.seed, thread.generation));
  }
}

void Picker::draw_for_kernel(KernelSite& site, double now) const {
  // A pick that was put off may have left its block behind.
  const std::uint64_t after = std::max<std::uint64_t>(site.block.end, site.launches);
  const std::uint64_t length =
      plan_.mode == Mode::per_kernel
          ? thinning_length(after, plan_.rate)
          : aligned_length(after,
                           budget_.period(site.sample_cost, site.samples.steady_mean(), now));
  site.block = block_after(after, length, scramble(plan_.seed, site.hash));
}

bool Picker::is_due(Thread& thread, KernelSite& site) const {
  if (thread.next_pick == 0) draw_for_thread(thread, 0);
  if (plan_.picks_by_kernel()) return site.launches >= site.block.pick;
  site.block.pick = never;
  return thread.launches >= thread.next_pick;
}

/// Launches 1, 2, 4, 8... so that not all of them fall into a warm-up. A costly kernel gets three:
/// its first launch, which stands for itself, and two to stand for the rest.
std::optional<Budget::Account> Picker::account_for(const KernelSite& site, double now) const {
  if (plan_.mode != Mode::budget) return Budget::Account::steady;
  const unsigned on_credit = site.sample_cost < 100e-6 ? 8 : 3;
  if (site.picks < on_credit && site.launches >= 1U << site.picks && budget_.has_credit()) {
    return Budget::Account::startup;
  }
  return budget_.affords(site.sample_cost, now) ? std::optional(Budget::Account::steady)
                                                : std::nullopt;
}

void Picker::follow_launch(const BeginKernel& event, Thread& thread, const KernelSite& site) {
  if (!experimental::is_synchronous(site.backend)) {
    if (thread.stream.value_or(event.device) != event.device) {
      thread.several_streams = true;
      lose(thread, thread.watch.abandon());
    }
    thread.stream = event.device;
  }
  if (thread.watch.active()) lose(thread, thread.watch.launched(clock_.now(), site.least_busy));
}

double Picker::close_block(Thread& thread, KernelSite& site, bool picked, double now) const {
  if (!plan_.picks_by_kernel()) {
    draw_for_thread(thread, thread.launches);
    set_due(thread);
    return plan_.period;
  }
  const auto length = static_cast<float>(site.block.length);
  draw_for_kernel(site, now);
  if (!picked) {
    site.passed_over += length;
    return 0;
  }
  // Times drift, so the nearest samples should stand for what was passed over. None takes on more
  // than its own block again, or one sample could outweigh all the others.
  const float inherited = std::min(site.passed_over, length);
  site.passed_over -= inherited;
  return length + inherited;
}

void Picker::put_off(Thread& thread) {
  constexpr std::uint64_t suspicious = 10'000;
  if (++thread.launches_put_off != suspicious || !stalled_.first()) return;
  const std::vector<std::string> open = experimental::open_kernel_names();
  complain("warning: " + std::to_string(suspicious) +
           " device launches in a row could not be picked, because a host kernel is open" +
           (open.empty() ? "" : ": " + support::quote_some(open)) +
           ". If an exception skipped its end, no device kernel will be timed again.");
}

std::optional<double> Picker::begin(const BeginKernel& event, callback_chainer& next,
                                    Thread& thread, KernelSite& site) {
  follow_launch(event, thread, site);
  const bool due = is_due(thread, site);
  set_due(thread);
  if (!due) return std::nullopt;

  const double entered = clock_.now();
  if (plan_.mode == Mode::budget) {
    budget_.note_launches(thread.launches - std::exchange(thread.launches_noted, thread.launches));
  }
  const std::optional<Budget::Account> account = account_for(site, entered);
  if (!account) {
    close_block(thread, site, false, entered);
    return entered;
  }
  OpenPick pick;
  pick.needs_fence = plan_.fence && !experimental::is_synchronous(site.backend) &&
                     experimental::has_fence_action();
  if (pick.needs_fence) {
    pick.activity = experimental::activity_of_other_threads();
    if (!next.fence(event.device)) {
      put_off(thread);  // It stays due.
      return entered;
    }
    thread.launches_put_off = 0;
  }
  pick.start = pick.needs_fence ? clock_.now() : entered;
  pick.waited = pick.start - entered;
  pick.site = &site;
  pick.device = event.device;
  pick.launch = site.launches;
  pick.account = *account;
  pick.weight = close_block(thread, site, true, entered);
  if (site.picks < UINT8_MAX) ++site.picks;
  start_pick(event, next, thread, pick);
  return std::nullopt;
}

void Picker::start_pick(const BeginKernel& event, callback_chainer& next, Thread& thread,
                        OpenPick pick) const {
  if (plan_.regions == Regions::sampled) {
    // Before the pushes, so that the one fence carries the kernel's device.
    if (plan_.fence && experimental::tools_want_fence(next, experimental::callback_of(event)))
      next.fence(event.device);
    pick.regions_shown = std::min(regions_shown(thread), thread.sites.depth());
    pick.regions_pushed = thread.sites.depth() - pick.regions_shown;
    for (std::size_t level = pick.regions_shown; level < thread.sites.depth(); ++level) {
      next.unfenced(PushRegion{thread.sites.open_region(level)});
    }
  }
  forward(next, event);
  thread.picks = thread.picks + 1;
  pick.id = *event.id;

  const experimental::Lock lock(thread.sites.mutex());
  std::vector<OpenPick>& open = thread.open_picks;
  if (open.size() == most_open_picks) open.erase(open.begin());
  OpenPick& stored = open.emplace_back(pick);
  stored.start = clock_.now();
  stored.worked = stored.start - pick.start;
}

double Picker::end(const EndKernel& event, callback_chainer& next, Thread& thread) {
  const double returned = clock_.now();
  std::optional<OpenPick> pick = take_pick(thread, event.id);
  if (!pick) pick = take_foreign_pick(event.id);
  if (!pick) {
    forward(next, event);
    return returned;
  }
  double finished = returned;
  bool usable = true;
  if (pick->needs_fence) {
    const bool fenced = next.fence(pick->device);
    finished = clock_.now();
    usable = fenced && experimental::activity_of_other_threads() == pick->activity;
  }
  forward(next, event);
  for (std::size_t i = 0; i < pick->regions_pushed; ++i) next.unfenced(PopRegion{});
  if (pick->site == nullptr) return finished;

  record(thread, *pick, usable ? std::optional(finished - pick->start) : std::nullopt);
  const double now = clock_.now();
  pick->waited += finished - returned;
  pick->worked += now - finished + unseen_cost;
  account(thread, *pick, now);
  return now;
}

void Picker::record(Thread& thread, const OpenPick& pick, std::optional<double> seconds) {
  KernelSite& site = *pick.site;
  const experimental::Lock lock(thread.sites.mutex());
  if (!seconds) {
    ++site.unused_samples;
    return;
  }
  if (plan_.picks_by_kernel() && pick.launch == 1) {
    site.samples.add_first(*seconds);
    return;
  }
  site.samples.add(*seconds, pick.weight);
  if (plan_.mode != Mode::budget) return;
  budget_.note_kernel_time(*seconds * pick.weight);
  if (pick.needs_fence) {
    site.least_busy = static_cast<float>(WaitWatch::least_busy(site.samples.fastest()));
  }
}

void Picker::account(Thread& thread, const OpenPick& pick, double now) {
  // No launch is then watched, so every wait counts; and threads need share no account.
  if (plan_.mode != Mode::budget) {
    thread.cost = thread.cost + pick.worked + pick.waited;
    return;
  }
  const bool watched = pick.needs_fence && !thread.several_streams;
  const double cost = pick.worked + (watched ? thread.watch.waited(pick.waited, now) : pick.waited);
  budget_.charge(cost, pick.account);
  // A moving average, to which `lose` adds what comes to light later.
  float& average = pick.site->sample_cost;
  average = pick.launch <= 2 ? static_cast<float>(cost) : (average + static_cast<float>(cost)) / 2;
  if (!watched) return;
  thread.watched_site = pick.site;
  thread.watched_account = pick.account;
  set_due(thread);
}

void Picker::lose(Thread& thread, double seconds) {
  if (seconds <= 0) return;
  budget_.charge(seconds, thread.watched_account);
  thread.watched_site->sample_cost += static_cast<float>(seconds);
}

void Picker::note_fence(Thread& thread, std::uint32_t device) {
  // The fence of another instance does not wait for our stream.
  const bool whole_device = experimental::instance_of(device) == 0 &&
                            !experimental::is_synchronous(experimental::backend_of(device));
  if (whole_device || device == thread.stream) settle(thread);
}

void Picker::settle(Thread& thread) {
  if (!thread.watch.active()) return;
  lose(thread, thread.watch.synchronized(clock_.now()));
  set_due(thread);
}

}  // namespace kokkos_overlays::sampler
