// What report shows of a profile that covers the whole run.
#include <map>

#include "tests/cli/support.hpp"

using namespace ko_test;

namespace {

std::string report_of(const Profile& profile, const Words& options = {}) {
  const Workspace work;
  work.save("p.json", profile);
  return work.output(Words{"report", "p.json"} + options, {{"COLUMNS", "100"}});
}

/// The lines of the table whose title starts with `title`, with their indents.
Words table_in(const std::string& report, const std::string& title) {
  Words table;
  bool inside = false;
  for (const std::string& line : lines_of(report)) {
    if (inside && line.empty()) break;
    if (inside) table.push_back(line.substr(0, line.find_first_not_of(' ')) + squeezed(line));
    inside = inside || (text::starts_with(line, title) && text::contains(line, "  "));
  }
  return table;
}

/// The nanoseconds of each folded stack.
std::map<std::string, double> stacks_of(const Profile& profile, const Words& options = {}) {
  std::map<std::string, double> stacks;
  for (const std::string& line :
       lines_of(report_of(profile, Words{"--format", "folded"} + options))) {
    stacks[line.substr(0, line.rfind(' '))] += std::stod(line.substr(line.rfind(' ')));
  }
  return stacks;
}

double folded_seconds_of(const Profile& profile) {
  double sum = 0;
  for (const auto& [stack, nanoseconds] : stacks_of(profile)) sum += nanoseconds / 1e9;
  return sum;
}

}  // namespace

TEST_CASE("a region of host code without a kernel leads the report") {
  Profile profile = whole_profile_of({host_kernel("axpy", 0.023, 1000, {"solve"})});
  add_region(profile, {"solve"}, 0.002);
  add_region(profile, {"read mesh"}, 0.5);
  const std::string report = report_of(balanced(profile));
  CHECK(text::starts_with(
      report,
      "Host code takes 96% of the run. The largest part is the code of the region 'read mesh'"));
  CHECK(table_in(report, "Wall time") == Words{"host code 502 ms 95.6%", "kernels 23.0 ms 4.4%",
                                               "fences 0.00 s 0.0%", "copies 0.00 s 0.0%",
                                               "Total 525 ms 100.0%"});
  CHECK(table_in(report, "Region").at(0) == "read mesh 500 ms 95.2% 500 ms exact 1");
  CHECK(report.find("read mesh") < report.find("axpy"));
  CHECK(line_starting(report, "axpy") == "axpy 23.0 ms 4.4% exact 1000 23.0 us");
}

TEST_CASE("the rank that stalls in a region is named, also at 80 columns") {
  const Workspace work;
  const std::string name = "assemble " + std::string(100, 'x');
  for (const std::uint64_t rank : {0, 1}) {
    Profile part =
        whole_profile_of({host_kernel("k", rank == 0 ? 0.005 : 0.003, 9, {name})}, rank, 2);
    add_region(part, {name}, rank == 1 ? 1.992 : 0);
    work.save("run/" + std::to_string(rank) + ".json", balanced(part, rank == 0 ? 2 : 0.005));
  }
  for (const std::string by : {"kernel", "region"}) {
    const std::string report = work.output({"report", "run", "--by", by}, {{"COLUMNS", "80"}});
    CHECK_THAT(line_starting(report, "assemble"), Has("2.00 s 49.9%") && Has("+100% 1"));
    for (const std::string& line : lines_of(report)) CHECK(line.size() <= 80);
  }
}

TEST_CASE("time in which no kernel was seen shows as host code") {
  const std::string report =
      report_of(balanced(whole_profile_of({host_kernel("k", 0.002)}), 0.508));
  CHECK(table_in(report, "Wall time").at(0) == "host code 508 ms 99.6%");
  CHECK(table_in(report, "Kernel").back() == "Total 2.00 ms 0.4% exact 1000");
}

TEST_CASE("the report by kernel shows fences, copies, sections, memory and metadata") {
  const std::string report = report_of(device_solver(), {"--by", "kernel"});
  CHECK(table_in(report, "Fence") == Words{"end of step in solve 4.00 s 40.0% exact 20"});
  CHECK(table_in(report, "Copy") ==
        Words{"x (Host to Cuda) in setup 1.00 s 10.0% exact 10 640 MB"});
  CHECK(table_in(report, "Section") == Words{"coupling 500 ms 5.0% exact 20"});
  CHECK(table_in(report, "Peak memory") ==
        Words{"Cuda in setup 96.0 MB", "  x 64.0 MB", "  (other) 32.0 MB"});
  CHECK_THAT(report, Has("Kokkos Version: 4.7.1"));
  CHECK_THAT(squeezed(report), !Has("do not explain") && !Has("only kernels") && !Has("threads") &&
                                   !Has("watch thread") && !Has("folded") && !Has("too few"));
}

TEST_CASE("the device's timeline stands beside the host's, and is in no sum with it") {
  const std::string report = report_of(device_solver());
  CHECK(table_in(report, "Wall time") ==
        Words{"fences 4.25 s 42.5%", "  the sampler's own 250 ms 2.5%", "host code 4.00 s 40.0%",
              "copies 1.00 s 10.0%", "kernel launches 750 ms 7.5%", "device kernels 6.00 s 60.0%",
              "Total 10.0 s 100.0%"});
  CHECK_THAT(table_in(report, "Kernel on the device").back(), Has("Total 6.00 s"));
  CHECK_THAT(table_in(report, "Kernel on the host").back(), Has("Total 250 ms"));
  CHECK_THAT(report, !Has("6.25 s"));
}

TEST_CASE("the tree of regions has a remainder of host code at each level") {
  CHECK(table_in(report_of(device_solver(), {"--by", "region"}), "Region") ==
        Words{"solve/ 5.75 s 57.5% 6.00 s exact 1", "  fence: end of step 4.00 s 40.0% exact 20",
              "  cg/ 1.12 s 11.2% 6.00 s exact 90", "    spmv 500 ms 5.0% 6.00 s -1.0% +1.0% 1000",
              "    (host code) 375 ms 3.8%", "    (sampler's fences) 250 ms 2.5% 30",
              "  (host code) 625 ms 6.2%", "setup/ 3.25 s 32.5% exact 1",
              "  (host code) 2.00 s 20.0%", "  copy: x (Host to Cuda) 1.00 s 10.0% exact 10",
              "  fill 250 ms 2.5% exact 5", "(host code) 1.00 s 10.0%",
              "Total 10.0 s 100.0% 6.00 s"});
}

TEST_CASE("each level of the tree still adds up when top hides rows") {
  CHECK(table_in(report_of(device_solver(), {"--by", "region", "--top", "1"}), "Region") ==
        Words{"solve/ 5.75 s 57.5% 6.00 s exact 1", "  cg/ 1.12 s 11.2% 6.00 s exact 90",
              "    spmv 500 ms 5.0% 6.00 s -1.0% +1.0% 1000", "    (host code) 375 ms 3.8%",
              "    (1 more: --top 0) 250 ms 2.5%", "  (host code) 625 ms 6.2%",
              "  (1 more: --top 0) 4.00 s 40.0%", "(host code) 1.00 s 10.0%",
              "(1 more: --top 0) 3.25 s 32.5%", "Total 10.0 s 100.0% 6.00 s"});
}

TEST_CASE("the region that holds the time is listed, however many regions wrap others") {
  Profile profile = whole_profile_of({});
  Words path;
  for (const char letter : std::string("abcdefghijklmno")) {
    path.emplace_back(1, letter);
    add_region(profile, path, letter == 'o' ? 5 : 0.01);
    add_region(profile, path + Words{"small"}, 0.001);
  }
  const Words table = table_in(report_of(balanced(profile)), "Region");
  CHECK_THAT(table.at(14), Has("o 5.00 s"));
  CHECK(table.back() == "(15 more: --top 0)");
}

TEST_CASE("a region that keeps the device busy is listed, however short it is on the host") {
  CHECK(table_in(report_of(device_solver(), {"--top", "1"}), "Region").at(1) ==
        "  cg 1.12 s 11.2% 375 ms 6.00 s exact 90");
}

TEST_CASE("a wait that the kernel rows do not explain gets a note") {
  const auto report_with = [](double device_seconds, std::uint64_t fences) {
    Profile profile = whole_profile_of({device_kernel("step", device_seconds, 0.1)});
    add_fence(profile, "sync", 2, {}, fences);
    return squeezed(report_of(balanced(profile)));
  };
  CHECK_THAT(
      report_with(1, 20005),
      Has("sync 2.00 s") && Has("waited 2.00 s in fences, and the kernel rows do not explain"));
  CHECK_THAT(report_with(1.9, 20005), !Has("do not explain"));
  // Many fences on an idle device explain the wait by their own latency.
  CHECK_THAT(report_with(1, 200000), !Has("do not explain"));
}

TEST_CASE("no upper bound of a host kernel passes the wall time") {
  Row steady = host_kernel("steady", 2.5);
  steady.seconds_high = 58;
  const Profile profile = balanced(whole_profile_of({steady}), 0.5);
  CHECK_THAT(line_starting(report_of(profile), "steady"), Has("+20%"));
  CHECK_THAT(report_of(profile, {"--format", "csv"}), Has(",2.5,2.5,3,"));
}

TEST_CASE("the times of several threads are kept, with a note that they may pass the wall time") {
  Profile profile = balanced(whole_profile_of({}), 0.55);
  profile.kernels = {host_kernel("left", 0.5, 5000), host_kernel("right", 0.5, 5000)};
  profile.threads = 3;
  const std::string report = report_of(profile);
  CHECK_THAT(line_starting(report, "left"), Has("500 ms"));
  CHECK_THAT(line_starting(report, "right"), Has("500 ms"));
  CHECK_THAT(squeezed(report), Has("3 threads had spans"));
}

TEST_CASE("a kernel that holds kernels is marked, and the total counts their time once") {
  Row outer = host_kernel("outer", 0.5);
  outer.holds_kernels = true;
  outer.nested_seconds = 0.5;
  outer.self_seconds = 0;
  const Profile profile = balanced(whole_profile_of({outer, host_kernel("inner", 0.5)}));
  const std::string report = report_of(profile);
  CHECK_THAT(line_starting(report, "outer"), Has("outer (holds kernels) 500 ms"));
  CHECK(table_in(report, "Kernel").back() == "Total 500 ms 100.0% exact 2000");
  CHECK_THAT(squeezed(report), Has("which totals count once: 'outer'"));
  CHECK(folded_seconds_of(profile) == 0.5);
  CHECK(stacks_of(profile, {"--table", "kernels"}).at("outer") == 0);
}

TEST_CASE("recurring names with digits keep their rows, and folded ones get a note") {
  Profile profile = whole_profile_of({host_kernel("step #", 1, 100000)});
  profile.kernels[0].folded = true;
  for (int i = 0; i < 200; ++i) {
    profile.kernels.push_back(host_kernel("Foo<" + std::to_string(i) + ">", i == 77 ? 5 : 0.01));
  }
  const std::string report = report_of(balanced(profile), {"--by", "kernel"});
  CHECK(occurrences(report, "\nFoo<") == 200);
  CHECK_THAT(table_in(report, "Kernel").at(0), Has("Foo<77>"));
  CHECK_THAT(squeezed(report), Has("were folded, with # for the digits: 'step #'."));
}

TEST_CASE("the time per launch of a partly timed row is that of its samples") {
  Row partial = without_bounds(row("k", 0.01, 100));
  partial.samples = 5;
  partial.partial = true;
  CHECK(line_starting(report_of(profile_of({partial})), "k") == "k >10.0 ms 100.0% - 100 2.00 ms");
  CHECK_THAT(report_of(profile_of({partial}), {"--format", "csv"}), Has(",0.002,true,"));
}

TEST_CASE("samples that were lost to other threads are not called too few") {
  Row disturbed = without_bounds(row("k", 1));
  CHECK_THAT(squeezed(report_of(profile_of({disturbed}))), Has("too few") && !Has("other threads"));
  disturbed.unused_samples = 400;
  CHECK_THAT(squeezed(report_of(profile_of({disturbed}))),
             Has("other threads ran kernels at the same time") && !Has("too few"));
}

TEST_CASE("a run without the watch thread says that a long call may have been missed") {
  Profile profile = device_solver();
  profile.watched = false;
  CHECK_THAT(squeezed(report_of(profile)), Has("rare long call") && Has("may have been missed"));
}

TEST_CASE("an incomplete run names what was open, and the rank that is elsewhere comes first") {
  const Workspace work;
  for (const std::uint64_t rank : {0, 1, 2}) {
    Profile part = balanced(whole_profile_of({}, rank, 3), 9);
    part.complete = false;
    part.open.push_back({0, "region", "solve", "", {}, 8, {}});
    if (rank == 2) part.open.push_back({0, "kernel", "spmv", "Cuda", {"solve"}, 7, {}});
    work.save("run/" + std::to_string(rank) + ".json", part);
  }
  CHECK_THAT(squeezed(work.output({"report", "run"})),
             Has("Still open on rank 2: kernel 'spmv' in 'solve', for at least 7.00 s. "
                 "Still open on ranks 0-1: region 'solve', for at least 8.00 s."));
}

TEST_CASE("a profile that covers only kernels says what it lacks") {
  const Workspace work;
  work.save("p.json", profile_of({row("k", 23)}));
  CHECK_THAT(squeezed(work.output({"report", "p.json"})),
             Has("covers only kernels") && Has("2.3% of the wall time") && Has("host code"));
  CHECK_THAT(work.refusal({"report", "p.json", "--format", "csv", "--table", "regions"}),
             Has("has no table regions"));
}

TEST_CASE("folded stacks are the host's timeline, or on request the kernels' own times") {
  const std::map<std::string, double> stacks = stacks_of(device_solver());
  CHECK(stacks.at("solve;cg;spmv") == 5e8);
  CHECK(stacks.at("solve;fence: end of step") == 4e9);
  CHECK(stacks.at("setup;(host code)") == 2e9);
  CHECK(folded_seconds_of(device_solver()) == Approx(10));
  CHECK(stacks_of(device_solver(), {"--table", "kernels"}) ==
        std::map<std::string, double>{{"solve;cg;spmv", 6e9}, {"setup;fill", 2.5e8}});
}

TEST_CASE("the tree adds up to the wall time when rows did not fit under MAX_ROWS") {
  const bool in_other_region = GENERATE(false, true);
  Profile profile = whole_profile_of({host_kernel("k", 3, 10, {"a"})});
  add_region(profile, {"a"}, 1);
  profile = balanced(profile, 1);
  profile.kernels[0].regions.clear();
  (in_other_region ? profile.kernels[0].regions.emplace_back() : profile.kernels[0].name) =
      "(other)";
  CHECK(stacks_of(profile).at("a;(not listed)") == 3e9);
  CHECK(folded_seconds_of(profile) == Approx(5));
  CHECK_THAT(squeezed(report_of(profile)), Has("KOKKOS_TOOLS_SAMPLER_MAX_ROWS"));
}

TEST_CASE("rows with only their required keys, and paths without a region's row, are reported") {
  const Workspace work;
  work.save("p.json", R"({"format": "kokkos-overlay-profile", "version": 1, "complete": true,
    "rank": 0, "ranks": 1, "fenced": true, "wall_seconds": 12.5, "launches": 0, "samples": 0,
    "kernels": [], "breakdown": {"kernels": 4.1, "fences": 0.9, "copies": 0.4, "host": 7.1},
    "regions": [{"path": ["solve", "cg"], "calls": 90, "seconds": 1.9, "host_seconds": 0.4}],
    "copies": [{"from": "Host", "to": "Cuda", "label": "x", "regions": [], "calls": 20,
                "bytes": 640, "seconds": 0.4}]})");
  const std::string tree = work.output({"report", "p.json", "--by", "region"});
  CHECK_THAT(line_starting(tree, "solve/"), Has(">1.90 s"));
  CHECK_THAT(line_starting(tree, "(not listed)"), Has("1.50 s"));
  CHECK(folded_seconds_of(work.load("p.json")) == Approx(12.5));
}

TEST_CASE("CSV keeps the kernels' columns, and gives each other table on request") {
  const auto csv = [](const Words& options) {
    return lines_of(report_of(device_solver(), Words{"--format", "csv"} + options));
  };
  const std::string released = lines_of(report_of(profile_of({}), {"--format", "csv"})).at(0);
  CHECK(text::starts_with(csv({}).at(0), released + ","));
  CHECK(csv({}).at(1) == R"("spmv","for","Cuda","solve/cg",1000,100,6,5.94,6.06,0.96,0.006,)"
                         "false,false,,,,,,,0,0.5,false,0,false,,0.6,");
  CHECK(csv({"--table", "regions"}).at(0) ==
        "path,calls,samples,seconds,seconds_low,seconds_high,host_seconds,folded,untimed_calls,"
        "rank_min_seconds,rank_max_seconds,slowest_rank,imbalance,wall_share");
  const std::map<std::string, std::string> first_lines{
      {"regions", R"("solve",1,1,5.75,5.75,5.75,0.625,false,,,,,,0.575)"},
      {"sections", R"("coupling",20,0.5,)"},
      {"fences", R"("end of step","Cuda","solve",20,20,4,)"},
      {"copies", R"("Host","Cuda","x","setup",10,640000000,10,1,)"},
      {"sample_waits", R"("solve/cg",30,0.25)"},
      {"memory", R"("Cuda",96000000,"setup","[{""label"": ""x"", ""bytes"": 64000000}, )"},
      {"allocations", R"("Cuda","x",2,128000000,false)"},
      {"breakdown", R"("fences",4.25,0.425)"},
      {"metadata", R"("Kokkos Version","4.7.1")"}};
  for (const auto& [table, start] : first_lines) {
    CHECK(csv({"--table", table}).at(1).substr(0, start.size()) == start);
  }
  CHECK(csv({"--table", "open"}) == Words{"thread,kind,name,backend,regions,seconds,rank"});
}

TEST_CASE("a table is refused where it would have no effect") {
  const Workspace work;
  work.save("p.json", device_solver());
  CHECK_THAT(work.refusal({"report", "p.json", "--table", "fences"}), Has("Add --format csv"));
  CHECK_THAT(work.refusal({"report", "p.json", "--table", "fence"}), Has("fences, copies"));
  CHECK_THAT(
      work.refusal({"report", "p.json", "-o", "a.csv", "--table", "fences", "--by", "kernel"}),
      Has("--by groups kernels"));
}

TEST_CASE("no output of the whole run passes control characters on") {
  const std::string name = "=\x1b[2J\r\xc2\x9b";
  Profile profile = whole_profile_of({});
  add_region(profile, {name}, 1);
  add_fence(profile, name, 1, {name});
  add_copy(profile, name, 1, 1, {name});
  add_section(profile, name, 1, 1);
  profile.copies[0].from = profile.fences[0].backend = name;
  profile.memory.push_back({name, 1, {name}, {{name, 1}}, {}});
  profile.open.push_back({0, name, name, name, {name}, {}, {}});
  profile.metadata = {{name, name}, {"Kokkos Version", name}};
  const Workspace work;
  work.save("p.json", balanced(profile));
  std::vector<Words> forms{{"--by", "region"}};
  for (const std::string format : {"table", "html", "json", "folded", "hatchet"}) {
    forms.push_back({"--format", format});
  }
  for (const std::string table : {"regions", "fences", "copies", "memory", "open", "metadata"}) {
    forms.push_back({"--format", "csv", "--table", table});
  }
  for (const Words& form : forms) {
    const Outcome outcome = work.overlay(Words{"report", "p.json"} + form);
    INFO(text::join(form, " "));
    CHECK_THAT(outcome.out, Has("[2J"));
    CHECK((outcome.out + outcome.err).find_first_of("\x1b\r\x9b") == std::string::npos);
    if (form[1] == "csv") CHECK_THAT(outcome.out, !Has(",\"=") && !Has("\n\"="));
  }
}
