// How often diff is wrong, in seeded trials.
#include <cmath>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <random>

#include "tests/cli/diff_support.hpp"

using namespace ko_test;

namespace {

struct Slowdown {
  double one_kernel = 0;
  double host_code = 0;
};

/// Runs of 40 kernels, all above 1% of the total, and of host code that takes three times as long
/// as they do. Each kernel, and the host code, has a noise of 4% of its own.
class NoisyProgram {
 public:
  explicit NoisyProgram(unsigned seed) : random_(seed), host_random_(~seed) {}

  Runs runs(int count, const Slowdown& slowdown) {
    Runs profiles;
    for (int run = 0; run < count; ++run) {
      std::vector<Row> rows;
      for (int kernel = 0; kernel < 40; ++kernel) {
        const double usual = (1 + kernel / 40.0) * (kernel == 7 ? 1 + slowdown.one_kernel : 1);
        rows.push_back(row("k" + std::to_string(kernel), usual * noise(random_)));
        rows.back().backend = "OpenMP";
        rows.back().self_seconds = rows.back().seconds;
      }
      const double host_seconds = 180 * (1 + slowdown.host_code) * noise(host_random_);
      profiles.push_back(balanced(whole_profile_of(rows), host_seconds));
    }
    return profiles;
  }

 private:
  /// Box and Muller's method, because std::normal_distribution differs between libraries.
  static double noise(std::mt19937& random) {
    const auto uniform = [&] { return (static_cast<double>(random()) + 0.5) / 0x1p32; };
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return 1 + 0.04 * radius * std::cos(2 * M_PI * uniform());
  }

  std::mt19937 random_;
  std::mt19937 host_random_;
};

struct Failures {
  unsigned all = 0;
  unsigned wall = 0;  ///< The trials in which the wall time failed.
};

Failures failures_in(unsigned trials, int runs, const Slowdown& slowdown,
                     const std::string& limit = "5%") {
  Failures failures;
  for (unsigned seed = 1; seed <= trials; ++seed) {
    NoisyProgram program(seed);
    const Runs before = program.runs(runs, {});
    const Outcome outcome =
        compare(before, program.runs(runs, slowdown), {"--fail-above", limit, "--format", "json"});
    REQUIRE(outcome.status <= 1);
    failures.all += outcome.status == 1 ? 1 : 0;
    failures.wall += nlohmann::json::parse(outcome.out)["wall"]["failed"] == true ? 1 : 0;
  }
  return failures;
}

}  // namespace

TEST_CASE("unchanged code passes in at least 19 of 20 noisy trials") {
  CHECK(failures_in(20, 5, {}).all <= 1);
}

TEST_CASE("with one run a side the noise of the wall time fails none of 20 trials") {
  CHECK(failures_in(20, 1, {}).wall == 0);
}

TEST_CASE("a kernel that became 30 percent slower fails in each of 20 noisy trials") {
  CHECK(failures_in(20, 5, {0.3, 0}).all == 20);
}

TEST_CASE("host code that became twice as slow fails in each of 20 noisy trials") {
  CHECK(failures_in(20, GENERATE(1, 5), {0, 1}).wall == 20);
}

TEST_CASE("the error rates in the manual hold over 1000 trials", "[.rates]") {
  // Each line takes a minute or more. `-c 5` prints only that of five runs a side.
  for (const int runs : {1, 3, 5, 10}) {
    DYNAMIC_SECTION(runs) {
      const Failures unchanged = failures_in(1000, runs, {});
      const Failures without_margin = failures_in(1000, runs, {}, "0%");
      std::printf(
          "%2d runs a side: unchanged %u (wall %u), at 0%% %u (wall %u), one kernel 15%% slower "
          "%u, "
          "30%% slower %u, host code 60%% slower %u\n",
          runs, unchanged.all, unchanged.wall, without_margin.all, without_margin.wall,
          failures_in(1000, runs, {0.15, 0}).all, failures_in(1000, runs, {0.3, 0}).all,
          failures_in(1000, runs, {0, 0.6}).wall);
      std::fflush(stdout);
      CHECK(unchanged.wall <= 2);
      if (runs >= 3) {
        CHECK(unchanged.all <= 10);
        CHECK(without_margin.all <= 70);
      }
    }
  }
}
