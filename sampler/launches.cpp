#include "sampler/launches.hpp"

#include <algorithm>

#include "kokkos_overlays/experimental/chain.hpp"
#include "kokkos_overlays/experimental/fences.hpp"
#include "kokkos_overlays/experimental/locks.hpp"
#include "kokkos_overlays/experimental/threads.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::sampler {
namespace {

/// What a pick costs outside its own clock readings: the readings, and a mispredicted branch or
/// two.
constexpr double unseen_cost = 100e-9;
constexpr std::size_t most_open_picks = 256;

class ChainDevice final : public Device {
 public:
  explicit ChainDevice(callback_chainer& next) : next_(next) {}
  bool fence(std::uint32_t id) override { return next_.fence(id); }
  bool is_capturing() override { return experimental::stream_capture_under_way(); }
  std::uint64_t activity_of_other_threads() override {
    return experimental::activity_of_other_threads();
  }

 private:
  callback_chainer& next_;
};

void drop(const BeginKernel& event, callback_chainer& next, Site& site) {
  experimental::assign_id(next, event);
  site.open_id = *event.id;
}

std::optional<OpenPick> take_pick(Thread& thread, std::uint64_t id) {
  const experimental::Lock lock(thread.tables.tree.mutex());
  std::vector<OpenPick>& open = thread.open_picks;
  const auto found =
      std::find_if(open.rbegin(), open.rend(), [&](const OpenPick& pick) { return pick.id == id; });
  if (found == open.rend()) return std::nullopt;
  const OpenPick pick = *found;
  open.erase(std::next(found).base());
  return pick;
}

/// A task may end on another thread than it began on.
std::optional<OpenPick> take_foreign_pick(std::uint64_t id) {
  std::optional<OpenPick> pick;
  experimental::for_each_thread<Thread>([&](Thread& other) {
    if (!pick) pick = take_pick(other, id);
  });
  return pick;
}

}  // namespace

Launches::Launches(const Plan& plan, const Clock& clock, Budget& budget,
                   const HostTimeline& timeline, const ToolRegions& regions, DeviceTimers& timers)
    : clock_(clock),
      timeline_(timeline),
      regions_(regions),
      timers_(timers),
      policy_(make_policy(plan, budget)),
      picks_host_kernels_(plan.mode != Mode::budget ||
                          (experimental::exported_behind() &
                           (experimental::kernel_begins | experimental::kernel_ends)) != 0) {}

void Launches::put_off(Thread& thread) {
  constexpr std::uint64_t suspicious = 10'000;
  // A stream capture also puts picks off, and ends by itself.
  if (!experimental::host_kernel_open()) return;
  if (++thread.launches_put_off != suspicious || !stall_warning_.first()) return;
  const std::vector<std::string> open = experimental::open_kernel_names();
  complain("warning: " + std::to_string(suspicious) +
           " device launches in a row could not be picked, because a host kernel is open" +
           (open.empty() ? "" : ": " + support::quote_some(open)) +
           ". If an exception skipped its end, no device kernel will be timed again.");
}

void Launches::begin(const BeginKernel& event, callback_chainer& next, Thread& thread) {
  SpanTree& tree = thread.tables.tree;
  Site& site = tree.current();
  experimental::name_kernel(next, site.name);
  thread.picks.streams.launched(event.device, site.on_device);
  const bool may_pick = picks_host_kernels_ || site.on_device;
  const PickedKernel* kernel = site.picked();
  // Most launches that leave the fast path are only timed, or have a folded name.
  const bool may_be_due =
      ++thread.picks.launches >= thread.picks.due ||
      (may_pick && (kernel == nullptr || site.calls >= kernel->picks.next_stop()));
  if (may_be_due && try_policy(event, next, thread, may_pick)) return;
  drop(event, next, site);
  timeline_.begin(thread);
}

bool Launches::try_policy(const BeginKernel& event, callback_chainer& next, Thread& thread,
                          bool may_pick) {
  const std::optional<TraceTimer*> tracer = timers_.tracer_for(event.device);
  if (!tracer) return false;
  SpanTree& tree = thread.tables.tree;
  Site& site = tree.current();
  Launch launch{thread.picks,
                may_pick ? tree.picks_of(site).picks : thread.never_picked,
                site.calls,
                event.device,
                {}};
  if (*tracer != nullptr) launch.tracing = (*tracer)->costs();
  const bool due = policy_->is_due(launch);
  if (thread.picks.wait.active() || launch.kernel.has_costly_wait()) {
    policy_->note_launch(launch, clock_.now());
  }
  return due && try_pick(event, next, thread, launch, *tracer);
}

bool Launches::try_pick(const BeginKernel& event, callback_chainer& next, Thread& thread,
                        Launch& launch, Timer* tracer) {
  const double entered = clock_.now();
  SpanTree& tree = thread.tables.tree;
  Site& site = tree.current();
  OpenPick open;
  open.kernel = &tree.picks_of(site);
  launch.times = open.kernel->times();
  const std::optional<Pick> pick = policy_->decide(launch, entered);
  if (!pick) return false;

  timers_.look_for_peer_library();
  open.timer = tracer != nullptr ? tracer : &timers_.timer_for(event.device);
  open.timing.device = event.device;
  open.timing.cluster = pick->cluster;
  ChainDevice device(next);
  if (open.timer->fences()) thread.tables.open.begin_wait(*site.parent, event.device, entered);
  if (!open.timer->prepare(open.timing, device, entered)) {
    thread.tables.open.cancel_wait();
    put_off(thread);  // The launch stays due.
    return false;
  }
  if (open.timer->fences()) {
    thread.launches_put_off = 0;
    timeline_.add_wait(thread, *site.parent, open.timing.waited, entered + open.timing.waited);
  }
  open.launch = launch.number;
  open.pick = *pick;
  policy_->commit(launch, open.pick, entered);
  open.timing.sink = open.kernel;
  open.timing.measurement = {std::nullopt, open.pick.weight, open.pick.first, entered};
  open.timing.gap = open.pick.gap.value_or(open.pick.weight - 1);
  open.timing.fastest_call = site.exact.fastest;

  if (regions_.surrounds_picks()) {
    // This comes before the pushes, so that the one fence carries the kernel's device.
    if (timers_.may_fence() &&
        experimental::tools_want_fence(next, experimental::callback_of(event))) {
      next.fence(event.device);
    }
    ToolRegions::push_for_pick(next, thread, open);
  }
  forward(next, event);
  thread.forwarded_launches = thread.forwarded_launches + 1;
  open.id = *event.id;
  site.open_id = open.id;
  open.timer->begin(open.timing);

  // Picks pile up only if their ends never come.
  std::optional<OpenPick> oldest;
  {
    const experimental::Lock lock(tree.mutex());
    if (thread.open_picks.size() == most_open_picks) {
      oldest = thread.open_picks.front();
      thread.open_picks.erase(thread.open_picks.begin());
    }
    OpenPick& stored = thread.open_picks.emplace_back(open);
    stored.timing.start = timeline_.begin_after_delay(thread);
    stored.worked = stored.timing.start - entered - stored.timing.waited;
  }
  if (oldest) oldest->timer->abandon(oldest->timing);
  return true;
}

void Launches::end(const EndKernel& event, callback_chainer& next, Thread& thread) {
  if (!experimental::was_forwarded(event)) {
    return timeline_.end(thread, thread.tables.tree.find_open_kernel(event.id));
  }
  const double returned = clock_.now();
  timeline_.end(thread, thread.tables.tree.find_open_kernel(event.id), returned);
  if (std::optional<OpenPick> pick = take_pick(thread, event.id)) {
    return finish_pick(event, next, thread, *pick, returned);
  }
  // Another thread's pick was disturbed by this one, so it is counted and not used.
  OpenPick foreign = take_foreign_pick(event.id).value_or(OpenPick());
  if (foreign.timer != nullptr) foreign.timer->abandon(foreign.timing);
  forward_end(event, next, foreign);
}

void Launches::forward_end(const EndKernel& event, callback_chainer& next,
                           const OpenPick& pick) const {
  forward(next, event);
  ToolRegions::pop_after_pick(next, pick);
}

void Launches::finish_pick(const EndKernel& event, callback_chainer& next, Thread& thread,
                           OpenPick& pick, double returned) {
  const double waited_before = pick.timing.waited;
  ChainDevice device(next);
  if (pick.timer->fences()) {
    thread.tables.open.begin_wait(thread.tables.tree.current(), pick.timing.device, returned);
  }
  pick.timer->finish(pick.timing, device, returned);
  const double waited = pick.timing.waited - waited_before;
  if (pick.timer->fences()) {
    timeline_.add_wait(thread, thread.tables.tree.current(), waited, returned + waited);
  }
  forward_end(event, next, pick);

  const Launch launch{thread.picks, pick.kernel->picks, pick.launch, pick.timing.device,
                      pick.kernel->times()};
  const double now = clock_.now();
  const double worked =
      pick.worked + (now - returned - waited) + unseen_cost + timers_.take_hidden_cost();
  policy_->finish(launch, pick.pick, {worked, pick.timing.waited, pick.timer->fences()}, now);
}

void Launches::note_fence(Thread& thread, std::uint32_t device) {
  thread.picks.streams.fenced(device);
  if (thread.picks.streams.none()) note_synchronization(thread);
}

void Launches::note_synchronization(Thread& thread) {
  if (thread.picks.wait.active()) policy_->note_synchronization(thread.picks, clock_.now());
}

void Launches::end_tracing(callback_chainer& next, Thread& thread) {
  thread.picks.cost = thread.picks.cost + timers_.take_hidden_cost();
  TraceTimer* tracer = timers_.tracer();
  if (tracer == nullptr) return;
  if (timers_.may_fence() && tracer->awaits_records()) {
    // Kokkos fences right after it has finalized the tool, so this wait is no cost.
    constexpr std::uint32_t device = experimental::cuda_device;
    timeline_.wait_in(thread, device, [&] { return next.fence(device); });
  }
  tracer->conclude();
}

}  // namespace kokkos_overlays::sampler
