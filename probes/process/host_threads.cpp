#include "probes/process/host_threads.hpp"

#include <dlfcn.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <vector>

#include "support/loaded_library.hpp"

namespace kokkos_overlays::probes {
namespace {

pid_t own_thread() { return static_cast<pid_t>(syscall(SYS_gettid)); }

/// A Python module brings a runtime of its own, whose symbols are not global.
void* openmp_function(const char* name) {
  if (void* global = dlsym(RTLD_DEFAULT, name)) return global;
  dlerror();  // The program must not find our failure there.
  const std::string path = support::loaded_library({"libgomp", "libomp.", "libomp-", "libiomp"});
  return support::loaded_function(path, name);
}

void add_affinity(pid_t thread, support::CpuSet& cpus) {
  std::array<cpu_set_t, support::CpuSet().size() / CPU_SETSIZE> mask{};
  if (sched_getaffinity(thread, sizeof mask, mask.data()) != 0) return;
  for (int cpu = 0, left = CPU_COUNT_S(sizeof mask, mask.data()); left > 0; ++cpu) {
    if (!CPU_ISSET_S(cpu, sizeof mask, mask.data())) continue;
    cpus.set(cpu);
    --left;
  }
}

}  // namespace

HostThreads::HostThreads(const SystemFiles& files)
    : files_(files),
      first_(own_thread()),
      at_start_(times_of_all()),
      openmp_threads_(reinterpret_cast<int (*)()>(openmp_function("omp_get_max_threads"))) {}

std::optional<std::uint64_t> HostThreads::ask_openmp() const {
  if (openmp_threads_ == nullptr) return std::nullopt;
  return std::max(1, openmp_threads_());
}

std::optional<HostThreads::Times> HostThreads::times_of(pid_t thread) const {
  const std::string text = files_.read("/proc/self/task/" + std::to_string(thread) + "/schedstat");
  const std::optional<std::uint64_t> running = number_at(text, 0);
  const std::optional<std::uint64_t> queued = number_at(text, 1);
  // A kernel that keeps no statistics reports that the thread has never had a turn.
  if (!running || !queued || number_at(text, 2) == 0U) return std::nullopt;
  return Times{static_cast<double>(*running) * 1e-9, static_cast<double>(*queued) * 1e-9};
}

std::map<pid_t, HostThreads::Times> HostThreads::times_of_all() const {
  std::map<pid_t, Times> all;
  for (const std::uint64_t number : files_.numbered("/proc/self/task", "")) {
    const auto thread = static_cast<pid_t>(number);
    if (const std::optional<Times> times = times_of(thread)) all[thread] = *times;
  }
  return all;
}

HostThreads::Reading HostThreads::read(std::optional<std::uint64_t> count) const {
  std::map<pid_t, Times> all;
  if (count != 1U) {
    all = times_of_all();
  } else if (const std::optional<Times> times = times_of(first_)) {
    all[first_] = *times;
  }
  for (auto& [thread, times] : all) {
    const auto start = at_start_.find(thread);
    if (start == at_start_.end()) continue;
    times = {std::max(0.0, times.running - start->second.running),
             std::max(0.0, times.queued - start->second.queued)};
  }
  Reading reading{count, {}, {}, {}};
  if (all.count(first_) == 0) {
    if (count == 1U) add_affinity(first_, reading.cpus);
    return reading;
  }

  const auto demand = [&](pid_t thread) { return all[thread].running + all[thread].queued; };
  std::vector<pid_t> threads{first_};
  for (const auto& [thread, times] : all) {
    if (thread != first_ && (count || 10 * demand(thread) >= demand(first_)))
      threads.push_back(thread);
  }
  std::stable_sort(threads.begin() + 1, threads.end(),
                   [&](pid_t a, pid_t b) { return demand(a) > demand(b); });
  reading.count = count.value_or(threads.size());
  threads.resize(std::min<std::size_t>(threads.size(), *reading.count));
  reading.first_queued = reading.most_queued = all[first_].queued;
  for (const pid_t thread : threads) {
    add_affinity(thread, reading.cpus);
    reading.most_queued = std::max(*reading.most_queued, all[thread].queued);
  }
  return reading;
}

std::optional<std::uint64_t> threads_per_core(const support::CpuSet& cpus,
                                              const SystemFiles& files) {
  std::size_t first = 0;
  while (first < cpus.size() && !cpus[first]) ++first;
  const std::string siblings = files.read("/sys/devices/system/cpu/cpu" + std::to_string(first) +
                                          "/topology/thread_siblings_list");
  const std::size_t count = support::parse_cpus(siblings).count();
  return count > 0 ? std::optional<std::uint64_t>(count) : std::nullopt;
}

}  // namespace kokkos_overlays::probes
