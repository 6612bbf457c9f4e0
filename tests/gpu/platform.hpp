// Where the GPU tests' programs run: on a CUDA device, or on the simulated one. Each run is a
// process of its own, so the tests themselves never load CUDA.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "profile/profile.hpp"
#include "tests/support/process.hpp"

namespace ko_test::gpu {

/// The arguments of gpu_workload. The pattern `cg` on a CUDA device is examples/cg itself.
struct Job {
  std::string pattern;
  std::uint64_t size;    ///< Streams, or cg's unknowns.
  std::uint64_t rounds;  ///< Or cg's iterations.

  bool is_example() const { return pattern == "cg"; }
  std::string describe() const;
};

/// A list of libraries and their settings, both by their short names.
struct Tools {
  std::string list;
  Environment short_settings = {};
};

inline const Tools no_tool{""};
inline const Tools fully_fenced{"empty_fenced"};
inline const Tools at_rate_101{"sampler;empty_fenced", {{"SAMPLER_RATE", "101"}}};
inline const Tools at_budget{"sampler;empty_fenced", {{"SAMPLER_BUDGET", "1%"}}};

inline const Tools cupti_always{"sampler", {{"SAMPLER_TIMER", "cupti"}, {"SAMPLER_RATE", "1"}}};
inline const Tools cupti_at_budget{"sampler", {{"SAMPLER_TIMER", "cupti"}}};

/// The seconds of each launch, by its kernel's name.
using LaunchTimes = std::map<std::string, std::vector<double>>;

struct Run {
  double seconds = 0;  ///< What the program says that its launches took.
  std::string err;
  LaunchTimes witnessed;                   ///< With the witness in the list.
  kokkos_overlays::profile::Profile seen;  ///< From `profiled`.
};

class Platform {
 public:
  /// Looks for the device.
  explicit Platform(bool simulated);

  bool simulated() const { return simulated_; }
  const std::string& device() const { return device_; }
  /// Why the job cannot run here; empty if it can.
  std::string obstacle(const Job& job) const;
  /// Why CUPTI cannot be tested here; empty if it can.
  const std::string& without_cupti() const;
  /// The output of `gpu_workload idle` and `costs`.
  std::string costs() const;
  std::vector<std::string> command(const Job& job) const;
  /// The short name of the witness tool for this device.
  std::string witness() const { return simulated_ ? "simulated_witness" : "cuda_witness"; }

  /// Throws if the program fails.
  Run run(const Job& job, const Tools& tools) const;
  /// The same, and reads the sampler's profile.
  Run profiled(const Job& job, Tools tools) const;

 private:
  std::string workload() const;

  bool simulated_;
  std::string device_;
  std::string no_device_;
  mutable std::optional<std::string> without_cupti_;
};

}  // namespace ko_test::gpu
