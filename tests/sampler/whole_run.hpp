// Runs under the sampler with a fake clock, and the profile as the command would read it.
#pragma once

#include <algorithm>
#include <map>
#include <stdexcept>

#include "profile/reader.hpp"
#include "tests/sampler/sampled_run.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/simulated_device.hpp"
#include "tests/support/virtual_time.hpp"

namespace ko_test {

namespace profile = kokkos_overlays::profile;

inline constexpr double us = 1e-6;
inline constexpr double ms = 1e-3;

inline void work(double seconds) { jump_to(now() + seconds); }

inline void launch_for(const FakeKokkos& kokkos, double seconds, const std::string& name = "k") {
  const std::uint64_t id = kokkos.begin(name, serial);
  work(seconds);
  kokkos.end(id);
}

inline void region_for(const FakeKokkos& kokkos, double seconds, const std::string& name) {
  kokkos.push(name);
  work(seconds);
  kokkos.pop();
}

inline ChainOptions in_virtual_time() {
  ChainOptions options;
  options.before_start = start_virtual_time;
  return options;
}

/// The only row for which `matches` holds.
template <class Row, class Matches>
const Row& only(const std::vector<Row>& rows, Matches matches) {
  const auto count = std::count_if(rows.begin(), rows.end(), matches);
  if (count != 1) throw std::runtime_error(std::to_string(count) + " rows match");
  return *std::find_if(rows.begin(), rows.end(), matches);
}

struct WholeRun : SampledRun {
  profile::Profile all;

  const profile::Region& region(const Lines& path) const {
    return only(all.regions, [&](const profile::Region& row) { return row.path == path; });
  }
  const profile::Row& kernel(const std::string& name) const {
    return only(all.kernels, [&](const profile::Row& row) { return row.name == name; });
  }
  const profile::Breakdown& breakdown() const { return all.breakdown.value(); }
};

/// The watch thread is off, unless the settings say otherwise, so that the run is repeatable.
inline WholeRun run_whole(const std::string& list, Environment short_settings,
                          const Program& program, const ChainOptions& options = in_virtual_time()) {
  short_settings.emplace("SAMPLER_WATCH", "off");
  WholeRun run{run_sampled(list, short_settings, program, options), {}};
  INFO(run.err);
  run.all = profile::parse(run.text);
  return run;
}

/// For a run on one thread: the breakdown, and the parts of each region, add up.
inline void check_sums(const profile::Profile& run) {
  const profile::Breakdown& parts = run.breakdown.value();
  const double margin = 1e-9 * run.wall_seconds + 1e-12;
  CHECK(std::abs(parts.kernels + parts.fences + parts.copies + parts.host - run.wall_seconds) <
        margin);
  std::map<Lines, double> rest{{{}, run.wall_seconds - run.host_seconds.value()}};
  for (const profile::Region& row : run.regions) {
    rest[row.path] += row.seconds.value() - row.host_seconds.value();
    rest[{row.path.begin(), row.path.end() - 1}] -= row.seconds.value();
  }
  for (const profile::Row& row : run.kernels) rest[row.regions] -= row.self_seconds.value();
  for (const profile::Copy& row : run.copies) rest[row.regions] -= row.self_seconds.value();
  for (const profile::Fence& row : run.fences) rest[row.regions] -= row.seconds.value();
  for (const profile::SampleWait& row : run.sample_waits) rest[row.regions] -= row.seconds;
  for (const auto& [path, seconds] : rest) {
    INFO(Catch::Detail::stringify(path));
    CHECK(std::abs(seconds) < margin);
  }
}

}  // namespace ko_test
