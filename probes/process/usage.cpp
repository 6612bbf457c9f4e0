#include "probes/process/usage.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>

namespace kokkos_overlays::probes {

Usage read_usage(const SystemFiles& files) {
  const auto seconds = [](const timeval& time) {
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) * 1e-6;
  };
  rusage used{};
  getrusage(RUSAGE_SELF, &used);
  Usage usage;
  usage.system_seconds = seconds(used.ru_stime);
  usage.cpu_seconds = seconds(used.ru_utime) + usage.system_seconds;
  usage.page_faults = static_cast<std::uint64_t>(used.ru_minflt + used.ru_majflt);

  // The peak of getrusage may be that of the launcher, before it executed the program.
  const std::string status = files.read("/proc/self/status");
  if (const auto size = number_after(status, "VmRSS:")) usage.resident_bytes = *size * 1024;
  if (const auto size = number_after(status, "VmHWM:")) usage.peak_resident_bytes = *size * 1024;

  const std::uint64_t own_reads = files.bytes_read();
  const std::string io = files.read("/proc/self/io");
  if (const auto bytes = number_after(io, "rchar:"))
    usage.read_bytes = *bytes - std::min(*bytes, own_reads);
  usage.written_bytes = number_after(io, "wchar:");
  return usage;
}

std::optional<std::uint64_t> start_ticks(const SystemFiles& files) {
  // The start is the 22nd field. The second is the program's name, which may hold anything.
  const std::string stat = files.read("/proc/self/stat");
  return number_at(stat.substr(stat.rfind(')') + 1), 19);
}

std::optional<double> process_age(const SystemFiles& files) {
  const std::optional<std::uint64_t> ticks = start_ticks(files);
  // A container may give /proc/uptime a start of its own, so the time comes from the kernel.
  timespec now{};
  if (!ticks || clock_gettime(CLOCK_BOOTTIME, &now) != 0) return std::nullopt;
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9 -
         static_cast<double>(*ticks) / static_cast<double>(sysconf(_SC_CLK_TCK));
}

}  // namespace kokkos_overlays::probes
