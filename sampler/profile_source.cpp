#include "sampler/profile_source.hpp"

#include <unistd.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "kokkos_overlays/experimental/chain.hpp"
#include "kokkos_overlays/experimental/threads.hpp"
#include "kokkos_overlays/setting.hpp"
#include "profile/identity.hpp"
#include "profile/timelines.hpp"
#include "sampler/thread.hpp"
#include "support/command_line.hpp"
#include "support/job.hpp"
#include "support/rank.hpp"

namespace kokkos_overlays::sampler {
namespace {

profile::Header header_at_start(const Plan& plan, const std::string& run_id) {
  using experimental::Traits;
  profile::Header header;
  header.rank = support::own_rank().index;
  header.ranks = support::own_rank().count;
  header.run_id = run_id;
  if (std::string id = support::variable(profile::record_id_variable); !id.empty())
    header.record_id = std::move(id);
  if (!support::job_id().empty()) header.job_id = support::job_id();
  header.started = profile::utc_text(profile::unix_time());
  header.pid = getpid();
  header.filtered = (experimental::traits_in_front() & (Traits::filters | Traits::samples)) != 0;
  header.command = support::command_line();
  header.host = support::host_name();
  header.mode = SettingSyntax<Mode>::show(plan.mode);
  if (plan.mode == Mode::budget) {
    header.budget = plan.budget;
  } else {
    header.rate = plan.rate;
  }
  if (plan.mode == Mode::random) header.chance = 1 / plan.period;
  return header;
}

/// The first is the thread that initialized Kokkos.
std::vector<const ThreadTables*> tables_of_threads() {
  std::vector<const ThreadTables*> threads;
  experimental::for_each_thread<Thread>(
      [&](const Thread& thread) { threads.push_back(&thread.tables); });
  // The list has the newest thread first.
  std::reverse(threads.begin(), threads.end());
  return threads;
}

/// What the fast path takes for one call on this machine. It is too brief to time where it runs.
double time_counting(const Clock& clock) {
  constexpr int calls = 200;
  // In a program a call also passes through the SDK, and finds its branches less well predicted.
  // perf shows about this factor between the sampler's time there and this loop's.
  constexpr double in_program = 2.5;
  constexpr SpanTag tag = SpanTag::kernel(KernelKind::parallel_for, 0);
  const char* volatile name = "A kernel's name of the usual length";
  Catalog catalog(1);
  const auto tree = std::make_unique<SpanTree>();
  double least = 1;
  for (int round = 0; round < 4; ++round) {
    const double start = clock.now();
    for (int i = 0; i < calls; ++i) {
      Site* site = tree->try_enter(tag, name);
      if (site == nullptr) site = &tree->enter(tag, name, catalog);
      site->next_stop = never;
      tree->try_leave_kernel(site->open_id);
    }
    least = std::min(least, clock.now() - start - clock.reading_cost());
  }
  return in_program * std::max(0.0, least) / calls;
}

}  // namespace

ProfileSource::ProfileSource(const Settings& settings, const Plan& plan, const Clock& clock,
                             const SharedTables& tables, const DeviceTimers& timers,
                             const MpiCalls& mpi, CodeRecorder& code, const ProfileFile& file)
    : clock_(clock),
      tables_(tables),
      timers_(timers),
      mpi_(mpi),
      recorder_(code),
      code_(code),
      file_(file),
      process_(clock),
      header_(header_at_start(plan, file.run_id())) {
  header_.start_ticks = process_.start_ticks();
  if (!settings.tags->values.empty()) header_.tags = settings.tags->values;
}

ProcessSource::Reading ProfileSource::read_process() const {
  ProcessSource::Reading reading = process_.read(code_.bytes_read(), file_.bytes_written());
  reading.usage.live_bytes = tables_.memory.live_bytes();
  return reading;
}

void ProfileSource::look() {
  recorder_.collect();
  const std::uint64_t activity = experimental::launch_activity();
  if (std::exchange(launch_activity_, activity) != activity) last_launch_ = clock_.now();
}

Snapshot ProfileSource::take(profile::Header& header, double now, Moment moment) {
  timers_.describe(header);
  header.watched = watched;
  if (watched && moment == Moment::flush)
    header.kernel_idle_seconds = std::max(0.0, now - last_launch_);
  const bool may_hang = header.kernel_idle_seconds >= profile::brief_pause;
  if (may_hang) header.system_call = process_.blocking_call();
  CodeRows code = code_.take(header, moment == Moment::run_end, may_hang && !header.system_call);
  const probes::mpi::Coverage mpi = mpi_.coverage();
  header.mpi_library = mpi.library;
  header.mpi_missed = mpi.missed;
  ProcessSource::Reading reading = read_process();
  Snapshot snapshot(tables_, tables_of_threads(),
                    {now, moment, profile::has_fence_latency(header),
                     file_.run_id().empty() ? nullptr : &history_, reading.usage, mpi.intercepts,
                     std::move(code)});
  snapshot.complete(header);
  header.process = std::move(reading.process);
  process_.describe_gpus(header);
  auto counted = static_cast<double>(snapshot.calls());
  header.cost_seconds += static_cast<double>(cost_nanoseconds_.load()) * 1e-9;
  experimental::for_each_thread<Thread>([&](const Thread& thread) {
    header.cost_seconds += thread.picks.cost + thread.cost.seconds();
    // The meter misses the way through the SDK, which takes about as long as counting half a call.
    counted += static_cast<double>(thread.cost.pieces()) / 2;
  });
  static const double counting_seconds = time_counting(clock_);
  header.cost_seconds += counted * counting_seconds;
  timers_.describe_device(snapshot, header);
  return snapshot;
}

void ProfileSource::end_window(double now) {
  history_.end_window(tables_of_threads(), now, read_process().usage);
}

}  // namespace kokkos_overlays::sampler
