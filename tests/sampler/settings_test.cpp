#include "tests/sampler/sampled_run.hpp"
#include "tests/support/catch.hpp"

namespace ko_test {
namespace {

/// What the summary says of the mode, between its parentheses.
std::string plan_for(const Environment& environment, const char* list = "sampler") {
  const std::string err = run_chain(list, environment, numbered_launches(1)).err;
  const std::size_t start = err.find("(mode ");
  return start == std::string::npos ? err : err.substr(start + 6, err.find(')', start) - start - 6);
}

TEST_CASE("the mode follows from what is set, and from whether a tool follows") {
  CHECK(plan_for({}) == "budget, 1%");
  CHECK(plan_for({}, "sampler;passthrough") == "budget, 1%");
  CHECK(plan_for({}, "sampler;passthrough;a") == "nth, rate 101");
  CHECK(plan_for({{"SAMPLER_RATE", "7"}}) == "nth, rate 7");
  CHECK(plan_for({{"SAMPLER_BUDGET", "0.5%"}}, "sampler;a") == "budget, 0.5%");
  CHECK(plan_for({{"SAMPLER_MODE", "per-kernel"}}) == "per-kernel, rate 101");
}

TEST_CASE("sloppy but clear values work") {
  CHECK(plan_for({{"SAMPLER_MODE", " Per_Kernel\r"}, {"SAMPLER_RATE", "\t1e3 "}}) ==
        "per-kernel, rate 1000");
  CHECK(
      plan_for({{"SAMPLER_MODE", "\"RANDOM\""}, {"SAMPLER_RATE", "+5"}, {"SAMPLER_BUDGET", ""}}) ==
      "random, rate 5");
  CHECK(plan_for(
            {{"SAMPLER_BUDGET", ".5 %\r"}, {"SAMPLER_FLUSH", "30s"}, {"SAMPLER_FENCE", "Yes"}}) ==
        "budget, 0.5%");
}

TEST_CASE("the variables of kokkos-tools work, and ours win") {
  CHECK(plan_for({{"SAMPLER_SKIP", "100"}}) == "nth, rate 101");
  CHECK(plan_for({{"SAMPLER_SKIP", "0"}}) == "nth, rate 1");
  CHECK(plan_for({{"SAMPLER_SKIP", "3"}, {"SAMPLER_PROB", "40"}}) == "random, rate 2.5");
  CHECK(plan_for({{"SAMPLER_PROB", "40"}, {"SAMPLER_RATE", "9"}}) == "nth, rate 9");
  CHECK(plan_for({{"SAMPLER_PROB", "-1"}, {"SAMPLER_RATE", "9"}}) == "nth, rate 9");
  CHECK(plan_for({{"SAMPLER_SKIP", "3"}, {"SAMPLER_BUDGET", "2%"}}) == "budget, 2%");
  CHECK(plan_for({{"SAMPLER_SKIP", "3"}, {"SAMPLER_MODE", "random"}}) == "random, rate 4");

  const auto run = [](const Environment& environment) {
    return run_chain("sampler;a", environment, numbered_launches(101));
  };
  CHECK(run({{"KOKKOS_TOOLS_GLOBALFENCES", "0"}}).fences() == 0);
  CHECK(run({{"KOKKOS_TOOLS_GLOBALFENCES", "1"}}).fences() == 2);
  CHECK(run({{"KOKKOS_TOOLS_GLOBALFENCES", "0"}, {"SAMPLER_FENCE", "on"}}).fences() == 2);
  const Lines seeded = run({{"SAMPLER_PROB", "20"}, {"KOKKOS_TOOLS_RANDOM_SEED", "9"}}).kernels();
  CHECK(seeded == run({{"SAMPLER_PROB", "20"}, {"SAMPLER_SEED", "9"}}).kernels());
  CHECK(seeded != run({{"SAMPLER_PROB", "20"}}).kernels());
  CHECK_THAT(run({{"SAMPLER_VERBOSE", "2"}}).err, Has("sampler: mode nth, rate 101\n"));
}

TEST_CASE("under Kokkos 3.4, which does not read KOKKOS_TOOLS_ARGS, the sampler hands it on") {
  const auto arguments = [](std::uint64_t interface_version) {
    ChainOptions options;
    options.kokkos.interface_version = interface_version;
    return run_chain("sampler;a", {{"KOKKOS_TOOLS_ARGS", " x\t0.001"}}, numbered_launches(1),
                     options)
        .after("a parse_args ");
  };
  CHECK(arguments(20210225) == Lines{"2 x"});
  CHECK(arguments(20211015) == Lines{"1 app"});
}

TEST_CASE(
    "a bad value ends the run at start-up with the variable, its value and what is accepted") {
  const auto [name, value, cause] = GENERATE(table<std::string, std::string, std::string>(
      {{"SAMPLER_MODE", "fast", "Accepted: nth, random, per-kernel, budget."},
       {"SAMPLER_RATE", "0", "Accepted: a whole number from 1."},
       {"SAMPLER_RATE", "-3", "a whole number from 1"},
       {"SAMPLER_RATE", "10x", "a whole number from 1"},
       {"SAMPLER_RATE", "2.5", "a whole number from 1"},
       {"SAMPLER_RATE", "99999999999999999999", "a whole number from 1"},
       {"SAMPLER_RATE", "0.01", "did you mean 100?"},
       {"SAMPLER_RATE", "2%", "did you mean 50?"},
       {"SAMPLER_BUDGET", "1", "the % is required"},
       {"SAMPLER_BUDGET", "0%", "above 0%"},
       {"SAMPLER_BUDGET", "0,5%", "such as 0.5%"},
       {"SAMPLER_BUDGET", "101%", "up to 100%"},
       {"SAMPLER_FENCE", "maybe", "Accepted: on, off."},
       {"SAMPLER_REGIONS", "some", "Accepted: all, fenced, sampled, long."},
       {"SAMPLER_COVERAGE", "on", "Accepted: off, warn, error."},
       {"SAMPLER_FLUSH", "-1", "seconds"},
       {"SAMPLER_SEED", "x", "a whole number"},
       {"SAMPLER_MAX_ROWS", "0", "from 1 to"},
       {"SAMPLER_SKIP", "-1", "from 0"},
       {"SAMPLER_PROB", "0", "above 0"},
       {"SAMPLER_OUTPUT", "/no/such/p.json", "in '/no/such': No such file or directory"},
       {"SAMPLER_OUTPUT", "/", "it names a folder"},
       {"SAMPLER_OUTPUT", "/dev/null", "not a regular file"},
       {"SAMPLER_OUTPUT", "p%x", "'%x' means nothing"},
       {"SAMPLER_OUTPUT", "p%", "a lone %"},
       {"SAMPLER_OUTPUT", "%q{NOT_SET}", "'NOT_SET' is not set"},
       {"SAMPLER_OUTPUT", "%q{OPEN", "braces"},
       {"SAMPLER_OUTPUT", std::string(199, 'x') + "/", "a folder"},
       {"OVERLAY_VERBOSE", "loud", "on, off"}}));
  const ChainRun run = run_chain("passthrough;sampler;a", {{name, value}}, numbered_launches(1));
  CHECK(run.status == 2);
  CHECK(run.log.empty());
  CHECK(occurrences(run.err, "\n") == 1);
  CHECK_THAT(run.err, Has("kokkos-overlay: KOKKOS_TOOLS_" + name + "=" + value + " is not valid") &&
                          Has(cause));
}

TEST_CASE("settings that contradict each other are refused, and both are named") {
  const Environment environment = GENERATE(
      values<Environment>({{{"SAMPLER_RATE", "5"}, {"SAMPLER_BUDGET", "1%"}},
                           {{"SAMPLER_RATE", "5"}, {"SAMPLER_MODE", "budget"}},
                           {{"SAMPLER_BUDGET", "1%"}, {"SAMPLER_MODE", "random"}},
                           {{"SAMPLER_REGIONS", "fenced"}, {"SAMPLER_FENCE", "off"}},
                           {{"SAMPLER_REGIONS", "fenced"}, {"KOKKOS_TOOLS_GLOBALFENCES", "0"}}}));
  const ChainRun run = run_chain("sampler;a", environment, numbered_launches(1));
  CHECK(run.status == 2);
  for (const auto& [name, value] : environment) CHECK_THAT(run.err, Has(name + "=" += value));
}

}  // namespace
}  // namespace ko_test
