// The verdicts of diff on kernels.
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "tests/cli/diff_support.hpp"

using namespace ko_test;
using nlohmann::json;

namespace {

std::vector<Profile> runs_taking(const std::vector<double>& seconds) {
  std::vector<Profile> runs;
  runs.reserve(seconds.size());
  for (const double time : seconds) runs.push_back(profile_of({without_bounds(row("k", time))}));
  return runs;
}

}  // namespace

TEST_CASE("with three runs a side the bounds are Student's, shared among the gates") {
  // Each side has a relative standard error of 0.1 / sqrt(3), and so there are 4 degrees of
  // freedom. The wall time, the total and the kernel share 5%, and t(0.05 / 3, 4) = 3.1863.
  const json result =
      json::parse(compare_to_json(runs_taking({0.9, 1, 1.1}), runs_taking({1.8, 2, 2.2})));
  const double factor = std::exp(3.1863 * 0.1 * std::sqrt(2.0 / 3));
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

TEST_CASE("with one run a side, a kernel that is launched once proves nothing") {
  const Outcome outcome = compare(one_run({row("k", 0.001, 1)}), one_run({row("k", 0.00727, 1)}));
  CHECK(outcome.status == 0);
  CHECK_THAT(line_starting(outcome.out, "k"), Has("+627%") && Has("cannot tell"));
  CHECK_THAT(outcome.out, !Has("at least"));
}

TEST_CASE("launches are counted for the ranks that ran the kernel") {
  const auto verdict_with = [](double busiest_share) {
    const auto side = [&](double seconds) {
      std::vector<Profile> runs = one_run({row("k", seconds, 100)});
      runs[0].ranks = 100;
      runs[0].merged_ranks.emplace(100);
      std::iota(runs[0].merged_ranks->begin(), runs[0].merged_ranks->end(), 0);
      runs[0].rank_seconds.emplace(100, seconds / 100);
      Row& kernel = runs[0].kernels[0];
      kernel.rank_min_seconds = 0;
      kernel.rank_max_seconds = busiest_share * seconds;
      kernel.slowest_rank = 0;
      return runs;
    };
    return json::parse(compare_to_json(side(1), side(2)))["kernels"][0]["verdict"];
  };
  CHECK(verdict_with(1) == "slower");
  CHECK(verdict_with(0.01) == "cannot tell");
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
  const json result =
      json::parse(compare_to_json(one_run({row("k", 3, 300, {"old"})}),
                                  one_run({row("k", 1, 100, {"new"}), row("k", 2, 200)})));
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
