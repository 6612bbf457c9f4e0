// Makes the header and the rows of a profile from the sampler's state at one moment.
#pragma once

#include <atomic>
#include <cstdint>

#include "kokkos_overlays/experimental/relaxed.hpp"
#include "sampler/code_source.hpp"
#include "sampler/device_timers.hpp"
#include "sampler/mpi_calls.hpp"
#include "sampler/output/profile_file.hpp"
#include "sampler/process_source.hpp"
#include "sampler/settings.hpp"

namespace kokkos_overlays::sampler {

class ProfileSource {
 public:
  /// If no profile is written, there is no history either.
  ProfileSource(const Settings& settings, const Plan& plan, const Clock& clock,
                const SharedTables& tables, const DeviceTimers& timers, const MpiCalls& mpi,
                CodeRecorder& code, const ProfileFile& file);

  void note_launch(std::uint32_t device) { process_.note_launch(device); }

  /// The watch thread calls it at each look.
  void look();

  /// The keys that are known at start-up.
  const profile::Header& first_header() const { return header_; }
  /// Completes `header`, which began as a copy of the first, and adds to its cost.
  Snapshot take(profile::Header& header, double now, Moment moment);

  /// The number of sites, with which the time of a profile or a window grows.
  std::uint64_t sites() const { return tables_.catalog.sites(); }
  bool is_window_due(double now) const { return history_.is_due(now); }
  void end_window(double now);

  /// Adds time that went into a flush, a window or the watch thread.
  void add_cost(double seconds) { cost_nanoseconds_ += static_cast<std::int64_t>(seconds * 1e9); }

  experimental::Relaxed<bool> watched;  ///< The watch thread has been started.

 private:
  ProcessSource::Reading read_process() const;

  const Clock& clock_;
  const SharedTables& tables_;
  const DeviceTimers& timers_;
  const MpiCalls& mpi_;
  CodeRecorder& recorder_;
  CodeSource code_;
  const ProfileFile& file_;
  ProcessSource process_;
  profile::Header header_;
  History history_;
  std::uint64_t launch_activity_ = 0;
  experimental::Relaxed<double> last_launch_;  ///< It came no later than this.
  std::atomic<std::int64_t> cost_nanoseconds_{0};
};

}  // namespace kokkos_overlays::sampler
