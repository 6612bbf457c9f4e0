// Makes each intercepted MPI call a span of its thread's tree.
#pragma once

#include <mutex>
#include <optional>

#include "probes/mpi/interceptor.hpp"
#include "sampler/host_timeline.hpp"

namespace kokkos_overlays::sampler {

class Reporter;

class MpiCalls {
 public:
  MpiCalls(const Clock& clock, SharedTables& tables, CodeRecorder& code)
      : clock_(clock), tables_(tables), code_(code) {}

  /// Begins to intercept. The thread that initialized Kokkos calls it, on one object of the
  /// process.
  void start(const HostTimeline& timeline, Reporter& reporter);
  /// It stands in for `start` where the user has turned the measurement off.
  void stay_off();

  /// Call it for an event that has left the fast path. Now and then it looks for new libraries.
  void scan_if_due(const Thread& thread) {
    const OpenSpans& open = thread.tables.open;
    if (thread.picks.number == 0 && (open.last_reading() >= next_scan_ || open.poked()))
      scan(thread);
  }
  void scan(const Thread& thread);

  /// Whether this is the region that the MPI overlay in front of the sampler makes of a call.
  bool is_counted_as_call(const char* region) const {
    return follows_mpi_overlay_ && probes::mpi::function_named(region) != nullptr;
  }

  /// Any thread may call it.
  probes::mpi::Coverage coverage() const;

 private:
  [[gnu::flatten]] static int intercept(const probes::mpi::Call& call);
  [[gnu::noinline]] Site& enter(const probes::mpi::Call& call, Thread& thread) const;
  /// Returns null for a call within another, which a binding or the library itself makes.
  Site* begin(const probes::mpi::Call& call, Thread& thread) const;
  void end(const probes::mpi::Call& call, int result, Site& site, Thread& thread) const;
  void add_to_place(Site& site, double seconds, SpanTree& tree) const;

  const Clock& clock_;
  SharedTables& tables_;
  CodeRecorder& code_;
  const HostTimeline* timeline_ = nullptr;
  Reporter* reporter_ = nullptr;
  std::optional<probes::mpi::Interceptor> interceptor_;
  bool follows_mpi_overlay_ = false;
  double next_scan_ = 0;
  mutable std::mutex mutex_;  ///< It guards `coverage_`.
  probes::mpi::Coverage coverage_;
};

}  // namespace kokkos_overlays::sampler
