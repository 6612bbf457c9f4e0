// Starts the output of a run, and ends it with the last profile, the coverage check and the
// summary.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <string>

#include "sampler/flusher.hpp"
#include "sampler/output/daemon_check.hpp"
#include "sampler/output/exit_guard.hpp"
#include "sampler/output/summary.hpp"
#include "sampler/settings.hpp"
#include "sampler/thread.hpp"

namespace kokkos_overlays::sampler {

class Reporter {
 public:
  using ToolShareSource = std::function<std::optional<ToolShare>()>;

  /// Construct it during Setup. It refuses an output that cannot be written.
  Reporter(const Settings& settings, const Plan& plan, const Clock& clock, Budget& budget,
           const SharedTables& tables, const DeviceTimers& timers, const MpiCalls& mpi,
           CodeRecorder& code, ToolShareSource tool_share);

  /// Starts the watch thread, if a profile is written and WATCH allows it. Call it again if the run
  /// goes on after `conclude`.
  void start();
  /// The run will write nothing.
  void cancel();

  void note_launch(std::uint32_t device) { source_.note_launch(device); }
  /// A killed run must not leave an earlier run's profile to pass for its own.
  void replace_stale_file() {
    if (file_.claim_stale_file()) flusher_.flush_at_start();
  }
  /// Without the watch thread, the program's threads flush and end the history's windows.
  void flush_if_due(const Thread& thread) {
    flusher_.work_if_due(thread.tables.open.last_reading());
  }

  /// Writes the profile, checks the coverage and makes the summary. `exit_status` is empty at
  /// Finalize. A program that finalizes in a static destructor comes here twice, and the second
  /// time only the profile is renewed.
  void conclude(std::optional<int> exit_status, bool stalled);
  void print_summary();
  /// It stands in for `conclude` on a thread that may hold a lock of the tables.
  void guard_exit(std::optional<int> exit_status);

 private:
  /// What the last profile needs from the thread that ends the run.
  struct Ending {
    std::optional<int> exit_status;
    bool stalled = false;
    bool can_allocate = true;
    double now = 0;
    double unix_time = 0;
  };

  void tick();
  void stop_threads();
  void write_last_profile();
  void conclude_for_blocked_exit(int exit_status);
  void notice_child();

  const Settings& settings_;
  const Plan& plan_;
  const Clock& clock_;
  ToolShareSource tool_share_;
  ProfileFile file_;
  ProfileSource source_;
  Flusher flusher_;
  DaemonCheck daemon_check_;
  Task last_profile_{[this] { write_last_profile(); }};
  ExitGuard exit_guard_{flusher_.watch(),
                        [this](int status) { conclude_for_blocked_exit(status); }};

  std::mutex conclusion_;  ///< One thread may finalize while another exits.
  /// The last profile took too long. Its task may still be running, and owns the members below.
  std::atomic<bool> gave_up_{false};
  Ending ending_;
  // These two outlast a second ending.
  std::optional<std::uint64_t> exit_status_;
  std::optional<bool> daemonized_;
  bool summarized_ = false;
  std::string summary_;
};

}  // namespace kokkos_overlays::sampler
