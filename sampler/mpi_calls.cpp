#include "sampler/mpi_calls.hpp"

#include "kokkos_overlays/experimental/chain.hpp"
#include "kokkos_overlays/experimental/locks.hpp"
#include "kokkos_overlays/experimental/own_event.hpp"
#include "sampler/reporter.hpp"
#include "support/rank.hpp"

namespace kokkos_overlays::sampler {
namespace {

using probes::mpi::Call;

const MpiCalls* intercepting = nullptr;

bool is_poll(const Call& call) { return call.function.kind == support::MpiKind::poll; }

[[gnu::noinline]] MpiPlace* find_place(MpiCounts& counts, std::uint32_t kernel,
                                       const SpanTree& tree) {
  constexpr std::size_t most_places = 256;
  if (const auto known = counts.places.find(kernel); known != counts.places.end())
    return &known->second;
  const experimental::Lock lock(tree.mutex());
  return counts.places.size() < most_places ? &counts.places[kernel] : nullptr;
}

}  // namespace

void MpiCalls::start(const HostTimeline& timeline, Reporter& reporter) {
  if (interceptor_) return;
  timeline_ = &timeline;
  reporter_ = &reporter;
  follows_mpi_overlay_ = (experimental::traits_in_front() & experimental::Traits::sends_mpi) != 0;
  intercepting = this;
  interceptor_.emplace(intercept);
}

void MpiCalls::stay_off() {
  if (support::own_rank().has_peers()) coverage_.missed = "KOKKOS_TOOLS_SAMPLER_MPI is off";
}

/// Only one thread scans. Another may have been started by a library's constructor, which waits for
/// it while it holds the loader's lock.
/// If a library's constructor initializes Kokkos, interception begins only at a later kernel or
/// region.
void MpiCalls::scan(const Thread& thread) {
  if (!interceptor_ || thread.picks.number != 0) return;
  // Most libraries are loaded early.
  const double now = thread.tables.open.last_reading();
  next_scan_ = now + std::min(now / 1000, poke_period);
  const experimental::CriticalSection section;
  if (!interceptor_->scan()) return;
  probes::mpi::Coverage coverage = interceptor_->coverage(support::own_rank().has_peers());
  const std::lock_guard lock(mutex_);
  coverage_ = std::move(coverage);
}

probes::mpi::Coverage MpiCalls::coverage() const {
  const experimental::Lock lock(mutex_);
  return coverage_;
}

Site& MpiCalls::enter(const Call& call, Thread& thread) const {
  const CostMeter::Piece piece(thread.cost, clock_);
  timeline_->catch_up(thread);
  SpanTree& tree = thread.tables.tree;
  Site& site = tree.enter(SpanTag::mpi(call.function.kind), call.function.name, tables_.catalog);
  tree.mpi_counts_of(site);
  code_.note_if_first_call(site);
  return site;
}

[[gnu::always_inline]] inline Site* MpiCalls::begin(const Call& call, Thread& thread) const {
  SpanTree& tree = thread.tables.tree;
  // A call that an error handler leaves with longjmp stays open until its region ends, and hides
  // the later ones.
  if (tree.find_open(SpanKind::mpi) != nullptr) return nullptr;
  const SpanTag tag = SpanTag::mpi(call.function.kind);
  Site* site = thread.tables.open.wants_event() ? nullptr : tree.try_enter(tag, call.function.name);
  const bool is_skipped = site != nullptr && is_poll(call);
  if (KOKKOS_OVERLAY_UNLIKELY(site == nullptr)) site = &enter(call, thread);
  thread.tables.last_mpi.site = site->index;
  thread.tables.last_mpi.peer = call.peer();
  thread.tables.last_mpi.tag = call.tag();
  if (!is_skipped) is_poll(call) ? timeline_->begin(thread) : timeline_->begin_exact(thread);
  return site;
}

[[gnu::always_inline]] inline void MpiCalls::end(const Call& call, int result, Site& site,
                                                 Thread& thread) const {
  SpanTree& tree = thread.tables.tree;
  // A task may have moved to another thread within the call.
  if (tree.find_open(SpanKind::mpi) != &site) return;
  if (is_poll(call)) {
    add_to_place(site, 0, tree);
    if (!thread.tables.open.wants_event() && tree.try_leave(SpanKind::mpi)) return;
    timeline_->end(thread, &site);
  } else {
    const CostMeter::Piece piece(thread.cost, clock_);
    const double seconds = timeline_->end_exact(thread, site);
    site.mpi()->add(call.bytes(result), seconds);
    add_to_place(site, seconds, tree);
  }
  reporter_->flush_if_due(thread);
}

void MpiCalls::add_to_place(Site& site, double seconds, SpanTree& tree) const {
  if (site.path != root_path) return;
  MpiCounts& counts = *site.mpi();
  const std::uint32_t kernel = tree.successors().last_kernel();
  if (std::exchange(counts.last_kernel, kernel) != kernel)
    counts.last_place = find_place(counts, kernel, tree);
  if (MpiPlace* place = counts.last_place) {
    if (KOKKOS_OVERLAY_UNLIKELY(place->calls == 0)) code_.note_call(place);
    place->calls = place->calls + 1;
    place->seconds = place->seconds + seconds;
  }
}

int MpiCalls::intercept(const Call& call) {
  Site* site = nullptr;
  experimental::handle_own_event<Thread>(
      [&](callback_chainer&, Thread& thread) { site = intercepting->begin(call, thread); });
  return call.run_then([&](int result) __attribute__((flatten)) {
    if (site == nullptr) return;
    experimental::handle_own_event<Thread>(
        [&](callback_chainer&, Thread& thread) { intercepting->end(call, result, *site, thread); });
  });
}

}  // namespace kokkos_overlays::sampler
