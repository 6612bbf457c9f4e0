#include "profile/process.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace kokkos_overlays::profile {
namespace {

/// Less is the noise of any machine, or the moment that it takes to spread new threads.
bool is_large_part(double seconds, double wall_seconds) {
  return seconds >= 0.1 && seconds >= 0.1 * wall_seconds;
}

}  // namespace

std::uint64_t threads_of(const Process& process) {
  return std::max<std::uint64_t>(1, process.host_threads.value_or(1));
}

support::CpuSet cpus_of(const Process& process) {
  return support::parse_cpus(process.cpus.value_or(""));
}

/// The group's time covers its other processes too, which may be all that it stopped.
double throttled_loss(const Process& process, double wall_seconds, double threads) {
  const double running = process.cpu_seconds.value_or(0) / static_cast<double>(threads_of(process));
  return std::min(std::max(0.0, wall_seconds - running),
                  process.throttled_seconds.value_or(0) /
                      std::max({1.0, threads, process.cpu_limit.value_or(1)}));
}

double serious_loss(const Process& process, double wall_seconds, double threads) {
  const double lost =
      std::max({process.run_queue_seconds.value_or(0), process.most_run_queue_seconds.value_or(0),
                throttled_loss(process, wall_seconds, threads)});
  const double within_run = std::min(lost, wall_seconds);
  return is_large_part(within_run, wall_seconds) ? within_run : 0;
}

bool has_slow_start(const Process& process, double wall_seconds) {
  return is_large_part(process.startup_seconds.value_or(0), wall_seconds);
}

std::string describe_cpus(const std::string& cpus) {
  return (support::parse_cpus(cpus).count() == 1 ? "core " : "cores ") + support::shorten(cpus);
}

std::optional<double> steady_growth(const std::vector<Level>& levels) {
  constexpr std::size_t fewest_levels = 4;
  if (levels.size() < fewest_levels) return std::nullopt;
  const auto rate = [](const Level& from, const Level& to) {
    return to.seconds > from.seconds ? (to.bytes - from.bytes) / (to.seconds - from.seconds) : 0;
  };
  std::vector<double> rates;
  for (std::size_t i = 1; i < levels.size(); ++i) rates.push_back(rate(levels[i - 1], levels[i]));
  std::sort(rates.begin(), rates.end());
  const double median = rates[(rates.size() - 1) / 2];
  const double in_last_quarter = rate(levels[levels.size() - 1 - levels.size() / 4], levels.back());
  return median > 0 && in_last_quarter >= median / 4 ? std::optional(median) : std::nullopt;
}

}  // namespace kokkos_overlays::profile
