#include "sampler/picker.hpp"

#include <algorithm>
#include <ctime>

#include "chainer/chain.hpp"
#include "sampler/busy.hpp"

namespace kokkos_overlays::sampler {
namespace {

/// A kernel's first launch, which stands for itself, and two to stand for the rest.
constexpr std::uint64_t samples_on_credit = 3;
/// What a pick costs outside its own clock readings: the readings, and a mispredicted branch or
/// two.
constexpr double unseen_cost = 100e-9;
constexpr std::size_t most_open_picks = 256;

const detail::Owner& owner() { return detail::chain().owner(); }

std::optional<OpenPick> take_pick(Thread& thread, std::uint64_t id) {
  const Busy busy;
  const std::lock_guard lock(thread.sites.mutex());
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
  for (detail::ThreadState* state = detail::first_thread(); state != nullptr; state = state->next) {
    if (std::optional<OpenPick> pick = take_pick(thread_of(*state), id)) {
      const Busy busy;
      const std::lock_guard lock(thread_of(*state).sites.mutex());
      ++std::exchange(pick->site, nullptr)->unused_samples;
      return pick;
    }
  }
  return std::nullopt;
}

std::size_t regions_shown(Thread& thread) {
  const Busy busy;
  const std::lock_guard lock(thread.sites.mutex());
  if (thread.open_picks.empty()) return 0;
  return thread.open_picks.back().regions_shown + thread.open_picks.back().regions_pushed;
}

void set_due(Thread& thread) { thread.due = thread.watch.active() ? 0 : thread.next_pick; }

}  // namespace

std::int64_t Clock::nanoseconds() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return std::int64_t{time.tv_sec} * 1'000'000'000 + time.tv_nsec;
}

Busy::Busy() : depth_(thread_of(detail::this_thread()).busy) { ++depth_; }

void Thread::adopt() {
  static std::atomic<std::uint64_t> threads{0};
  generation = threads++;
  launches = due = next_pick = 0;
  several_streams = false;
  stream.reset();
  watch = {};
  sites.adopt();
}

std::uint64_t Picker::picks() {
  std::uint64_t sum = 0;
  for (detail::ThreadState* state = detail::first_thread(); state != nullptr; state = state->next) {
    sum += thread_of(*state).picks;
  }
  return sum;
}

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

std::optional<Budget::Purse> Picker::purse_for(const KernelSite& site, double now) const {
  if (plan_.mode != Mode::budget) return Budget::Purse::earnings;
  if (site.samples.count() + site.unused_samples < samples_on_credit && budget_.has_credit()) {
    return Budget::Purse::loan;
  }
  return budget_.affords(site.sample_cost, now) ? std::optional(Budget::Purse::earnings)
                                                : std::nullopt;
}

std::optional<double> Picker::begin(const BeginKernel& event, callback_chainer& next,
                                    Thread& thread, KernelSite& site) {
  if (!detail::is_synchronous(site.backend)) {
    if (thread.stream.value_or(event.device) != event.device) thread.several_streams = true;
    thread.stream = event.device;
  }
  if (thread.watch.active()) lose(thread, thread.watch.launched(clock_.now(), site.least_busy));
  const bool due = is_due(thread, site);
  set_due(thread);
  if (!due) return std::nullopt;

  OpenPick pick;
  pick.needs_fence = plan_.fence && !detail::is_synchronous(site.backend) && owner().has_fence();
  const double entered = clock_.now();
  const std::optional<Budget::Purse> purse = purse_for(site, entered);
  if (purse && pick.needs_fence && !next.fence(event.device)) return entered;  // It stays due.
  pick.start = pick.needs_fence ? clock_.now() : entered;
  pick.waited = pick.start - entered;
  pick.activity = detail::current_event(next).activity;
  pick.site = &site;
  pick.device = event.device;
  pick.launch = site.launches;
  pick.weight = plan_.picks_by_kernel() ? static_cast<double>(site.block.length) : plan_.period;
  if (plan_.picks_by_kernel()) {
    draw_for_kernel(site, entered);
  } else {
    draw_for_thread(thread, thread.launches);
    set_due(thread);
  }
  if (!purse) {
    site.passed_over += static_cast<float>(pick.weight);
    return entered;
  }
  // Times drift, so the nearest samples should stand for what was passed over. None takes on more
  // than its own block again, or one sample could outweigh all the others.
  const double inherited = std::min<double>(site.passed_over, pick.weight);
  site.passed_over -= static_cast<float>(inherited);
  pick.weight += inherited;
  pick.purse = *purse;
  start_pick(event, next, thread, pick);
  return std::nullopt;
}

void Picker::start_pick(const BeginKernel& event, callback_chainer& next, Thread& thread,
                        OpenPick pick) const {
  if (plan_.regions == Regions::sampled) {
    // Before the pushes, so that the one fence carries the kernel's device.
    if (plan_.fence) detail::fence_for_tools(next, detail::callback_of(event), event.device);
    pick.regions_shown = std::min(regions_shown(thread), thread.sites.depth());
    pick.regions_pushed = thread.sites.depth() - pick.regions_shown;
    for (std::size_t level = pick.regions_shown; level < thread.sites.depth(); ++level) {
      next.unfenced(PushRegion{thread.sites.open_region(level)});
    }
  }
  forward(next, event);
  thread.picks = thread.picks + 1;
  pick.id = *event.id;

  const Busy busy;
  const std::lock_guard lock(thread.sites.mutex());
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
    usable = fenced && detail::current_event(next).activity == pick->activity &&
             owner().activity_elsewhere() == pick->activity;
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
  const Busy busy;
  const std::lock_guard lock(thread.sites.mutex());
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

/// Outside mode `budget` no launch is watched, so every wait counts as a cost.
void Picker::account(Thread& thread, const OpenPick& pick, double now) {
  const bool watched = plan_.mode == Mode::budget && pick.needs_fence && !thread.several_streams;
  const double cost = pick.worked + (watched ? thread.watch.waited(pick.waited, now) : pick.waited);
  budget_.charge(cost, pick.purse);
  // A moving average, to which `lose` adds what comes to light later.
  float& average = pick.site->sample_cost;
  average = pick.launch <= 2 ? static_cast<float>(cost) : (average + static_cast<float>(cost)) / 2;
  if (!watched) return;
  thread.watched_site = pick.site;
  thread.watched_purse = pick.purse;
  set_due(thread);
}

void Picker::lose(Thread& thread, double seconds) {
  if (seconds <= 0) return;
  budget_.charge(seconds, thread.watched_purse);
  thread.watched_site->sample_cost += static_cast<float>(seconds);
}

void Picker::settle(Thread& thread) {
  if (!thread.watch.active()) return;
  lose(thread, thread.watch.synchronized(clock_.now()));
  set_due(thread);
}

}  // namespace kokkos_overlays::sampler
