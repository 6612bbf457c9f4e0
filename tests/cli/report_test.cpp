// The formats of report, apart from the page.
#include "tests/cli/support.hpp"

using namespace ko_test;

namespace {

Profile solver() {
  return profile_of({row("axpy", 1, 1000, {"solve", "cg"}), row("spmv", 6, 500, {"solve", "cg"}),
                     row("axpy", 0.5, 250, {"setup"}), row("init", 2.5, 1), row("rare", {}, 3)});
}

/// The first word of each line between the titles and the total, with its indent.
Words first_column(const std::string& table) {
  const Words lines = lines_of(table);
  Words names;
  const std::size_t titles = occurrences(table.substr(0, table.find(" Share ")), "\n");
  for (std::size_t i = titles + 1; !text::starts_with(lines.at(i), "Total"); ++i) {
    names.push_back(lines[i].substr(0, lines[i].find(' ', lines[i].find_first_not_of(' '))));
  }
  return names;
}

}  // namespace

TEST_CASE("the table ranks kernels, each summed over its regions") {
  const Workspace work;
  work.save("p.json", solver());
  const std::string table = work.output({"report", "p.json"});
  CHECK(first_column(table) == Words{"spmv", "init", "axpy", "rare"});
  CHECK(line_starting(table, "Kernel") == "Kernel Time Share 95% interval Launches Per launch");
  CHECK(line_starting(table, "axpy") == "axpy 1.50 s 15.0% -1.0% +1.0% 1250 1.20 ms");
  CHECK(line_starting(table, "Total") == "Total >10.0 s 100.0% -1.0% +1.0% 1754");
}

TEST_CASE("the table shows the tree of regions") {
  const Workspace work;
  work.save("p.json", solver());
  const std::string table = work.output({"report", "p.json", "--by", "region"});
  CHECK(first_column(table) ==
        Words{"solve/", "  cg/", "    spmv", "    axpy", "init", "setup/", "  axpy", "rare"});
  CHECK(line_starting(table, "solve/") == "solve/ 7.00 s 70.0% -1.0% +1.0% 1500");
}

TEST_CASE("the kernels that top leaves out are summed in one line") {
  const Workspace work;
  work.save("p.json", solver());
  CHECK_THAT(line_starting(work.output({"report", "p.json", "--top", "1"}), "(3 more:"),
             Has(">4.00 s 40.0%"));
  CHECK(first_column(work.output({"report", "p.json", "--top", "2", "--by", "region"})) ==
        Words{"solve/", "  cg/", "    spmv", "    (1", "init", "(2"});
}

TEST_CASE("exact, unbounded, latency-bound and same-named rows are marked") {
  Row exact = row("exact", 1, 1);
  exact.seconds_low = exact.seconds_high = 1;
  Row tiny = row("tiny", 2000, 1000000000);
  tiny.latency_bound = true;
  Row twin = row("few", 2);
  twin.kind = "reduce";
  const Workspace work;
  work.save("p.json", profile_of({exact, tiny, twin, without_bounds(row("few", 4))}));
  const std::string table = work.output({"report", "p.json"});
  CHECK_THAT(line_starting(table, "exact"), Has("% exact 1"));
  CHECK_THAT(line_starting(table, "tiny"), Has("2.00 us*"));
  CHECK(line_starting(table, "few (for, Cuda)") == "few (for, Cuda) 4.00 s 0.2% - 1000 4.00 ms");
  CHECK_THAT(table,
             Has("few (reduce, Cuda)") && Has("* Latency-bound") && Has("exceeds wall time"));
}

TEST_CASE("tables fit the width, whatever the names and the depth") {
  std::string chinese;
  for (int i = 0; i < 200; ++i) chinese += "核";
  const Workspace work;
  for (const std::uint64_t rank : {0, 1}) {
    Profile part = profile_of({row("begin" + std::string(100000, 'x') + "end", 5), row(chinese, 2),
                               row("deep", 1, 1, Words(64, "region")), row(chinese + "2", {})},
                              rank, 2);
    part.command = {chinese};
    work.save("run/" + std::to_string(rank) + ".json", part);
  }
  const std::size_t width = GENERATE(30, 45, 80, 200);
  for (const Words& call : {Words{"report", "run"}, Words{"report", "run", "--by", "region"},
                            Words{"diff", "run", "run", "--fail-above", "5%"}}) {
    const std::string table = work.output(call, {{"COLUMNS", std::to_string(width)}});
    CHECK_THAT(table, Has("begin") && Has("end ") && Has("核"));
    for (const std::string& line : lines_of(table)) {
      // Three bytes, two cells.
      CHECK(line.size() - occurrences(line, "核") <= width);
    }
  }
}

TEST_CASE("no format passes a name's control characters on") {
  const std::string hostile = "a\x1b[2J\r\n\xc2\x9b\x7fz";
  Profile profile = profile_of({row(hostile, 1, 1, {hostile}), row(hostile + "2", {})});
  profile.command = {hostile};
  profile.mode = profile.kernels[0].kind = hostile;
  const Workspace work;
  work.save("p.json", profile);
  std::vector<Words> calls{{"report", "p.json", "--by", "region"}};
  for (const std::string format : {"table", "html", "csv", "json", "folded", "hatchet"}) {
    calls.push_back({"report", "p.json", "--format", format});
  }
  for (const std::string format : {"table", "json"}) {
    calls.push_back({"diff", "p.json", "p.json", "--format", format});
  }
  for (const Words& call : calls) {
    const Outcome outcome = work.overlay(call);
    INFO(text::join(call, " "));
    CHECK_THAT(outcome.out, Has("[2J"));
    CHECK((outcome.out + outcome.err).find_first_of("\x1b\r\x9b\x7f") == std::string::npos);
  }
}

TEST_CASE("CSV has a line for each row, with empty cells for what is unknown") {
  const Workspace work;
  work.save("p.json", solver());
  const Words lines = lines_of(work.output({"report", "p.json", "--format", "csv"}));
  REQUIRE(lines.size() == 6);
  CHECK(lines[1] ==
        R"("spmv","for","Cuda","solve/cg",500,50,6,5.94,6.06,0.6,0.012,false,false,,,,)");
  CHECK(lines[5] == R"("rare","for","Cuda","",3,0,,,,,,false,false,,,,)");
  CHECK(occurrences(lines[0], ",") == occurrences(lines[5], ","));
  CHECK_THAT(work.output({"report", "p.json", "--format", "csv", "--by", "kernel"}),
             Has(R"("axpy","for","Cuda","",1250,125,1.5,)"));
}

TEST_CASE("no name is a formula in CSV") {
  const std::string name = GENERATE("=1+1", "+1", "-1", "@SUM(A1)", "  =1");
  const Workspace work;
  work.save("p.json", profile_of({row(name, 2, 1, {name}), row("a\",=1,\"b", 1)}));
  const std::string csv = work.output({"report", "p.json", "--format", "csv"});
  CHECK(occurrences(csv, "\"'" + name + "\",") == 2);
  CHECK_THAT(csv, Has(R"("a"",=1,""b",)"));
}

TEST_CASE("folded stacks give each timed row its nanoseconds") {
  const Workspace work;
  work.save("p.json",
            profile_of({row("a;b", 2, 1, {"solve", ""}), row("c d", 3e-6), row("e", {})}));
  const Outcome outcome = work.overlay({"report", "p.json", "--format", "folded"});
  CHECK(outcome.out == "solve;(unnamed);a:b 2000000000\nc d 3000\n");
  CHECK_THAT(outcome.err, Has("Never timed: 'e'"));
}

TEST_CASE("no folded stack ends in a number that a flame graph would take for a count") {
  const Workspace work;
  work.save("p.json", profile_of({row("RK stage 1", 3, 1, {"step 2"}), row("RK stage 2 ", 2),
                                  row("dt 0.5", 1), row("7", 0.5)}));
  CHECK(work.output({"report", "p.json", "--format", "folded"}) ==
        "step 2;RK stage_1 3000000000\nRK stage_2 2000000000\ndt_0.5 1000000000\n7 500000000\n");
}

TEST_CASE("Hatchet loads the tree and adds it up to the same times") {
  const std::string python = in_source(".venv/bin/python");
  SKIP_UNLESS(std::filesystem::exists(python), "no .venv with requirements-dev.txt installed");
  const Workspace work;
  Profile profile = solver();
  profile.kernels.push_back(row("", 0.25, 4, {"核"}));
  work.save("p.json", profile);
  work.output({"report", "p.json", "--format", "hatchet", "-o", "tree.json"});
  const Outcome loaded = work.run({python, in_source("tests/cli/load_in_hatchet.py"), "tree.json"},
                                  {{"PYTHONIOENCODING", "utf-8"}});
  INFO(loaded.err);
  REQUIRE(loaded.status == 0);
  CHECK(lines_of(loaded.out) == Words{"(run) 10.25 10.25 1758", "(run)/init 2.5 2.5 1",
                                      "(run)/rare nan nan 3", "(run)/setup 0.5 0.5 250",
                                      "(run)/setup/axpy 0.5 0.5 250", "(run)/solve 7 7 1500",
                                      "(run)/solve/cg 7 7 1500", "(run)/solve/cg/axpy 1 1 1000",
                                      "(run)/solve/cg/spmv 6 6 500", "(run)/核 0.25 0.25 4",
                                      "(run)/核/(unnamed) 0.25 0.25 4"});
}

TEST_CASE("Hatchet adds the tree of a whole run up to the wall time") {
  const std::string python = in_source(".venv/bin/python");
  SKIP_UNLESS(std::filesystem::exists(python), "no .venv with requirements-dev.txt installed");
  const Workspace work;
  work.save("p.json", device_solver());
  work.output({"report", "p.json", "--format", "hatchet", "-o", "tree.json"});
  const Outcome loaded = work.run({python, in_source("tests/cli/load_in_hatchet.py"), "tree.json"});
  CHECK(lines_of(loaded.out) ==
        Words{"(run) 10 10 1005", "(run)/setup 3.25 3.25 5", "(run)/setup/fill 0.25 0.25 5",
              "(run)/setup/x 1 1 0", "(run)/solve 5.75 5.75 1000",
              "(run)/solve/cg 1.125 1.125 1000", "(run)/solve/cg/(sampler's fences) 0.25 0.25 0",
              "(run)/solve/cg/spmv 0.5 0.5 1000", "(run)/solve/end of step 4 4 0"});
  CHECK_THAT(read_file(work / "tree.json"), Has(R"x("device time":6.0,"device time (inc)":6.0)x"));
}

TEST_CASE("a run without kernels is reported in every format") {
  const Workspace work;
  work.save("p.json", profile_of({}));
  for (const std::string format : {"table", "html", "csv", "json", "folded", "hatchet"}) {
    const Outcome outcome = work.overlay({"report", "p.json", "--format", format});
    CHECK(outcome.status == 0);
    CHECK_THAT(outcome.out + outcome.err, Has("No kernel was launched"));
  }
}

TEST_CASE("the output's extension chooses the format unless one is given") {
  const Workspace work;
  work.save("p.json", solver());
  CHECK(work.output({"report", "p.json", "-o", "a.CSV"}).empty());
  CHECK(read_file(work / "a.CSV") == work.output({"report", "p.json", "--format", "csv"}));
  work.output({"report", "p.json", "-o", "b.csv", "--format", "Table"});
  CHECK(read_file(work / "b.csv") == work.output({"report", "p.json", "-o", "-"}));
}

TEST_CASE("the output never replaces an input, and a failure leaves the old output") {
  const Workspace work;
  work.save("run/p.json", solver());
  work.save("old.html", "old");
  work.save("bad.json", "{");
  std::filesystem::create_symlink("run/p.json", work / "link");
  for (const std::string output : {"run/p.json", "run/../run/p.json", "link"}) {
    CHECK_THAT(work.refusal({"report", "run", "-o", output}), Has("would overwrite the input"));
  }
  work.refusal({"report", "bad.json", "-o", "old.html"});
  CHECK(read_file(work / "run/p.json") == json_of(solver()));
  CHECK(read_file(work / "old.html") == "old");
  CHECK(work.files() == Words{"bad.json", "link", "old.html", "run"});
}

TEST_CASE("the output may be a pipe") {
  const Workspace work;
  work.save("p.json", solver());
  const char* script = R"(mkfifo pipe; cat pipe & "$0" report p.json -o pipe; wait)";
  CHECK(work.run({"sh", "-c", script, overlay_command()}).out == work.output({"report", "p.json"}));
}

TEST_CASE("an output that cannot be written is an error") {
  const Workspace work;
  work.save("p.json", solver());
  CHECK_THAT(work.refusal({"report", "p.json", "-o", "none/r.html"}), Has("'none/r.html'"));
  const Outcome full = work.run({"sh", "-c", "\"$0\" report p.json >/dev/full", overlay_command()});
  CHECK(full.status == 2);
  CHECK_THAT(full.err, Has("No space left"));
}
