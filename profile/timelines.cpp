#include "profile/timelines.hpp"

#include <algorithm>

#include "kokkos_overlays/experimental/device.hpp"
#include "profile/span_kinds.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::profile {

bool is_device(std::string_view backend) {
  const auto& names = experimental::backend_names;
  const auto number = std::find(names.begin(), names.end(), backend) - names.begin();
  return !experimental::is_synchronous(static_cast<std::uint32_t>(number));
}

bool has_fence_latency(const Header& header) {
  return header.fenced && header.timer != cupti_timer;
}

std::optional<DeviceBusy> device_busy(const Header& header) {
  if (header.timer != cupti_timer || !header.device_busy_seconds) return std::nullopt;
  return DeviceBusy{*header.device_busy_seconds, header.device_streams > 1U};
}

double self_seconds_of(const Row& kernel) {
  if (kernel.self_seconds) return *kernel.self_seconds;
  return is_device(kernel.backend) ? 0 : Tally(kernel).without_nested().seconds().value_or(0);
}

double self_seconds_of(const Copy& copy) {
  return copy.self_seconds.value_or(copy.seconds.value_or(0));
}

std::vector<BreakdownPart> parts_of(const Breakdown& breakdown, bool has_device,
                                    std::optional<double> launch_wait, std::optional<double> mpi) {
  std::vector<BreakdownPart> parts;
  for (const Part* part : all_parts) {
    double seconds = breakdown.*part->seconds;
    const auto set_apart = [&](std::string_view key, std::string_view label, double inner) {
      parts.push_back({key, label, std::min(inner, seconds)});
      seconds -= parts.back().seconds;
    };
    const bool launches = part == &kernel_part;
    if (launches && launch_wait > 0.0)
      set_apart("launch_wait", "launches waiting for the device", *launch_wait);
    if (part == &host_part && mpi) set_apart(mpi_part.key, mpi_part.label, *mpi);
    parts.push_back({part->key, launches && has_device ? "kernel launches" : part->label, seconds});
  }
  return parts;
}

std::vector<BreakdownPart> longest_parts_of(const Header& header, const Breakdown& breakdown,
                                            bool has_device) {
  std::vector<BreakdownPart> parts =
      parts_of(breakdown, has_device, header.launch_wait_seconds, header.mpi_seconds);
  std::stable_sort(parts.begin(), parts.end(),
                   [](const auto& a, const auto& b) { return a.seconds > b.seconds; });
  return parts;
}

void DeviceTimeline::add(const Row& kernel) {
  if (!is_device(kernel.backend)) return;
  kernels_ += Tally(kernel).without_nested();
  // Lost samples have a note of their own.
  if (!kernel.seconds_low && kernel.unused_samples == 0)
    unbounded_seconds_ += kernel.seconds.value_or(0);
}

double DeviceTimeline::work_seconds(const Header& header) const {
  const double latency = has_fence_latency(header) ? longest_round_trip : 0;
  return std::max(
      0.0, kernels_.seconds().value_or(0) - latency * static_cast<double>(kernels_.launches()));
}

std::vector<std::string> DeviceTimeline::notes(const Header& header,
                                               const Breakdown& breakdown) const {
  std::vector<std::string> notes;
  if (empty()) return notes;
  if (!header.fenced && header.unfenced_for) {
    notes.push_back("The sampler did not fence, because the process has loaded " +
                    support::shorten(*header.unfenced_for) +
                    ", with which a fence can deadlock the job. If no kernel of this program waits "
                    "for a later launch on another rank, set KOKKOS_TOOLS_SAMPLER_FENCE=on.");
  }
  // Without fences, the rows do not have the device's time.
  if (!header.fenced) return notes;
  for (const auto& note : {busy_during_host_code(header, breakdown), unexplained_wait(breakdown),
                           too_few_samples(header)}) {
    if (note) notes.push_back(*note);
  }
  return notes;
}

/// The device's work that does not fit beside the host's other parts ran during host code.
std::optional<std::string> DeviceTimeline::busy_during_host_code(const Header& header,
                                                                 const Breakdown& breakdown) const {
  constexpr double least_share_of_host_code = 0.5;
  constexpr double least_share_of_run = 0.1;
  const double wall = total_of(breakdown);
  const double busy = std::min(breakdown.host, work_seconds(header) - (wall - breakdown.host));
  if (busy <= least_share_of_host_code * breakdown.host || busy <= least_share_of_run * wall)
    return std::nullopt;
  return "The device was busy during about " + support::percent_of(busy, breakdown.host, 0) +
         " of the host code, unless its kernels overlap each other. That host code costs no time, "
         "and may itself be waiting: freeing a View waits for the device, and no tool sees it.";
}

std::optional<std::string> DeviceTimeline::too_few_samples(const Header& header) const {
  constexpr double least_share = 0.1;
  const double seconds = kernels_.seconds().value_or(0);
  if (unbounded_seconds_ <= least_share * seconds) return std::nullopt;
  return support::percent_of(unbounded_seconds_, seconds, 0) +
         " of the device's time has too few samples for an interval, and may be far off. " +
         (header.budget ? "Raise KOKKOS_TOOLS_SAMPLER_BUDGET" : "Lower KOKKOS_TOOLS_SAMPLER_RATE") +
         ", or record a longer run.";
}

std::optional<std::string> DeviceTimeline::unexplained_wait(const Breakdown& breakdown) const {
  // A fence takes up to this long even when the device is idle.
  constexpr double fence_latency = 10e-6;
  constexpr double least_share_of_wait = 0.2;
  constexpr double least_share_of_run = 0.05;
  const double estimate = kernels_.seconds().value_or(0);
  const double unexplained = breakdown.fences - fence_calls_ * fence_latency -
                             kernels_.bounds().value_or(Interval{estimate, estimate}).high;
  if (unexplained <= least_share_of_wait * breakdown.fences ||
      unexplained <= least_share_of_run * total_of(breakdown)) {
    return std::nullopt;
  }
  return "The host waited " + support::format_duration(breakdown.fences) +
         " in fences, and the kernel rows do not explain it: they hold " +
         support::format_duration(estimate) +
         " of device time. Sampling may have missed rare long launches, or the device ran "
         "asynchronous copies or work from outside Kokkos.";
}

}  // namespace kokkos_overlays::profile
