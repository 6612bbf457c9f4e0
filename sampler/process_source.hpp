// Makes a profile's `process` from the probes and from the ids of the kernels.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kokkos_overlays/experimental/device.hpp"
#include "probes/process/cpu_limit.hpp"
#include "probes/process/host_threads.hpp"
#include "probes/process/system_call.hpp"
#include "probes/process/usage.hpp"
#include "profile/profile.hpp"
#include "sampler/timers/clock.hpp"

namespace kokkos_overlays::sampler {

class ProcessSource {
 public:
  /// Construct it during Setup.
  explicit ProcessSource(const Clock& clock);

  /// Call it for each launch that leaves the fast path, as a kernel's first does. It reads no file.
  void note_launch(std::uint32_t device) {
    device -= experimental::instance_of(device);
    if (device != last_device_.load(std::memory_order_relaxed)) note_device(device);
  }

  std::optional<std::uint64_t> start_ticks() const { return probes::start_ticks(files_); }

  struct Reading {
    profile::Process process;  ///< It lacks the GPUs.
    profile::WindowUsage usage;
  };
  /// The arguments are the bytes that the sampler itself has read and written.
  Reading read(std::uint64_t own_read, std::uint64_t own_written) const;
  /// The system call in which the thread that initialized Kokkos is blocked.
  std::optional<std::string> blocking_call() const {
    return probes::blocking_call(threads_.first(), files_);
  }
  /// Adds the GPUs to the header's process. It needs the metadata.
  void describe_gpus(profile::Header& header) const;

 private:
  void note_device(std::uint32_t device);

  probes::SystemFiles files_;
  probes::HostThreads threads_{files_};
  std::optional<probes::CpuLimit> limit_ = probes::find_cpu_limit(files_);
  double throttled_at_start_ = limit_ ? limit_->throttled_seconds(files_).value_or(0) : 0;
  probes::Usage at_start_ = probes::read_usage(files_);
  profile::Process constant_;

  /// The program may change its environment later, so each GPU back end's list is made at once.
  std::map<std::string, std::vector<std::string>, std::less<>> visible_gpus_;
  bool gpus_are_renumbered_;

  std::atomic<std::uint32_t> last_device_{UINT32_MAX};
  /// It is 0 on a threaded back end that does not tell.
  std::atomic<std::uint64_t> host_threads_{1};
  std::atomic<bool> has_threaded_backend_{false};
  std::atomic<std::uint32_t> gpu_backend_{0};
  std::array<std::atomic<bool>, 128> used_gpus_{};
};

}  // namespace kokkos_overlays::sampler
