// When the ranks of a job make their profiles, and when they write them.
#include "sampler/output/flush_schedule.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "tests/support/catch.hpp"

namespace kokkos_overlays::sampler {
namespace {

constexpr double job_start = 1.8e9 + 0.3;

support::Rank rank_of(std::uint64_t index, std::uint64_t count) {
  support::Rank rank;
  rank.index = index;
  rank.count = count;
  return rank;
}

TEST_CASE("a process alone flushes after 1, 2, 4 seconds and so on, then once in each period") {
  FlushSchedule schedule(10, {}, job_start);
  for (const double moment : {1, 2, 4, 8, 16, 20, 30}) {
    CHECK(schedule.next() == moment);
    CHECK_FALSE(schedule.claim(moment - 0.01));
    CHECK(schedule.claim(moment));
  }
}

TEST_CASE("10,000 ranks stall together, and write at most 500 files a second from their start") {
  constexpr std::uint64_t ranks = 10'000;
  std::set<long long> stalls;
  std::map<long long, int> files_by_second;
  for (std::uint64_t index = 0; index < ranks; ++index) {
    // The ranks start within three seconds of each other.
    const double start = job_start + static_cast<double>(index * 7 % 300) / 100;
    FlushSchedule schedule(60, rank_of(index, ranks), start);
    while (schedule.next() < 300) {
      const double now = schedule.next() + 1e-4;
      if (!schedule.claim(now)) FAIL("a flush that was due could not be claimed");
      schedule.skip_until(now + schedule.spread());
      stalls.insert(std::llround((start + now) * 100));
      ++files_by_second[static_cast<long long>(start + now + schedule.delay())];
    }
  }
  CHECK(stalls.size() <= 8);
  int most = 0;
  for (const auto& [second, files] : files_by_second) most = std::max(most, files);
  CHECK(most == Approx(500).margin(1));
}

TEST_CASE("work that grows with the tables waits until the run has earned its time") {
  Allowance allowance(0.01, 1e-6);
  CHECK(allowance.affordable_at(1000) <= 0);
  CHECK(allowance.affordable_at(105'000) == Approx(10));
  allowance.spend(0.205, 105'000);
  CHECK(allowance.affordable_at(105'000) == Approx(40.5));
}

}  // namespace
}  // namespace kokkos_overlays::sampler
