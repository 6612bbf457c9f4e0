// What the rules share: the run, what its launches and fences cost, and the host code that is not
// yet explained.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "analysis/processes.hpp"
#include "analysis/run.hpp"

namespace kokkos_overlays::analysis::advice {

using profile::Path;

class Context {
 public:
  explicit Context(const Run& of);

  const Run& run;
  const profile::Profile& tables;
  const std::vector<Host> hosts = hosts_of(tables);

  /// Whether `hosts` has every rank of the run. Only then is it known what no rank uses.
  bool has_all_processes() const;
  /// Whether a saving, summed over the ranks, is large enough to be listed.
  bool is_worthwhile(double seconds) const;
  /// Whether a count, summed over the ranks, is that of a loop and not of start-up code.
  bool is_repeated(std::uint64_t count) const { return count / run.ranks >= 10; }

  /// The rows of a pair's kernels. Each is null in a profile that lacks the row.
  const profile::Row* first_of(const profile::Successor& pair) const;
  const profile::Row* next_of(const profile::Successor& pair) const;
  /// The pairs between which this fence or copy stood.
  const std::vector<const profile::Successor*>& pairs_around(const profile::Fence& fence) const;
  const std::vector<const profile::Successor*>& pairs_around(const profile::Copy& copy) const;

  struct LaunchCost {
    double seconds = 0;
    bool measured = false;  ///< It is false if no launch was quick enough to show the cost.
  };
  /// What the host spends on a launch on this back end, apart from the kernel's work.
  LaunchCost launch_cost(const std::string& backend) const;
  /// What it takes to launch an empty kernel on the device and to wait for it.
  double round_trip() const { return round_trip_; }
  /// The time of one launch, without the latency that a fence adds to it. It is 0 if unknown.
  double work_per_launch(const profile::Row& kernel) const;
  /// The wall time in which no kernel ran on the device, summed over the ranks.
  double device_idle_seconds() const { return device_idle_; }
  /// The host's wait for the first kernel of a pair, over all of its count. The sampler's own fence
  /// has it where the launch was picked, and otherwise the fence or copy that follows.
  struct Wait {
    double in_sampler = 0;
    double in_program = 0;
  };
  Wait wait_for_first(const profile::Successor& pair) const;

  /// The host code directly within `path` that no rule has claimed, summed over the ranks. It
  /// leaves out MPI calls that were measured.
  double host_code(const Path& path) const;
  /// Claims up to `seconds` of it, so that no later rule counts them. Returns what it got.
  double claim_host_code(const Path& path, double seconds);
  /// The time in MPI that an imbalance explains.
  double claimed_mpi = 0;

 private:
  using Pairs = std::vector<const profile::Successor*>;
  const Pairs& pairs_around(SpanKind kind, const std::string& name, const Path& path) const;
  void measure_launches();
  void measure_round_trip();
  void measure_device_idle();

  using KernelKey =
      std::tuple<const std::string&, const std::string&, const std::string&, const Path&>;
  const profile::Row* find(const KernelKey& key) const;

  std::map<KernelKey, const profile::Row*> kernels_;
  std::map<std::tuple<std::string, std::string, Path>, Pairs> pairs_;
  std::map<std::string, LaunchCost> launch_costs_;
  double round_trip_ = 0;
  double device_idle_ = 0;
  std::map<Path, double> host_code_;
};

/// Whether Kokkos launched the kernel by itself, to fill, copy or destroy a View.
bool is_internal(const std::string& kernel);
/// Whether the kernel or region belongs to a well-known library, which the user will not edit.
bool is_from_library(const std::string& name);

/// A computed number of bytes, which may not fit into 64 bits.
std::string size_text(double bytes);

/// The regions that enclose both.
Path common_regions(const Path& a, const Path& b);
bool is_within(const Path& inner, const Path& outer);

}  // namespace kokkos_overlays::analysis::advice
