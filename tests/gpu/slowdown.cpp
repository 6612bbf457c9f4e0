#include "tests/gpu/slowdown.hpp"

#include <algorithm>
#include <array>
#include <vector>

namespace ko_test::gpu {
namespace {

/// The example does not time itself, so a run of one iteration stands for its start-up.
double seconds_of(const Platform& platform, const Job& job, const Tools& tools) {
  const double whole = platform.run(job, tools).seconds;
  return job.is_example() ? whole - platform.run({job.pattern, job.size, 1}, tools).seconds : whole;
}

}  // namespace

Slowdowns measure_slowdowns(const Platform& platform, const Job& job) {
  const std::size_t repeats = platform.simulated() ? 1 : 5;
  const std::array ways{no_tool, fully_fenced, at_rate_101, at_budget};
  std::vector<std::vector<double>> seconds(ways.size());
  for (std::size_t turn = 0; turn < repeats * ways.size(); ++turn) {
    const std::size_t way = turn % ways.size();
    seconds[way].push_back(seconds_of(platform, job, ways[way]));
  }
  for (std::vector<double>& runs : seconds) std::sort(runs.begin(), runs.end());

  const double plain = seconds[0][repeats / 2];
  const auto slowdown = [&](std::size_t way) { return seconds[way][repeats / 2] / plain - 1; };
  return {plain, (seconds[0].back() - seconds[0].front()) / plain, slowdown(1), slowdown(2),
          slowdown(3)};
}

}  // namespace ko_test::gpu
