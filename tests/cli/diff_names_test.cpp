// How diff matches names that differ between the sides.
#include <nlohmann/json.hpp>

#include "tests/cli/diff_support.hpp"

using namespace ko_test;
using nlohmann::json;

namespace {

Runs run_of_kernels(const Words& names) {
  std::vector<Row> rows;
  for (const std::string& name : names) rows.push_back(row(name, 1));
  return one_run(rows);
}

/// Each pair as its label before, then its label after.
Words pairs_of(const Words& before, const Words& after) {
  const json result = json::parse(compare_to_json(run_of_kernels(before), run_of_kernels(after)));
  Words labels;
  for (const json& pair : result["pairs"]) labels = labels + Words{pair["before"], pair["after"]};
  return labels;
}

Runs before_fusion() { return one_run({row("scale", 0.5), row("shift", 0.5), row("dot", 1)}); }
Runs after_fusion() { return one_run({row("fused", 0.64), row("dot", 1)}); }

}  // namespace

TEST_CASE("an unlabelled kernel whose types have changed gets a note that names --group") {
  const Outcome outcome = compare(one_run({row("Apply<RangePolicy<int>>", 1)}),
                                  one_run({row("Apply<RangePolicy<long>>", 1)}));
  CHECK_THAT(squeezed(outcome.out), Has("--group NAME=REGEX compares such kernels as one"));
}

TEST_CASE("a kernel that moved three lines and became twice as slow is paired and fails") {
  const Outcome outcome = compare(one_run({row("big", 50), row("hydro.cpp::120::Update", 1)}),
                                  one_run({row("big", 50), row("hydro.cpp::123::Update", 2)}));
  CHECK(outcome.status == 1);
  CHECK_THAT(line_starting(outcome.out, "hydro.cpp::123::Update"), Has("1.00 s 2.00 s +100%"));
  CHECK_THAT(outcome.out,
             Has("Paired kernel 'hydro.cpp::120::Update' with 'hydro.cpp::123::Update'.") &&
                 Has("FAIL: 'hydro.cpp::123::Update' is slower") && !Has("Missing"));
}

TEST_CASE("labels that differ only in a position or a directory are paired") {
  const std::vector<Words> pairs{
      {"(lambda at /a/b/x.cpp:12:5)", "(lambda at /ci/job 7/b/x.cpp:15:9)"},
      {"For<(lambda at /a/x.hpp:1:2), (lambda at /a/y.cu:3:4)>",
       "For<(lambda at /b/x.hpp:1:2), (lambda at /b/y.cu:5:4)>"},
      {"fill /home/me/app-1.2/x.cc(12)", "fill ../x.cc(14)"},
      {"x.F90, line 7", "x.F90, line 8"},
      {"/old/src/x.cpp", "/new/src/x.cpp"}};
  for (const Words& pair : pairs) CHECK(pairs_of({pair[0]}, {pair[1]}) == pair);
}

TEST_CASE("labels that differ in anything else are not paired") {
  const std::vector<Words> others{{"RK stage 1", "RK stage 2"},
                                  {"Foo<3>", "Foo<4>"},
                                  {"x.cpp::1::Update", "x.cpp::2::Flux"},
                                  {"x.cpp::1::Stage1", "x.cpp::1::Stage2"},
                                  {"x1.cpp:5", "x2.cpp:5"},
                                  {"pack /a/x.cpp:5", "unpack /a/x.cpp:5"},
                                  {"fluid/update", "solid/update"}};
  for (const Words& pair : others) CHECK(pairs_of({pair[0]}, {pair[1]}).empty());
}

TEST_CASE("a moved checkout pairs all kernels, also of files with one name") {
  CHECK(pairs_of({"/old/a/x.cpp:1", "/old/a/x.cpp:2", "/old/b/x.cpp:1"},
                 {"/new/a/x.cpp:1", "/new/a/x.cpp:2", "/new/b/x.cpp:1"}) ==
        Words{"/old/a/x.cpp:1", "/new/a/x.cpp:1", "/old/a/x.cpp:2", "/new/a/x.cpp:2",
              "/old/b/x.cpp:1", "/new/b/x.cpp:1"});
}

TEST_CASE("labels are paired only if the pairing is unique") {
  CHECK(pairs_of({"x.cpp:9", "x.cpp:20"}, {"x.cpp:9", "x.cpp:23"}) ==
        Words{"x.cpp:20", "x.cpp:23"});
  CHECK(pairs_of({"x.cpp:10"}, {"x.cpp:13", "x.cpp:23"}).empty());
  CHECK(pairs_of({"x.cpp:10", "x.cpp:13"}, {"x.cpp:13", "x.cpp:16"}).empty());
  const Outcome outcome =
      compare(run_of_kernels({"x.cpp:10", "x.cpp:20"}), run_of_kernels({"x.cpp:13", "x.cpp:23"}));
  CHECK_THAT(squeezed(outcome.out), Has("no unique partner: 'x.cpp:10', 'x.cpp:20'") &&
                                        Has("Missing after the change") && !Has("Paired"));
}

TEST_CASE("the labels of regions, fences and copies are paired too") {
  const auto run = [](const std::string& label) {
    Profile profile = whole_profile_of({});
    add_region(profile, {label}, 1);
    add_region(profile, {label, "inner"}, 1);
    add_fence(profile, label, 1);
    add_copy(profile, label, 1, 100);
    return Runs{balanced(profile)};
  };
  const json result = json::parse(compare_to_json(run("x.cpp::1::Step"), run("x.cpp::2::Step")));
  CHECK(result["pairs"].size() == 3);
  CHECK(result["regions"].size() == 2);
  for (const char* table : {"regions", "fences", "copies"}) CHECK(result[table][0]["change"] == 0);
}

TEST_CASE("where only one side has folded names, both sides are folded alike") {
  const bool released = GENERATE(true, false);
  Row pattern = host_kernel("step #", 3, 3000);
  pattern.folded = !released;
  const Runs folded{released ? profile_of({pattern}) : balanced(whole_profile_of({pattern}), 999)};
  const Runs apart{balanced(whole_profile_of({host_kernel("step 1", 2), host_kernel("step 2", 2),
                                              host_kernel("step 3", 2)}),
                            999)};
  const Outcome outcome = compare(folded, apart);
  CHECK(outcome.status == 1);
  CHECK_THAT(line_starting(outcome.out, "step #"), Has("3.00 s 6.00 s +100%") && Has("FAIL"));
  CHECK_THAT(squeezed(outcome.out), Has("folded alike: 'step #'") && !Has("Missing"));
  CHECK_THAT(line_starting(compare(apart, folded).out, "step #"), Has("-50%"));
}

TEST_CASE("a group compares fused kernels, and neither it nor the total has a time per launch") {
  const Words group{"--group", "update=^(scale|shift|fused)$", "--missing", "error"};
  const Outcome outcome = compare(before_fusion(), after_fusion(), group);
  CHECK(outcome.status == 0);
  CHECK(line_starting(outcome.out, "update") ==
        "update 1.00 s 640 ms -36% -37% -35% 2000 -> 1000 - faster");
  CHECK(line_starting(outcome.out, "Total") ==
        "Total 2.00 s 1.64 s -18% -20% -16% 3000 -> 2000 - faster");
  CHECK_THAT(outcome.out, Has("Group 'update' sums 'fused', 'scale', 'shift'."));

  const json result = json::parse(compare_to_json(before_fusion(), after_fusion(), group));
  CHECK(result["total"]["after"]["seconds_per_launch"].is_null());
  CHECK(result["kernels"][1]["after"]["seconds_per_launch"].is_null());
  CHECK(result["kernels"][1]["members"] == json{"fused", "scale", "shift"});
  CHECK(compare(after_fusion(), before_fusion(), group + Words{"--fail-above", "30%"}).status == 1);
}

TEST_CASE("groups may be repeated, and take the kernel that has their name") {
  const Workspace work;
  work.save("a.json", before_fusion()[0]);
  work.save("b.json", after_fusion()[0]);
  const std::string table = work.output({"diff", "--group", "fused=scale", "--group", "fused=shift",
                                         "--group", "rest=dot|shift", "a.json", "b.json"});
  CHECK_THAT(line_starting(table, "fused"), Has("1.00 s 640 ms"));
  CHECK_THAT(line_starting(table, "rest"), Has("1.00 s 1.00 s"));
  CHECK_THAT(table, Has("stay in an earlier group: 'shift'"));
}

TEST_CASE("a group that is wrong or matches nothing is reported") {
  const auto with_group = [](const std::string& group) {
    return compare(before_fusion(), after_fusion(), {"--group", group});
  };
  for (const auto& [group, cause] :
       {std::pair("scale", "NAME=REGEX"), std::pair("=a", "NAME=REGEX"),
        std::pair("g=", "NAME=REGEX"), std::pair("g=(a", "missing closing parenthesis"),
        std::pair("g=*scale*", "did you mean 'scale'?")}) {
    const Outcome outcome = with_group(group);
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.err, Has("--group") && Has(cause));
  }
  CHECK_THAT(with_group("g=absent").out, Has("Warning: --group 'g=absent' matches no kernel."));
}

TEST_CASE("a long name neither crashes nor stalls a group or the pairing") {
  std::string name;
  for (int i = 0; i < 50000; ++i) name += "a/x.cpp:1 ";
  const Runs runs = run_of_kernels({name, std::string(60, 'a') + "!"});
  CHECK_THAT(compare(runs, runs, {"--group", "g=^a/.*1 $"}).out, Has("Group 'g' sums 'x.cpp:1"));
  CHECK(pairs_of({name + "y.cpp:1"}, {name + "y.cpp:2"}).size() == 2);
  const Outcome runaway = compare(runs, runs, {"--group", "g=^(a+)+$"});
  CHECK(runaway.status == 2);
  CHECK_THAT(runaway.err, Has("backtracks too much on the kernel 'aaaa"));
}
