#include "sampler/reporter.hpp"

#include <system_error>
#include <utility>

#include "kokkos_overlays/experimental/chain.hpp"
#include "kokkos_overlays/experimental/locks.hpp"
#include "profile/identity.hpp"
#include "sampler/output/coverage.hpp"
#include "support/known_tools.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::sampler {
namespace {

constexpr const char* daemon_warning =
    "warning: the program has daemonized: its first process has ended, and a forked one goes on "
    "using Kokkos. A forked process is not recorded, so the profile is incomplete. To record all "
    "of it, keep the program in the foreground, or initialize Kokkos after the fork.";

constexpr const char* child_warning =
    "a forked process is using Kokkos. Only the process that initialized Kokkos is recorded, so "
    "the kernels of its children are missing. To record them, initialize Kokkos after the fork.";

bool wants_threads(const Settings& settings) {
  return *settings.watch && (settings.watch.is_set() || BackgroundThread::has_room());
}

Placement place(const Settings& settings) {
  // TAU would give each thread a profile of its own, and lower all its means.
  if (support::lists_tool(experimental::list_entries(), support::KnownTool::tau))
    BackgroundThread::bypass_wrappers();
  const bool must_run = experimental::errors_only_warn() && wants_threads(settings);
  try {
    return place_profile(settings.output->text, must_run ? settings.write_timeout->value : 0);
  } catch (const std::exception& error) {
    settings.output.refuse(error.what());
  }
}

}  // namespace

Reporter::Reporter(const Settings& settings, const Plan& plan, const Clock& clock, Budget& budget,
                   const SharedTables& tables, const DeviceTimers& timers, const MpiCalls& mpi,
                   CodeRecorder& code, ToolShareSource tool_share)
    : settings_(settings),
      plan_(plan),
      clock_(clock),
      tool_share_(std::move(tool_share)),
      file_(place(settings)),
      source_(settings, plan, clock, tables, timers, mpi, code, file_),
      flusher_(settings, clock, budget, source_, file_) {
  experimental::notice_active_child([this] { notice_child(); });
}

void Reporter::start() {
  if (gave_up_) return;
  const bool resumes = flusher_.set_ended(false);
  summarized_ = false;
  daemon_check_.parent_resumes();
  if (file_.path().empty()) return;
  try {
    if (wants_threads(settings_) && !flusher_.watch().running()) {
      exit_guard_.prepare();
      flusher_.watch().start(poke_period, [this] { tick(); });
      source_.watched = true;
    }
  } catch (const std::system_error& error) {
    complain("warning: the watch thread could not be started: " + error.code().message() +
             ". The run goes on as with KOKKOS_TOOLS_SAMPLER_WATCH=off.");
  }
  // The file says that the run is complete.
  if (resumes) flusher_.flush_at_start();
}

void Reporter::tick() {
  exit_guard_.serve();
  flusher_.worker().serve(last_profile_);
  flusher_.tick();
}

void Reporter::stop_threads() {
  flusher_.watch().stop();
  flusher_.worker().stop();
  exit_guard_.stop();
}

void Reporter::cancel() {
  stop_threads();
  file_.release();
}

void Reporter::write_last_profile() {
  const std::lock_guard lock(flusher_.mutex());
  if (ending_.exit_status) exit_status_ = *ending_.exit_status & 0xff;
  if (daemon_check_.parent_ends(!ending_.exit_status)) {
    daemonized_ = true;
    complain(daemon_warning);
  }
  profile::Header header = source_.first_header();
  header.exit_status = exit_status_;
  header.daemonized = daemonized_;
  header.complete = ending_.exit_status.value_or(0) == 0 && !daemonized_;
  header.written_at = ending_.unix_time;
  // The last profile cannot time itself, so its cost is predicted.
  if (!file_.path().empty()) header.cost_seconds = flusher_.flush_seconds();
  const Snapshot snapshot = source_.take(header, ending_.now, Moment::run_end);
  const bool written = file_.write(header, snapshot, true);
  file_.release();
  if (std::exchange(summarized_, true)) return;
  check_coverage(snapshot, plan_.mode, ending_.stalled, *settings_.coverage);
  if (!*settings_.summary || !is_root_rank()) return;
  std::string summary =
      summarize(header, snapshot, plan_, tool_share_(), written ? file_.path() : "");
  if (!ending_.can_allocate) return inform(summary);
  summary_ = std::move(summary);
}

void Reporter::conclude(std::optional<int> exit_status, bool stalled) {
  const experimental::Lock lock(conclusion_);
  if (gave_up_) return;
  flusher_.set_ended(true);
  ending_ = {exit_status, stalled, true, clock_.now(), profile::unix_time()};
  if (!flusher_.watch().running()) return write_last_profile();

  const bool must_guard = exit_status && exit_guard_.finds_lock_held();
  ending_.can_allocate = !must_guard;
  const double most_seconds = settings_.write_timeout->value;
  gave_up_ = !last_profile_.run(flusher_.watch(), most_seconds);
  if (must_guard) exit_guard_.arm(*exit_status);
  if (gave_up_) {
    complain("warning: the profile '" + support::shorten(file_.path(), 300) +
             "' has not been written in " + support::format_duration(most_seconds) +
             ", and the program goes on without it. KOKKOS_TOOLS_SAMPLER_WRITE_TIMEOUT sets that "
             "limit.");
  } else if (!exit_guard_.armed()) {
    stop_threads();
  }
}

void Reporter::conclude_for_blocked_exit(int exit_status) {
  if (flusher_.set_ended(true)) return;
  ending_ = {exit_status, false, false, clock_.now(), profile::unix_time()};
  write_last_profile();
}

void Reporter::print_summary() {
  if (!gave_up_ && !summary_.empty()) inform(std::exchange(summary_, {}));
}

void Reporter::guard_exit(std::optional<int> exit_status) {
  flusher_.set_ended(true);  // A flush would wait for the tables.
  if (exit_status && exit_guard_.finds_lock_held()) exit_guard_.arm(*exit_status);
}

void Reporter::notice_child() {
  if (!daemon_check_.child_is_active()) {
    if (daemon_check_.is_first_child_beside_parent()) warn(child_warning);
    return;
  }
  file_.mark_daemonized(source_.first_header());
  complain(daemon_warning);
}

}  // namespace kokkos_overlays::sampler
