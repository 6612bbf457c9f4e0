// How often diff is wrong, in a few seeded trials. `./dev bench diff` runs many more.
#include <nlohmann/json.hpp>

#include "tests/cli/diff_support.hpp"
#include "tests/cli/noisy_program.hpp"

using namespace ko_test;

namespace {

struct Failures {
  unsigned all = 0;
  unsigned wall = 0;  ///< The trials in which the wall time failed.
};

Failures failures_in(unsigned trials, std::size_t runs, const Slowdown& slowdown) {
  Failures failures;
  for (unsigned seed = 1; seed <= trials; ++seed) {
    NoisyProgram program(seed);
    const Runs before = program.runs(runs, {});
    const Outcome outcome =
        compare(before, program.runs(runs, slowdown), {"--fail-above", "5%", "--format", "json"});
    REQUIRE(outcome.status <= 1);
    failures.all += outcome.status == 1 ? 1 : 0;
    failures.wall += nlohmann::json::parse(outcome.out)["wall"]["failed"] == true ? 1 : 0;
  }
  return failures;
}

}  // namespace

TEST_CASE("unchanged code passes in at least 19 of 20 noisy trials", "[long]") {
  CHECK(failures_in(20, 5, {}).all <= 1);
}

TEST_CASE("with one run a side the noise of the wall time fails none of 20 trials") {
  CHECK(failures_in(20, 1, {}).wall == 0);
}

TEST_CASE("a kernel that became 30 percent slower fails in each of 20 noisy trials") {
  CHECK(failures_in(20, 5, {0.3, 0}).all == 20);
}

TEST_CASE("host code that became twice as slow fails in each of 20 noisy trials", "[long]") {
  CHECK(failures_in(20, GENERATE(1, 5), {0, 1}).wall == 20);
}
