#include <random>

#include "tests/cli/page.hpp"
#include "tests/many/jobs.hpp"

namespace ko_test {
namespace {

/// Each run has 80 core seconds after its start-up, and one kind of waste.
struct Centre : Jobs {
  Centre() {
    const auto tagged = [](
                            const char* commit, const Change& more = [](Profile&) {}) {
      return [=](Profile& rank) {
        rank.tags.emplace()["commit"] = commit;
        more(rank);
      };
    };
    add("jobs/good", {{10}, {10}}, 4, tagged("c"));
    add("jobs/waits", {{10}, {5, 0, 5}}, 4, tagged("b"));
    add("jobs/serial", {{6, 4}, {6, 4}}, 4, tagged("b"));
    add("jobs/slow", {{10}, {10}}, 4,
        tagged("a", [](Profile& rank) { rank.process->startup_seconds = 1; }));
    add("jobs/deep/shared", {{10}, {10}}, 4, [](Profile& rank) {
      rank.process->most_run_queue_seconds = 5;
      rank.process->user = "=bob";
      rank.command = {"python3", "-u", "/home/bob/fit.py"};
    });
  }

  Words ranking(const Words& options = {}, const std::string& by = "run") const {
    const Json found = json(Words{"survey", "jobs"} + options);
    Words lines;
    for (const Json& row : found[by + "s"]) {
      lines.push_back(words(row[by]) + " " +
                      text::format_number(number(row["wasted_core_seconds"])) + "/" +
                      text::format_number(number(row["core_seconds"])) + " " + words(row["cause"]));
    }
    return lines;
  }
};

TEST_CASE("survey ranks runs, users and programs by their waste, and states its definition") {
  const Centre centre;
  CHECK(centre.ranking() == Words{"jobs/deep/shared 40/80 placement", "jobs/serial 24/80 host-code",
                                  "jobs/waits 20/80 mpi", "jobs/slow 8/88 startup",
                                  "jobs/good 0/80 null"});
  CHECK(centre.ranking({}, "user") == Words{"ann 52/328 host-code", "=bob 40/80 placement"});
  CHECK(centre.ranking({}, "program") == Words{"app 52/328 host-code", "fit.py 40/80 placement"});
  CHECK_THAT(squeezed(centre.output({"survey", "jobs", "--by", "user"})),
             Has("=bob 80.0 s 40.0 s 50% placement 1") && Has("Waste is the time"));
  CHECK_THAT(centre.output({"survey", "jobs", "--format", "csv"}), Has("\"'=bob\""));
}

TEST_CASE("host code is waste on one thread as far as the process slept") {
  Jobs jobs;
  jobs.add("run", {{6, 4}}, 1, [](Profile& rank) { rank.process->cpu_seconds = 7; });
  CHECK(number(jobs.json({"survey", "run"})["runs"][0]["host_code_core_seconds"]) == Approx(3));
}

TEST_CASE("survey selects runs by their start and their tags") {
  const Centre centre;
  CHECK(centre.ranking({"--since", "2026-03-04"}).size() == 2);
  CHECK(centre.ranking({"--since", "2026-03-04 00:01"}).size() == 1);
  CHECK(centre.ranking({"--since", "36500d"}).size() == 5);
  CHECK_THAT(centre.overlay({"survey", "jobs", "--since", "1h"}).err, Has("no run matches"));
  CHECK(centre.ranking({"--tag", "commit=b"}).size() == 2);
  CHECK(centre.ranking({"--tag", "commit=b", "--tag", "other=b"}).empty());
  CHECK_THAT(centre.refusal({"survey", "jobs", "--since", "March"}), Has("2026-03-01"));
  CHECK_THAT(centre.refusal({"survey", "jobs", "--tag", "commit"}), Has("NAME=VALUE"));
}

TEST_CASE("no second is wasted twice, and a merged run counts once and as its ranks do") {
  Jobs jobs;
  std::mt19937 random(1);
  const auto draw = [&] { return static_cast<double>(random() % 4); };
  constexpr std::size_t runs = 20;
  for (std::size_t run = 0; run < runs; ++run) {
    const RankTimes times{0.001, draw(), draw()};
    jobs.add("jobs/" + std::to_string(run), {times, times}, 1 + random() % 3, [&](Profile& rank) {
      rank.process->startup_seconds = draw();
      rank.process->run_queue_seconds = draw();
      rank.process->cpu_seconds = draw();
    });
  }
  const Json all = jobs.json({"survey", "jobs"})["runs"];
  for (const Json& run : all)
    CHECK(number(run["wasted_core_seconds"]) <= number(run["core_seconds"]));
  jobs.output({"report", words(all[0]["run"]), "-o", "jobs/merged.json"});
  CHECK(jobs.json({"survey", "jobs"})["runs"].size() == runs);
  CHECK(number(jobs.json({"survey", "jobs/merged.json"})["runs"][0]["wasted_core_seconds"]) ==
        Approx(number(all[0]["wasted_core_seconds"])));
}

TEST_CASE("a damaged file costs a survey one message, and an old profile has no waste of 0") {
  const Centre centre;
  centre.save("jobs/waits/p.1.json", "{\"format\": ");
  centre.save("jobs/old/p.json", profile_of({row("k", 1)}));
  const Outcome survey = centre.overlay({"survey", "jobs"});
  CHECK(survey.status == 2);
  CHECK(lines_of(survey.err).size() == 1);
  CHECK_THAT(survey.err, Has("jobs/waits/p.1.json"));
  CHECK_THAT(squeezed(survey.out), Has("6 runs") && Has("of which 20% was wasted") &&
                                       Has("jobs/waits/p.0.json * 40.0 s") &&
                                       Has("jobs/old 1000 s - - -"));
}

TEST_CASE("the page of a survey plots a program's time over commits, in the order of their runs") {
  SKIP_UNLESS(!browser().empty(), "no Chromium");
  CHECK(seen_in_page(Centre(), R"(
    see(texts("#choice option").slice(0, 2));
    see(all("circle").map((point) => hover(point).split("\n").join(" ")));)",
                     {"survey", "jobs"}) ==
        Words{R"x(["Wall time of 'app' by commit","Wall time of 'app' by date (UTC)"])x",
              R"(["c: 10.0 s jobs/good","b: 10.0 s 2 runs","a: 10.0 s jobs/slow"])"});
}

TEST_CASE("the manual's DuckDB query works on the long table") {
  const std::string python = in_source(".venv/bin/python");
  SKIP_UNLESS(std::filesystem::exists(python), "no .venv with requirements-dev.txt installed");
  const std::string page = read_file(in_source("docs/many-runs.md"));
  const std::size_t start = page.find("```sql\n") + 7;
  const Centre centre;
  centre.output({"survey", "jobs", "--table", "kernels", "--format", "csv", "-o", "kernels.csv"});
  const Outcome query =
      centre.run({python, "-c", "import duckdb, sys; print(duckdb.sql(sys.argv[1]).fetchall())",
                  page.substr(start, page.find("```", start) - start)});
  CHECK(query.out ==
        "[('a', 'flux', 20.0), ('b', 'flux', 13.5), ('c', 'flux', 20.0), (None, 'flux', 20.0)]\n");
}

}  // namespace
}  // namespace ko_test
