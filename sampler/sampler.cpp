// The sampler: accounts for the whole run, and fences, times and forwards the launches that it
// picks.
//
// This file only routes events. The `skip` functions are the fast path, on which a span is counted
// and nothing else.
#include <kokkos_overlays/overlay.hpp>

#include <optional>
#include <type_traits>

#include "kokkos_overlays/experimental/chain.hpp"
#include "kokkos_overlays/experimental/locks.hpp"
#include "kokkos_overlays/experimental/threads.hpp"
#include "sampler/launches.hpp"
#include "sampler/mpi_calls.hpp"
#include "sampler/reporter.hpp"
#include "sampler/tool_arguments.hpp"
#include "support/known_tools.hpp"

namespace kokkos_overlays::sampler {
namespace {

using experimental::callback_of;
using experimental::Traits;

bool over_tool() { return (experimental::traits_behind() & Traits::observes) != 0; }

class Sampler {
 public:
  using PerThread = Thread;
  static constexpr std::uint32_t link_traits = Traits::samples | Traits::resumes;

  void on(const Setup&, callback_chainer&) {
    const bool theirs_listed =
        support::lists_tool(experimental::list_entries(), support::KnownTool::kokkos_tools_sampler);
    plan_ = settings_.plan(over_tool(), theirs_listed);
    reporter_.emplace(settings_, plan_, clock_, budget_, tables_, timers_, mpi_, code_,
                      [this] { return tool_share(); });
    timeline_.emplace(plan_, clock_, code_);
    regions_.emplace(plan_, clock_, *timeline_);
    launches_.emplace(plan_, clock_, budget_, *timeline_, *regions_, timers_);
    forwards_regions_ = regions_->forwards_all();
    forwards_fences_ = (experimental::exported_behind() & experimental::fence_callbacks) != 0;
    forwards_copies_ = (experimental::exported_behind() & experimental::copy_callbacks) != 0;
    if (settings_.their_verbose->value > 0U) inform("sampler: " + describe(plan_));
  }

  void on(const Init& event, callback_chainer& next, Thread& thread) {
    tool_arguments_.note_version(event.interface_version);
    next(event);
    if (!*settings_.mpi) {
      mpi_.stay_off();
    } else if (*settings_.summary || settings_.output.is_set()) {
      mpi_.start(*timeline_, *reporter_);
      mpi_.scan(thread);
    }
    if (settings_.output.is_set()) code_.start(thread.tables);
    reporter_->start();
  }

  void on(const ParseArgs& event, callback_chainer& next) { next(tool_arguments_.complete(event)); }

  void on(const PrintHelp& event, callback_chainer& next) {
    reporter_->cancel();
    next(event);
  }

  [[gnu::always_inline]] static const char* skip(const BeginKernel& event, Thread& thread) {
    if (KOKKOS_OVERLAY_UNLIKELY(thread.picks.launches + 1 >= thread.picks.due || poked(thread)))
      return nullptr;
    Site* site =
        thread.tables.tree.try_enter(SpanTag::kernel(event.kind, event.device), event.name);
    if (KOKKOS_OVERLAY_UNLIKELY(site == nullptr)) return nullptr;
    site->open_id = *event.id;
    ++thread.picks.launches;
    thread.picks.streams.launched(event.device, site->on_device);
    if (site->name == nullptr) __builtin_unreachable();
    return site->name;
  }

  [[gnu::always_inline]] static bool skip(const EndKernel& event, Thread& thread) {
    return !poked(thread) && thread.tables.tree.try_leave_kernel(event.id);
  }

  [[gnu::always_inline]] bool skip(const PushRegion& event, Thread& thread) const {
    return KOKKOS_OVERLAY_LIKELY(!forwards_regions_) && try_push(event, thread);
  }

  [[gnu::always_inline]] bool skip(const PopRegion&, Thread& thread) const {
    return KOKKOS_OVERLAY_LIKELY(!forwards_regions_) && try_pop(thread);
  }

  [[gnu::always_inline]] bool skip(const BeginFence& event, Thread& thread) const {
    if (forwards_fences_ || poked(thread) || thread.picks.wait.active()) return false;
    const Site* site = thread.tables.tree.try_enter(SpanTag::fence(event.device), event.name);
    if (KOKKOS_OVERLAY_UNLIKELY(site == nullptr)) return false;
    if (site->barrier == profile::Barrier::wait) thread.picks.streams.fenced(event.device);
    return true;
  }

  [[gnu::always_inline]] bool skip(const EndFence&, Thread& thread) const {
    return !forwards_fences_ && !poked(thread) && thread.tables.tree.try_leave(SpanKind::fence);
  }

  [[gnu::always_inline]] bool skip(const BeginDeepCopy& event, Thread& thread) const {
    return !forwards_copies_ && !poked(thread) && thread.tables.tree.try_enter_copy(event);
  }

  [[gnu::always_inline]] bool skip(const EndDeepCopy&, Thread& thread) const {
    return !forwards_copies_ && !poked(thread) && thread.tables.tree.try_leave(SpanKind::copy);
  }

  void on(const BeginKernel& event, callback_chainer& next, Thread& thread) {
    timeline_->end_gap(thread);
    mpi_.scan_if_due(thread);
    reporter_->note_launch(event.device);
    if (thread.picks.launches == 0) reporter_->replace_stale_file();
    enter(SpanTag::kernel(event.kind, event.device), event.name, thread);
    launches_->begin(event, next, thread);
  }

  void on(const EndKernel& event, callback_chainer& next, Thread& thread) {
    const bool measured =
        experimental::was_forwarded(event) || thread.tables.tree.current().slow_end;
    const Site& site = thread.tables.tree.current();
    launches_->end(event, next, thread);
    if (measured) reporter_->flush_if_due(thread);
    if (measured) timeline_->begin_gap(thread, site);
  }

  void on(const PushRegion& event, callback_chainer& next, Thread& thread) {
    regions_->fence_before(callback_of(event), next, thread);
    if (forwards_regions_ && try_push(event, thread))
      return regions_->push(event, next, thread, false);
    mpi_.scan_if_due(thread);
    const Site* site = push(event.name, thread);
    regions_->push(event, next, thread, site != nullptr && timeline_->is_long(*site));
    if (site != nullptr) timeline_->begin(thread);
  }

  void on(const PopRegion& event, callback_chainer& next, Thread& thread) {
    regions_->fence_before(callback_of(event), next, thread);
    const bool was_sent = ToolRegions::has_innermost(thread);
    if (forwards_regions_ && try_pop(thread)) return regions_->pop(next, thread, false);
    end_span(thread.tables.tree.pop(), thread);
    regions_->pop(next, thread, was_sent);
  }

  void on(const BeginFence& event, callback_chainer& next, Thread& thread) {
    next(event);
    const Site& site = enter(SpanTag::fence(event.device), event.name, thread);
    if (site.barrier != profile::Barrier::none) launches_->note_fence(thread, event.device);
    timeline_->begin(thread);
  }

  void on(const EndFence& event, callback_chainer& next, Thread& thread) {
    end_span(thread.tables.tree.find_open(SpanKind::fence), thread);
    next(event);
  }

  void on(const BeginDeepCopy& event, callback_chainer& next, Thread& thread) {
    regions_->fence_before(callback_of(event), next, thread);
    next.unfenced(event);
    SpanTree& tree = thread.tables.tree;
    const SpanTag tag = SpanTag::copy(tree.space_number(event.from_space, tables_.catalog),
                                      tree.space_number(event.to_space, tables_.catalog));
    SiteExtras& copy = tree.extras_of(enter(tag, event.to_label, thread));
    copy.bytes = copy.bytes + event.bytes;
    // Only the first call and the timed ones come here, and they stand for the rest.
    if (std::string_view(event.from_label) != "Scalar") copy.copies_view = true;
    timeline_->begin(thread);
  }

  void on(const EndDeepCopy& event, callback_chainer& next, Thread& thread) {
    regions_->fence_before(callback_of(event), next, thread);
    end_span(thread.tables.tree.find_open(SpanKind::copy), thread);
    next.unfenced(event);
  }

  void on(const Allocate& event, callback_chainer& next, Thread& thread) {
    const void* new_label = record(thread, [&] {
      return tables_.memory.allocate(event, thread.tables.tree.current().path, clock_);
    });
    if (new_label != nullptr) code_.note_call(new_label);
    next(event);
  }

  void on(const Deallocate& event, callback_chainer& next, Thread& thread) {
    record(thread, [&] { tables_.memory.deallocate(event); });
    next(event);
  }

  void on(const CreateSection& event, callback_chainer& next) {
    next(event);
    if (event.id != nullptr) *event.id = tables_.sections.create(event.name, *event.id);
  }

  /// An id that is not ours could be that of another section of the tool, so its event is dropped.
  void on(const StartSection& event, callback_chainer& next, Thread& thread) {
    const auto id = record(thread, [&] { return tables_.sections.start(event.id, clock_.now()); });
    if (id) next(StartSection{*id});
  }

  void on(const StopSection& event, callback_chainer& next, Thread& thread) {
    const auto id = record(thread, [&] { return tables_.sections.stop(event.id, clock_.now()); });
    if (id) next(StopSection{*id});
  }

  void on(const DestroySection& event, callback_chainer& next) {
    if (const auto id = tables_.sections.destroy(event.id, clock_.now())) next(DestroySection{*id});
  }

  void on(const Metadata& event, callback_chainer& next) {
    tables_.metadata.declare(event.key, event.value);
    next(event);
  }

  void on_thread_end(Thread& thread) { timeline_->end_thread(thread); }

  void on(const Finalize& event, callback_chainer& next, Thread& thread) {
    conclude(event, next, thread, std::nullopt);
  }

  void on(const Exit& event, callback_chainer& next, Thread& thread) {
    conclude(event, next, thread, event.status);
  }

 private:
  [[gnu::always_inline]] static bool poked(const Thread& thread) {
    return KOKKOS_OVERLAY_UNLIKELY(thread.tables.open.wants_event());
  }
  [[gnu::always_inline]] static bool try_push(const PushRegion& event, Thread& thread) {
    return !poked(thread) && thread.tables.tree.try_push(event.name);
  }
  [[gnu::always_inline]] static bool try_pop(Thread& thread) {
    return !poked(thread) && thread.tables.tree.try_pop();
  }

  Site& enter(SpanTag tag, const char* name, Thread& thread) {
    Site& site = *record(thread, [&] {
      timeline_->catch_up(thread);
      return &thread.tables.tree.enter(tag, name, tables_.catalog);
    });
    code_.note_if_first_call(site);
    return site;
  }

  Site* push(const char* name, Thread& thread) {
    Site* site = record(thread, [&]() -> Site* {
      timeline_->catch_up(thread);
      if (!mpi_.is_counted_as_call(name)) return thread.tables.tree.push(name, tables_.catalog);
      thread.tables.tree.push_uncounted(name);
      return nullptr;
    });
    if (site != nullptr) code_.note_if_first_call(*site);
    return site;
  }

  /// Changes a table, and counts the time as the sampler's cost.
  template <class Change>
  std::invoke_result_t<Change> record(Thread& thread, Change&& change) {
    const CostMeter::Piece piece(thread.cost, clock_);
    return change();
  }

  void end_span(Site* site, Thread& thread) {
    const bool measured = site != nullptr && site->slow_end;
    timeline_->end(thread, site);
    if (measured) reporter_->flush_if_due(thread);
    if (measured) timeline_->begin_gap(thread, *site);
  }

  std::optional<ToolShare> tool_share() const {
    if (!over_tool()) return std::nullopt;
    ToolShare share{0, (experimental::traits_behind() & Traits::filters) != 0,
                    support::lists_tool(experimental::branches_behind().front().entries,
                                        support::KnownTool::space_time_stack) &&
                        !tool_arguments_.has_any()};
    experimental::for_each_thread<Thread>([&](const Thread& thread) {
      share.launches += thread.forwarded_launches;
      share.region_seconds += thread.tool_region_cost.seconds();
    });
    return share;
  }

  /// The profile comes first, because a tool that aborts in its own finalize must not take it
  /// along.
  template <class Event>
  void conclude(const Event& event, callback_chainer& next, Thread& thread,
                std::optional<int> exit_status) {
    if (experimental::is_interrupted(next)) {
      reporter_->guard_exit(exit_status);
    } else if (!experimental::is_help_run()) {
      thread.tables.open.note_end(clock_.now());
      launches_->note_synchronization(thread);
      if (!exit_status) {
        launches_->end_tracing(next, thread);
        mpi_.scan(thread);
      }
      reporter_->conclude(exit_status, launches_->stalled());
    }
    next(event);
    reporter_->print_summary();
  }

  bool forwards_regions_ = false;
  bool forwards_fences_ = false;
  bool forwards_copies_ = false;
  Settings settings_;
  Plan plan_;
  /// It comes before the clock, so that its delay counts as start-up and not as host code.
  CodeRecorder code_{settings_.output.is_set() ? settings_.cpu_rate->value : 0};
  Clock clock_;
  Budget budget_{settings_.budget->value};
  SharedTables tables_{settings_.max_rows->value};
  DeviceTimers timers_{plan_, clock_};
  MpiCalls mpi_{clock_, tables_, code_};
  ToolArguments tool_arguments_;
  // These wait for Setup, which tells what follows in the list.
  std::optional<Reporter> reporter_;
  std::optional<HostTimeline> timeline_;
  std::optional<ToolRegions> regions_;
  std::optional<Launches> launches_;
};

}  // namespace
}  // namespace kokkos_overlays::sampler

KOKKOS_OVERLAY(kokkos_overlays::sampler::Sampler, "SAMPLER")
