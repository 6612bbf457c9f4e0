// The part of the schema that describes the process, and what the summary and the reports derive
// from it alike.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "profile/columns.hpp"
#include "support/cpu_set.hpp"

namespace kokkos_overlays::profile {

/// Times and counts cover the same stretch as `wall_seconds`. What could not be read is empty.
struct Process {
  std::optional<std::string> user;
  std::optional<std::string> directory;
  std::optional<std::string> launcher;    ///< A name from support/launchers.hpp.
  std::optional<double> startup_seconds;  ///< Before the sampler started.
  std::optional<double> cpu_seconds;      ///< Of all threads, with `system_seconds`.
  std::optional<double> system_seconds;
  std::optional<double> run_queue_seconds;       ///< The first thread was ready but had no core.
  std::optional<double> most_run_queue_seconds;  ///< The most of any host thread.
  std::optional<double> cpu_limit;               ///< The control group's, in cores.
  std::optional<double> throttled_seconds;       ///< The group was stopped, summed over its cores.
  std::optional<std::uint64_t> page_faults;
  std::optional<std::uint64_t> peak_resident_bytes;
  std::optional<std::uint64_t> read_bytes;
  std::optional<std::uint64_t> written_bytes;
  std::optional<std::uint64_t> host_threads;
  std::optional<std::string> cpus;                  ///< Where those threads may run, as `0-3,8`.
  std::optional<std::uint64_t> threads_per_core;    ///< The hardware's.
  std::optional<std::vector<std::string>> devices;  ///< The GPUs that kernels ran on.
  std::optional<std::vector<std::string>> visible_devices;  ///< Only if all ranks name them alike.

  template <class Visit>
  static void columns(Visit&& visit) {
    visit("user", &Process::user, Need::if_set, merge::same);
    visit("directory", &Process::directory, Need::if_set, merge::same);
    visit("launcher", &Process::launcher, Need::if_set, merge::same);
    visit("startup_seconds", &Process::startup_seconds, Need::if_set, merge::max);
    visit("cpu_seconds", &Process::cpu_seconds, Need::if_set, merge::sum_of_all);
    visit("system_seconds", &Process::system_seconds, Need::if_set, merge::sum_of_all);
    visit("run_queue_seconds", &Process::run_queue_seconds, Need::if_set, merge::sum_of_all);
    visit("most_run_queue_seconds", &Process::most_run_queue_seconds, Need::if_set,
          merge::sum_of_all);
    visit("cpu_limit", &Process::cpu_limit, Need::if_set, merge::same);
    visit("throttled_seconds", &Process::throttled_seconds, Need::if_set, merge::max);
    visit("page_faults", &Process::page_faults, Need::if_set, merge::sum_of_all);
    visit("peak_resident_bytes", &Process::peak_resident_bytes, Need::if_set, merge::max);
    visit("read_bytes", &Process::read_bytes, Need::if_set, merge::sum_of_all);
    visit("written_bytes", &Process::written_bytes, Need::if_set, merge::sum_of_all);
    visit("host_threads", &Process::host_threads, Need::if_set, merge::max);
    visit("cpus", &Process::cpus, Need::if_set, merge::same);
    visit("threads_per_core", &Process::threads_per_core, Need::if_set, merge::same);
    visit("devices", &Process::devices, Need::if_set, merge::same);
    visit("visible_devices", &Process::visible_devices, Need::if_set, merge::same);
  }
};

struct RankProcess : Process {
  std::uint64_t rank = 0;
  std::string host;
  double wall_seconds = 0;
  std::optional<double> mpi_seconds = {};

  template <class Visit>
  static void columns(Visit&& visit) {
    visit("rank", &RankProcess::rank, Need::required, merge::key);
    visit("host", &RankProcess::host, Need::optional, merge::same);
    visit("wall_seconds", &RankProcess::wall_seconds, Need::required, merge::max);
    Process::columns(visit);
    visit("mpi_seconds", &RankProcess::mpi_seconds, Need::if_set, merge::sum_of_all);
  }
};

/// A process that does not say has one thread.
std::uint64_t threads_of(const Process& process);
/// It is empty if it is unknown.
support::CpuSet cpus_of(const Process& process);

/// For how long the control group's limit stopped a host thread. At least `threads` share it.
double throttled_loss(const Process& process, double wall_seconds, double threads);
/// For how long a host thread could not run for any reason. It is 0 if that is little.
double serious_loss(const Process& process, double wall_seconds, double threads);

/// Whether the time before the sampler started is long beside the run.
bool has_slow_start(const Process& process, double wall_seconds);

/// `core 3`, `cores 0-3,8`.
std::string describe_cpus(const std::string& cpus);

/// Bytes at some moment.
struct Level {
  double seconds;
  double bytes;
};
/// The bytes a second by which the levels rise, if they do so through most of the run and until
/// its end. Single steps, such as those of a set-up, do not count.
std::optional<double> steady_growth(const std::vector<Level>& levels);

}  // namespace kokkos_overlays::profile
