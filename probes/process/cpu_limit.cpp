#include "probes/process/cpu_limit.hpp"

#include "support/text.hpp"

namespace kokkos_overlays::probes {
namespace {

/// Without a limit, the quota is `max` or -1.
std::optional<double> cores_in(const std::string& quota_and_period) {
  const std::optional<std::uint64_t> quota = number_at(quota_and_period, 0);
  const std::optional<std::uint64_t> period = number_at(quota_and_period, 1);
  if (!quota || period.value_or(0) == 0) return std::nullopt;
  return static_cast<double>(*quota) / static_cast<double>(*period);
}

}  // namespace

std::optional<double> CpuLimit::throttled_seconds(const SystemFiles& files) const {
  const std::string stat = files.read(folder + "/cpu.stat");
  if (const auto time = number_after(stat, "throttled_usec"))
    return static_cast<double>(*time) * 1e-6;
  if (const auto time = number_after(stat, "throttled_time"))
    return static_cast<double>(*time) * 1e-9;
  return std::nullopt;
}

std::optional<CpuLimit> find_cpu_limit(const SystemFiles& files) {
  std::optional<CpuLimit> lowest;
  // Each line is `number:controllers:path`. In version 2 the controllers are empty.
  const std::string groups = files.read("/proc/self/cgroup");
  for (const std::string_view line : support::split(groups, '\n')) {
    const std::vector<std::string_view> fields = support::split(line, ':');
    if (fields.size() < 3) continue;
    const bool is_version_2 = fields[1].empty();
    if (!is_version_2 && !support::contains("," + std::string(fields[1]) + ",", ",cpu,")) continue;
    const std::string top = is_version_2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu";
    // A container may see the whole path, although its own group is mounted at the top.
    std::string folder = top + std::string(line.substr(fields[0].size() + fields[1].size() + 2));
    for (; folder.size() >= top.size(); folder.resize(folder.rfind('/'))) {
      const std::optional<double> cores = cores_in(
          is_version_2 ? files.read(folder + "/cpu.max")
                       : std::string(support::trim(files.read(folder + "/cpu.cfs_quota_us"))) +
                             " " + files.read(folder + "/cpu.cfs_period_us"));
      if (cores && (!lowest || *cores < lowest->cores)) lowest = CpuLimit{*cores, folder};
    }
  }
  return lowest;
}

}  // namespace kokkos_overlays::probes
