#include "sampler/process_source.hpp"

#include <algorithm>
#include <filesystem>

#include "probes/process/gpus.hpp"
#include "support/job.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::sampler {
namespace {

std::optional<std::uint64_t> gain(std::optional<std::uint64_t> now,
                                  std::optional<std::uint64_t> start, std::uint64_t own = 0) {
  if (!now || !start) return std::nullopt;
  return *now - std::min(*now, *start + own);
}

/// Before 3.7 a kernel's id does not hold the GPU's number.
bool numbers_gpus(const profile::Header& header) {
  const std::string version = kokkos_version(header).value_or("");
  return !support::starts_with(version, "3.") || support::starts_with(version, "3.7");
}

}  // namespace

ProcessSource::ProcessSource(const Clock& clock)
    : gpus_are_renumbered_(probes::gpus_are_renumbered()) {
  if (const std::optional<double> age = probes::process_age(files_))
    constant_.startup_seconds = std::max(0.0, *age - clock.now());
  constant_.user = support::user_name();
  std::error_code removed;
  if (std::string path = std::filesystem::current_path(removed); !removed)
    constant_.directory = std::move(path);
  if (std::string name = support::launcher_name(); !name.empty())
    constant_.launcher = std::move(name);
  if (limit_) constant_.cpu_limit = limit_->cores;
  for (const char* backend : {"Cuda", "HIP", "SYCL"})
    visible_gpus_[backend] = probes::visible_gpus(backend, files_);
}

void ProcessSource::note_device(std::uint32_t device) {
  last_device_.store(device, std::memory_order_relaxed);
  const std::uint32_t backend = experimental::backend_of(device);
  if (!experimental::runs_on_host(backend)) {
    gpu_backend_.store(backend, std::memory_order_relaxed);
    used_gpus_[experimental::ordinal_of(device)].store(true, std::memory_order_relaxed);
  } else if (experimental::backend_name(backend) != "Serial" &&
             !has_threaded_backend_.exchange(true)) {
    const bool is_openmp = experimental::backend_name(backend) == "OpenMP";
    host_threads_ = is_openmp ? threads_.ask_openmp().value_or(0) : 0;
  }
}

ProcessSource::Reading ProcessSource::read(std::uint64_t own_read,
                                           std::uint64_t own_written) const {
  const std::uint64_t count = host_threads_;
  const probes::HostThreads::Reading threads =
      threads_.read(count > 0 ? std::optional(count) : std::nullopt);
  const probes::Usage usage = probes::read_usage(files_);

  profile::Process process = constant_;
  process.cpu_seconds = usage.cpu_seconds - at_start_.cpu_seconds;
  process.system_seconds = usage.system_seconds - at_start_.system_seconds;
  process.page_faults = usage.page_faults - at_start_.page_faults;
  process.peak_resident_bytes = usage.peak_resident_bytes;
  process.read_bytes = gain(usage.read_bytes, at_start_.read_bytes, own_read);
  process.written_bytes = gain(usage.written_bytes, at_start_.written_bytes, own_written);
  process.run_queue_seconds = threads.first_queued;
  process.most_run_queue_seconds = threads.most_queued;
  process.host_threads = threads.count;
  if (threads.cpus.any()) {
    process.cpus = support::format_cpus(threads.cpus);
    process.threads_per_core = probes::threads_per_core(threads.cpus, files_);
  }
  if (const auto throttled = limit_ ? limit_->throttled_seconds(files_) : std::nullopt)
    process.throttled_seconds = std::max(0.0, *throttled - throttled_at_start_);
  return {process, {process.cpu_seconds, threads.most_queued, std::nullopt, usage.resident_bytes}};
}

void ProcessSource::describe_gpus(profile::Header& header) const {
  if (gpu_backend_ == 0 || !numbers_gpus(header)) return;
  const auto known = visible_gpus_.find(experimental::backend_name(gpu_backend_));
  const std::vector<std::string> visible =
      known != visible_gpus_.end() ? known->second : std::vector<std::string>();
  std::vector<std::string>& used = header.process->devices.emplace();
  for (std::size_t gpu = 0; gpu < used_gpus_.size(); ++gpu) {
    if (used_gpus_[gpu]) used.push_back(gpu < visible.size() ? visible[gpu] : std::to_string(gpu));
  }
  if (!visible.empty() && !gpus_are_renumbered_) header.process->visible_devices = visible;
}

}  // namespace kokkos_overlays::sampler
