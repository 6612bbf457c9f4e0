// The threads of the host back end: where they may run, and how long they waited for a core.
//
// Nothing says which threads of a process belong to a back end. They are taken to be the one that
// initialized Kokkos, and the busiest of the others.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <map>
#include <optional>

#include "probes/process/system_files.hpp"
#include "support/cpu_set.hpp"

namespace kokkos_overlays::probes {

class HostThreads {
 public:
  /// Construct it on the thread that initialized Kokkos. Times count from then.
  explicit HostThreads(const SystemFiles& files);

  /// OpenMP's number of threads. Ask on a thread that has used OpenMP, since the question would
  /// otherwise start the runtime.
  std::optional<std::uint64_t> ask_openmp() const;

  pid_t first() const { return first_; }

  struct Reading {
    std::optional<std::uint64_t> count;
    support::CpuSet cpus;  ///< The union of their affinities. It is empty if it is unknown.
    /// The time for which the first thread was ready but had no core, and the most of any.
    std::optional<double> first_queued;
    std::optional<double> most_queued;
  };
  /// Without `count`, a thread is one of them if it wanted a core for a tenth as long as the first.
  Reading read(std::optional<std::uint64_t> count) const;

 private:
  struct Times {
    double running = 0;
    double queued = 0;
  };
  std::optional<Times> times_of(pid_t thread) const;
  std::map<pid_t, Times> times_of_all() const;

  const SystemFiles& files_;
  pid_t first_;
  std::map<pid_t, Times> at_start_;
  int (*openmp_threads_)() = nullptr;
};

/// How many of Linux's processors share the core of the first of `cpus`.
std::optional<std::uint64_t> threads_per_core(const support::CpuSet& cpus,
                                              const SystemFiles& files);

}  // namespace kokkos_overlays::probes
