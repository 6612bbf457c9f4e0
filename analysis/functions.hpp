// What the samples of the instruction pointer say about host code and kernels.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "profile/profile.hpp"
#include "profile/tally.hpp"

namespace kokkos_overlays::analysis {

using Functions = std::vector<const profile::Function*>;

inline constexpr const char* no_samples_name = "(no samples)";

void sort_by_samples(std::vector<profile::Function>& rows);
inline std::string label_of(const profile::Function& row) {
  return profile::function_label(row.name, row.module);
}

/// The 95% interval of a time that rests on so many samples, as factors of that time.
profile::Interval sampling_error(std::uint64_t samples);

/// The host code directly within one region.
struct HostCode {
  double seconds = 0;   ///< As it was measured, without MPI.
  Functions functions;  ///< The longest come first. By chance their sum may pass `seconds`.
  double sampled_seconds = 0;
  /// The rest, if it is more than sampling error. It is in system calls, asleep or without a core,
  /// or on another thread. Otherwise it is 0.
  double unsampled_seconds = 0;
};
/// By region. It is empty unless all ranks took samples.
std::map<profile::Path, HostCode> host_code_of(const profile::Profile& profile);

struct HotLine {
  profile::Source source;
  std::uint64_t samples = 0;
};
/// The hottest come first.
std::vector<HotLine> hot_lines_of(const Functions& functions);

/// The samples within a kernel on the host, in all regions.
struct KernelCode {
  std::uint64_t samples = 0;
  std::uint64_t openmp_samples = 0;  ///< In the OpenMP runtime, which is mostly its barriers.
  std::vector<HotLine> lines;
  /// The other samples that have no line, by function.
  std::map<std::string, std::uint64_t> without_lines;
};
KernelCode code_of_kernel(const profile::Profile& profile, const std::string& name);

}  // namespace kokkos_overlays::analysis
