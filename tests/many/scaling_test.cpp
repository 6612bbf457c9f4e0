#include "tests/cli/page.hpp"
#include "tests/many/jobs.hpp"

namespace ko_test {
namespace {

std::vector<RankTimes> alike(std::size_t ranks, const RankTimes& times) { return {ranks, times}; }

TEST_CASE("strong scaling gives each row's loss, and names the serial work") {
  Jobs jobs;
  jobs.add("four", alike(4, {2, 2}));
  jobs.add("one", alike(1, {8, 2}));
  jobs.add("two", alike(1, {4, 2}), 2);
  const Words command{"scaling", "four", "one", "two"};
  const Json study = jobs.json(command);
  CHECK(number(study["runs"][1]["host_threads"]) == 2);
  CHECK(number(study["runs"][2]["ranks"]) == 4);
  CHECK(number(study["runs"][2]["speedup"]) == Approx(2.5));
  CHECK(number(study["runs"][2]["efficiency"]) == Approx(0.625));
  CHECK(study["regions"][0]["path"].dump() + study["regions"][0]["seconds"].dump() ==
        R"(["setup"][2.0,2.0,2.0])");
  CHECK(number(study["regions"][0]["lost_seconds"]) == Approx(1.5));
  CHECK(number(study["kernels"][0]["lost_seconds"]) == Approx(0).margin(1e-9));
  CHECK(words(study["limit"]["cause"]) == "serial");
  CHECK_THAT(squeezed(jobs.output(command)),
             Has("setup 2.00 s 2.00 s 2.00 s 1.00 25% 1.50 s") &&
                 Has("The largest loss is in the host code of 'setup': 1.50 s."));
  CHECK_THAT(jobs.output(command + Words{"--format", "csv"}),
             Has(R"("region","setup",4,1,1,2,2,2,1,0.25,1.5)"));
}

TEST_CASE("the causes add up to the lost time, and the largest stops the scaling") {
  const auto [ranks, cause, subject] =
      GENERATE(table<std::vector<RankTimes>, std::string, std::string>(
          {{{{7, 0, 0.5}, {1, 0, 6.5}}, "imbalance", "the kernel 'flux'"},
           {{{4, 3, 0}, {4, 2, 1}}, "serial", "the host code of 'setup'"},
           {{{4, 0, 3}, {4.2, 0, 2.8}}, "communication", "MPI call 'MPI_Allreduce'"},
           {{{4.1, 0, 0}, {4.1, 0, 0}}, "null", "nothing stops"}}));
  Jobs jobs;
  jobs.add("one", {{8}});
  jobs.add("two", ranks);
  const Json limit = jobs.json({"scaling", "one", "two"})["limit"];
  CHECK(words(limit["cause"]) == cause);
  CHECK_THAT(words(limit["text"]), Has(subject));
  CHECK(number(limit["serial_seconds"]) + number(limit["imbalance_seconds"]) +
            number(limit["communication_seconds"]) ==
        Approx(number(limit["lost_seconds"])));
}

TEST_CASE("ranks that share a core are not taken for serial work") {
  Jobs jobs;
  jobs.add("one", {{8}});
  jobs.add("two", alike(2, {8}), 1, [](Profile& rank) { rank.process->run_queue_seconds = 4; });
  CHECK(words(jobs.json({"scaling", "one", "two"})["limit"]["cause"]) == "placement");
}

TEST_CASE("scaling says so if the runs are not alike, or the baseline had no core") {
  const auto [change, text] = GENERATE(table<Jobs::Change, std::string>(
      {{[](Profile& run) { run.process->run_queue_seconds = 4; },
        "shared cores slowed the baseline"},
       {[](Profile& run) { run.command.emplace_back("--small"); }, "different commands"},
       {[](Profile& run) { run.metadata["BOUNDS_CHECK"] = "yes"; }, "differ in their metadata"},
       {[](Profile& run) { run.filtered = true; }, "differ in fencing, timer or filter"}}));
  Jobs jobs;
  jobs.add("one", {{8}}, 1, change);
  jobs.add("two", alike(2, {4}), 1, [](Profile& run) { run.metadata["BOUNDS_CHECK"] = "no"; });
  const std::string table = squeezed(jobs.output({"scaling", "one", "two"}));
  CHECK_THAT(table, Has(text));
  CHECK(occurrences(table, "These runs") + occurrences(table, "distort") == 1);
}

TEST_CASE("weak scaling pools the runs of one size, with their spread") {
  Jobs jobs;
  jobs.add("one", {{8}});
  jobs.add("a", alike(2, {8, 0, 1}));
  jobs.add("b", alike(2, {8, 0, 3}));
  const Words command{"scaling", "--weak", "one", "a", "b"};
  CHECK_THAT(squeezed(jobs.output(command)),
             Has("2 ranks × 1 thread 2 10.0 s 9.00 s to 11.0 s 1.60 80%"));
  SKIP_UNLESS(!browser().empty(), "no Chromium");
  CHECK(seen_in_page(jobs, R"(
    see([all(".curve.ideal").length, hover(all("circle")[1])]);
    see(texts("#choice option").length);)",
                     command) ==
        Words{R"([1,"2 ranks × 1 thread: 10.0 s, speed-up 1.60, efficiency 80%"])", "4"});
}

TEST_CASE("scaling refuses one size, and runs that lack ranks or have not finished") {
  Jobs jobs;
  jobs.add("one", {{8}});
  jobs.add("same", {{8}});
  jobs.add("cut", alike(2, {4}), 1, [](Profile& rank) { rank.ranks = 3; });
  jobs.add("killed", alike(2, {4}), 1, [](Profile& rank) { rank.complete = false; });
  CHECK_THAT(jobs.refusal({"scaling", "one", "same"}), Has("needs two sizes"));
  CHECK_THAT(jobs.refusal({"scaling", "one", "cut"}), Has("'cut'") && Has("rank"));
  CHECK_THAT(jobs.refusal({"scaling", "one", "killed"}), Has("'killed'"));
}

}  // namespace
}  // namespace ko_test
