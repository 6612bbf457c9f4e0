// The sampler: counts every launch, and fences, times and forwards the few that it picks.
#include <kokkos_overlays/overlay.hpp>

#include <algorithm>
#include <mutex>
#include <optional>

#include "kokkos_overlays/experimental/chain.hpp"
#include "kokkos_overlays/experimental/fences.hpp"
#include "kokkos_overlays/experimental/locks.hpp"
#include "kokkos_overlays/experimental/threads.hpp"
#include "sampler/coverage.hpp"
#include "sampler/output.hpp"
#include "sampler/picker.hpp"
#include "sampler/summary.hpp"
#include "sampler/tool_arguments.hpp"
#include "support/command_line.hpp"
#include "support/known_tools.hpp"
#include "support/rank.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::sampler {
namespace {

using experimental::Traits;

bool lists(const std::vector<std::string>& entries, support::KnownTool tool) {
  return std::any_of(entries.begin(), entries.end(), [&](const std::string& entry) {
    return support::recognize_tool(entry) == tool;
  });
}

class Sampler {
 public:
  using PerThread = Thread;
  static constexpr std::uint32_t link_traits = Traits::samples;

  void on(const Setup&, callback_chainer&) {
    plan_ = settings_.plan(
        over_tool(), lists(experimental::list_entries(), support::KnownTool::kokkos_tools_sampler));
    forwards_regions_ = plan_.regions != Regions::sampled &&
                        (experimental::exported_behind() & experimental::region_callbacks) != 0;
    output_.emplace(settings_);
    budget_.emplace(plan_.budget);
    picker_.emplace(plan_, clock_, *budget_);
    if (settings_.their_verbose->value > 0U) inform("sampler: " + plan_.describe());
  }

  void on(const Init& event, callback_chainer& next) {
    tool_arguments_.note_version(event.interface_version);
    next(event);
  }

  void on(const ParseArgs& event, callback_chainer& next) { next(tool_arguments_.complete(event)); }

  [[gnu::always_inline]] static const char* skip(const BeginKernel& event, Thread& thread) {
    if (KOKKOS_OVERLAY_UNLIKELY(thread.launches + 1 >= thread.due)) return nullptr;
    KernelSite* site = thread.sites.expected_kernel(event);
    if (KOKKOS_OVERLAY_UNLIKELY(site == nullptr || site->launches + 1 >= site->block.pick))
      return nullptr;
    thread.sites.count(*site);
    ++thread.launches;
    return site->name;
  }

  [[gnu::always_inline]] bool skip(const PushRegion& event, Thread& thread) const {
    return !forwards_regions_ && thread.sites.push_expected(event.name);
  }

  [[gnu::always_inline]] bool skip(const PopRegion&, Thread& thread) const {
    if (!forwards_regions_) thread.sites.pop();
    return !forwards_regions_;
  }

  void on(const BeginKernel& event, callback_chainer& next, Thread& thread) {
    KernelSite& site = thread.sites.count_kernel(event, catalog_);
    experimental::name_kernel(next, site.name);
    // A killed run must not leave an earlier run's profile to pass for its own.
    if (thread.launches == 0 && output_->claim_stale_file())
      flush(clock_.now(), Budget::Account::startup);
    if (++thread.launches < thread.due && site.launches < site.block.pick) return;
    if (const std::optional<double> now = picker_->begin(event, next, thread, site)) {
      flush_if_due(*now);
    }
  }

  void on(const EndKernel& event, callback_chainer& next, Thread& thread) {
    flush_if_due(picker_->end(event, next, thread));
  }

  void on(const PushRegion& event, callback_chainer& next, Thread& thread) {
    thread.sites.push(event.name, catalog_);
    if (forwards_regions_) forward_region(event, next, thread);
  }

  void on(const PopRegion& event, callback_chainer& next, Thread& thread) {
    thread.sites.pop();
    if (forwards_regions_) forward_region(event, next, thread);
  }

  void on(const BeginDeepCopy& event, callback_chainer& next) { forward_boundary(event, next); }
  void on(const EndDeepCopy& event, callback_chainer& next) { forward_boundary(event, next); }

  void on(const BeginFence& event, callback_chainer& next, Thread& thread) {
    picker_->note_fence(thread, event.device);
    next(event);
  }

  void on(const Finalize& event, callback_chainer& next, Thread& thread) {
    // The profile first: a tool that aborts in its own finalize must not take it along.
    const std::string summary = conclude(thread, true);
    next(event);
    if (!summary.empty()) inform(summary);
  }

  void on(const Exit& event, callback_chainer& next, Thread& thread) {
    const std::string summary =
        !experimental::is_interrupted(next) ? conclude(thread, event.status == 0) : "";
    next(event);
    if (!summary.empty()) inform(summary);
  }

 private:
  static bool over_tool() { return (experimental::traits_behind() & Traits::observes) != 0; }

  /// A region's or a deep copy's begin or end.
  template <class Event>
  void forward_boundary(const Event& event, callback_chainer& next) {
    const bool fenced = plan_.regions == Regions::fenced &&
                        (experimental::wanted_behind() &
                         experimental::set_of(experimental::callback_of(event))) != 0;
    if (fenced) next.fence();
    next.unfenced(event);
  }

  /// Times a few, to tell the user what the tool's regions cost.
  template <class Event>
  void forward_region(const Event& event, callback_chainer& next, Thread& thread) {
    constexpr std::uint32_t one_in = 251;  // A prime, which no loop is likely to fall in step with.
    if (++thread.region_events % one_in != 0) return forward_boundary(event, next);
    const double before = clock_.now();
    const double start = clock_.now();
    forward_boundary(event, next);
    const double seconds = clock_.now() - start - (start - before);
    region_nanoseconds_ += static_cast<std::int64_t>(seconds * one_in * 1e9);
  }

  profile::Profile header(bool complete) const {
    profile::Profile result;
    result.complete = complete;
    result.rank = support::own_rank().index;
    result.ranks = support::own_rank().count;
    result.fenced = plan_.fence && experimental::has_fence_action();
    result.filtered = (experimental::traits_in_front() & (Traits::filters | Traits::samples)) != 0;
    result.command = command_;
    result.host = support::host_name();
    result.mode = SettingSyntax<Mode>::show(plan_.mode);
    if (plan_.mode == Mode::budget) {
      result.budget = plan_.budget;
    } else {
      result.rate = plan_.rate;
    }
    if (plan_.mode == Mode::random) result.chance = 1 / plan_.period;
    result.wall_seconds = clock_.now();
    result.cost_seconds = picker_->cost();
    return result;
  }

  Snapshot take_snapshot(profile::Profile& header) const {
    Snapshot snapshot(catalog_, header.fenced);
    header.launches = snapshot.launches();
    header.samples = snapshot.samples();
    return snapshot;
  }

  void flush_if_due(double now) {
    if (output_->claim_flush(now)) flush(now, Budget::Account::steady);
  }

  void flush(double now, Budget::Account account) {
    const experimental::CriticalSection section;
    const std::unique_lock lock(output_mutex_, std::try_to_lock);
    if (!lock || concluded_) return;
    profile::Profile flushed = header(false);
    const Snapshot snapshot = take_snapshot(flushed);
    output_->write(flushed, snapshot);
    budget_->charge(clock_.now() - now, account);
  }

  std::optional<ToolShare> tool_share() const {
    if (!over_tool()) return std::nullopt;
    return ToolShare{Picker::picks(), (experimental::traits_behind() & Traits::filters) != 0,
                     lists(experimental::branches_behind().front().entries,
                           support::KnownTool::space_time_stack),
                     static_cast<double>(region_nanoseconds_.load()) * 1e-9};
  }

  /// Writes the profile, checks the coverage, and returns the summary. A program that finalizes in
  /// a static destructor comes here twice, and the second time only the profile is renewed.
  std::string conclude(Thread& thread, bool complete) {
    if (experimental::is_help_run()) return {};
    picker_->settle(thread);
    const experimental::Lock lock(output_mutex_);
    profile::Profile last = header(complete);
    const Snapshot snapshot = take_snapshot(last);
    const bool written = output_->write(last, snapshot);
    if (std::exchange(concluded_, true)) return {};
    check_coverage(snapshot, plan_, picker_->stalled(), *settings_.coverage);
    if (!*settings_.summary || !is_root_rank()) return {};
    return summarize(last, snapshot, plan_, tool_share(), written ? output_->path() : "");
  }

  bool forwards_regions_ = false;
  Settings settings_;
  Plan plan_;
  Clock clock_;
  Catalog catalog_{settings_.max_rows->value};
  std::vector<std::string> command_ = support::command_line();
  ToolArguments tool_arguments_;
  // These wait for Setup, which tells whether a tool follows.
  std::optional<Output> output_;
  std::optional<Budget> budget_;
  std::optional<Picker> picker_;

  std::atomic<std::int64_t> region_nanoseconds_{0};
  std::mutex output_mutex_;
  bool concluded_ = false;
};

}  // namespace

}  // namespace kokkos_overlays::sampler

KOKKOS_OVERLAY(kokkos_overlays::sampler::Sampler, "SAMPLER")
