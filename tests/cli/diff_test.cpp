// The verdicts of diff.
#include <cmath>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <random>

#include "tests/cli/support.hpp"

using namespace ko_test;
using nlohmann::json;

namespace {

/// Saves the runs, and returns the call that compares them.
Words diff_of(const Workspace& work, const std::vector<Profile>& before,
              const std::vector<Profile>& after) {
  Words call{"diff"};
  for (const auto& [side, runs] : {std::pair("before", &before), std::pair("after", &after)}) {
    call.push_back(std::string("--") + side);
    for (std::size_t i = 0; i < runs->size(); ++i) {
      call.push_back(side + std::to_string(i) + ".json");
      work.save(call.back(), (*runs)[i]);
    }
  }
  return call;
}

Outcome compare(const std::vector<Profile>& before, const std::vector<Profile>& after,
                const Words& options = {"--fail-above", "5%"}) {
  const Workspace work;
  return work.overlay(diff_of(work, before, after) + options);
}

json compare_as_json(const std::vector<Profile>& before, const std::vector<Profile>& after) {
  const Outcome outcome = compare(before, after, {"--fail-above", "5%", "--format", "json"});
  CHECK(outcome.status <= 1);
  return json::parse(outcome.out);
}

std::vector<Profile> one_run(const std::vector<Row>& rows) { return {profile_of(rows)}; }

std::vector<Profile> runs_taking(const std::vector<double>& seconds) {
  std::vector<Profile> runs;
  runs.reserve(seconds.size());
  for (const double time : seconds) runs.push_back(profile_of({without_bounds(row("k", time))}));
  return runs;
}

/// Runs of 40 kernels, all above 1% of the total, each with a noise of 4% of its own.
class NoisyProgram {
 public:
  explicit NoisyProgram(unsigned seed) : random_(seed) {}

  std::vector<Profile> runs(int count, double slowdown_of_one_kernel) {
    std::vector<Profile> profiles;
    for (int run = 0; run < count; ++run) {
      std::vector<Row> rows;
      for (int kernel = 0; kernel < 40; ++kernel) {
        const double usual = (1 + kernel / 40.0) * (kernel == 7 ? 1 + slowdown_of_one_kernel : 1);
        rows.push_back(row("k" + std::to_string(kernel), usual * (1 + 0.04 * normal())));
      }
      profiles.push_back(profile_of(rows));
    }
    return profiles;
  }

 private:
  /// Box and Muller's: std::normal_distribution differs between libraries.
  double normal() {
    const auto uniform = [this] { return (static_cast<double>(random_()) + 0.5) / 0x1p32; };
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(2 * M_PI * uniform());
  }

  std::mt19937 random_;
};

unsigned failures_in(unsigned trials, int runs, double slowdown, const std::string& limit = "5%") {
  unsigned failures = 0;
  for (unsigned seed = 1; seed <= trials; ++seed) {
    NoisyProgram program(seed);
    const std::vector<Profile> before = program.runs(runs, 0);
    const int status =
        compare(before, program.runs(runs, slowdown), {"--fail-above", limit}).status;
    REQUIRE(status <= 1);
    failures += status == 1 ? 1 : 0;
  }
  return failures;
}

}  // namespace

TEST_CASE("unchanged code passes in at least 19 of 20 noisy trials") {
  CHECK(failures_in(20, 5, 0) <= 1);
}

TEST_CASE("a kernel that became 30 percent slower fails in each of 20 noisy trials") {
  CHECK(failures_in(20, 5, 0.3) == 20);
}

TEST_CASE("the error rates in the manual hold over 1000 trials", "[.rates]") {
  for (const int runs : {3, 5, 10}) {
    const unsigned false_alarms = failures_in(1000, runs, 0);
    const unsigned without_margin = failures_in(1000, runs, 0, "0%");
    std::printf(
        "%2d runs a side: unchanged %u, unchanged at 0%% %u, 15%% slower %u, 30%% slower %u\n",
        runs, false_alarms, without_margin, failures_in(1000, runs, 0.15),
        failures_in(1000, runs, 0.3));
    CHECK(false_alarms <= 10);
    CHECK(without_margin <= 70);
  }
}

TEST_CASE("with three runs a side the bounds are Student's, shared among the gates") {
  // Each side has a relative standard error of 0.1 / sqrt(3), and so there are 4 degrees of
  // freedom. The kernel and the total share 5%; the tables give t(0.025, 4) = 2.7764.
  const json result = compare_as_json(runs_taking({0.9, 1, 1.1}), runs_taking({1.8, 2, 2.2}));
  const double factor = std::exp(2.7764 * 0.1 * std::sqrt(2.0 / 3));
  CHECK(result["total"]["change"].get<double>() == Approx(1));
  CHECK(result["total"]["change_low"].get<double>() == Approx(2 / factor - 1).epsilon(1e-4));
  CHECK(result["total"]["change_high"].get<double>() == Approx(2 * factor - 1).epsilon(1e-4));
  CHECK(result["noise_known"] == true);
  CHECK(result["passed"] == false);
}

TEST_CASE("a hot kernel that varies from 0.68 to 0.77 s is no slowdown") {
  const Outcome outcome =
      compare(runs_taking({0.68, 0.70, 0.75, 0.69, 0.72}),
              runs_taking({0.77, 0.71, 0.76, 0.70, 0.74}), {"--fail-above", "0%"});
  CHECK(outcome.status == 0);
  CHECK_THAT(line_starting(outcome.out, "k"), Has("within error"));
  CHECK_THAT(outcome.out, !Has("noise is unknown") && Has("cannot tell whether the limit holds"));
}

TEST_CASE("with fewer runs the lower sampling bound decides, and noise is called unknown") {
  const Outcome close = compare(one_run({row("k", 1)}), one_run({row("k", 1.07)}));
  CHECK(close.status == 0);
  CHECK(line_starting(close.out, "k") == "k 1.00 s 1.07 s +7.0% +4.9% +9.2% 1000 +7.0% slower");
  CHECK_THAT(close.out, Has("Run-to-run noise is unknown") && Has("PASS"));

  const Outcome over = compare(one_run({row("k", 1)}), one_run({row("k", 1.08)}));
  CHECK(over.status == 1);
  CHECK_THAT(over.out, Has("FAIL: 'k' is slower by 8.0% (at least 5.9%)") && !Has("PASS"));
  CHECK(compare(one_run({row("k", 1)}), one_run({row("k", 2)}), {}).status == 0);
  CHECK_THAT(compare(one_run({row("k", 2)}), one_run({row("k", 1)})).out, Has("faster"));
}

TEST_CASE("without bounds or noise it cannot tell") {
  const Outcome outcome = compare(runs_taking({1}), runs_taking({2}));
  CHECK(outcome.status == 0);
  CHECK(line_starting(outcome.out, "k") == "k 1.00 s 2.00 s +100% - 1000 +100% cannot tell");
}

TEST_CASE("launches and time per launch are shown apart") {
  const Outcome outcome = compare(one_run({row("k", 1, 100)}), one_run({row("k", 1.5, 200)}));
  CHECK(outcome.status == 1);
  CHECK_THAT(line_starting(outcome.out, "k"), Has("+50%") && Has("100 -> 200 -25% FAIL: slower"));
}

TEST_CASE("kernels are matched by name, so a new region changes nothing") {
  const json result = compare_as_json(one_run({row("k", 3, 300, {"old"})}),
                                      one_run({row("k", 1, 100, {"new"}), row("k", 2, 200)}));
  REQUIRE(result["kernels"].size() == 1);
  CHECK(result["kernels"][0]["change"] == 0);
  CHECK(result["kernels"][0]["verdict"] == "within error");
}

TEST_CASE("a kernel fails the gate only above a hundredth of the total") {
  const std::vector<Profile> before = one_run({row("big", 100), row("small", 0.1)});
  CHECK(compare(before, one_run({row("big", 100), row("small", 0.9)})).status == 0);
  CHECK(compare(before, one_run({row("big", 100), row("small", 1.1)})).status == 1);
}

TEST_CASE("a new kernel counts in the total, and a missing one as the option says") {
  const std::vector<Profile> before = one_run({row("k", 10), row("old", 1)});
  const std::vector<Profile> renamed = one_run({row("k", 10), row("fresh", 1)});
  const Outcome outcome = compare(before, renamed);
  CHECK(outcome.status == 0);
  CHECK(line_starting(outcome.out, "fresh") == "fresh - 1.00 s - - 0 -> 1000 - new");
  CHECK_THAT(outcome.out, Has("Warning: Missing after the change: 'old'"));
  CHECK_THAT(compare(before, renamed, {"--missing", "off"}).out, !Has("Warning"));
  CHECK(compare(before, renamed, {"--missing", "error"}).status == 1);
  const Outcome slower = compare(before, one_run({row("k", 10), row("fresh", 3)}));
  CHECK(slower.status == 1);
  CHECK_THAT(slower.out, Has("FAIL: The total is slower"));
}

TEST_CASE("a kernel that one side never timed is neither missing nor a slowdown") {
  const Outcome outcome =
      compare(one_run({row("k", 1), row("rare", {}, 5)}), one_run({row("k", 1), row("rare", 9, 5)}),
              {"--fail-above", "5%", "--missing", "error"});
  CHECK(outcome.status == 0);
  CHECK_THAT(line_starting(outcome.out, "rare"), Has("cannot tell"));
  CHECK_THAT(line_starting(outcome.out, "Total"), Has("1.00 s 1.00 s +0.0%"));
  CHECK_THAT(outcome.out, Has("left out of the total: 'rare'"));
}

TEST_CASE("a partial time is compared only if it leaves out few launches") {
  const auto status_with = [](std::uint64_t untimed) {
    return compare(one_run({row("k", 1, 1000), row("k", {}, untimed, {"setup"})}),
                   one_run({row("k", 2, 1000 + untimed)}))
        .status;
  };
  CHECK(status_with(5) == 1);
  CHECK(status_with(1000) == 0);
}

TEST_CASE("runs that repeat their picks cannot hide their sampling error") {
  const auto runs = [](double seconds, std::uint64_t launches) {
    std::vector<Profile> profiles;
    for (const double noise : {0.999, 1.0, 1.001}) {
      Row kernel = row("k", seconds * noise, launches);
      kernel.seconds_low = seconds / 2;
      kernel.seconds_high = seconds * 2;
      Profile& profile = profiles.emplace_back(profile_of({kernel}));
      profile.mode = "nth";
      profile.rate = 101;
    }
    return profiles;
  };
  CHECK(compare(runs(1, 1000), runs(1.3, 1000)).status == 1);
  const Outcome shifted = compare(runs(1, 1000), runs(1.3, 1001));
  CHECK(shifted.status == 0);
  CHECK_THAT(shifted.out, Has("picked different launches"));
}

TEST_CASE("a run may be a folder of ranks") {
  const Workspace work;
  for (const std::uint64_t rank : {0, 1}) {
    work.save("a/" + std::to_string(rank) + ".json", profile_of({row("k", 1)}, rank, 2));
    work.save("b/" + std::to_string(rank) + ".json", profile_of({row("k", 2)}, rank, 2));
  }
  CHECK_THAT(line_starting(work.output({"diff", "a", "b"}), "k"), Has("2.00 s 4.00 s +100%"));
}

TEST_CASE("runs that cannot be compared get status 2 and the reason") {
  const Workspace work;
  const Profile usual = profile_of({row("k", 1)});
  work.save("usual.json", usual);
  const auto refusal_with = [&](bool Profile::*flag) {
    Profile odd = usual;
    odd.*flag = !(odd.*flag);
    work.save("odd.json", odd);
    return work.refusal({"diff", "usual.json", "odd.json"});
  };
  CHECK_THAT(refusal_with(&Profile::complete), Has("'odd.json'") && Has("killed"));
  CHECK_THAT(refusal_with(&Profile::fenced), Has("was not fenced, but 'usual.json' was fenced"));
  CHECK_THAT(refusal_with(&Profile::filtered), Has("was filtered"));

  work.save("two/0.json", profile_of({row("k", 1)}, 0, 2));
  CHECK_THAT(work.refusal({"diff", "two", "two"}), Has("ranks are missing: 1"));
  work.save("two/1.json", profile_of({row("k", 1)}, 1, 2));
  CHECK_THAT(work.refusal({"diff", "usual.json", "two"}), Has("has 2 ranks") && Has("has 1 rank"));
  CHECK_THAT(work.refusal({"diff", "--before", "two", "./two/", "--after", "two"}), Has("twice"));
}
