// Made-up samples in each format.
#include <nlohmann/json.hpp>

#include "tests/cli/page.hpp"

namespace ko_test {
namespace {

using kokkos_overlays::profile::Function;
using kokkos_overlays::profile::Source;

Function sampled(const std::string& name, double seconds, std::optional<std::string> kernel = {}) {
  const auto samples = static_cast<std::uint64_t>(100 * seconds);
  return {name, "/opt/app", {"assemble"}, std::move(kernel), samples, seconds};
}

/// The region has `host` seconds of host code, and a kernel of 2 s.
Profile sampled_profile(double host, double in_row, std::uint64_t rank = 0,
                        std::uint64_t ranks = 1) {
  Profile run = whole_profile_of({host_kernel("flux", 2, 1000, {"assemble"})}, rank, ranks);
  add_region(run, {"assemble"}, host);
  run.cpu_rate = 100;
  run.functions = {sampled("row(int)", in_row), sampled("<b>;x", 1), sampled("body", 1.5, "flux"),
                   sampled("(unknown)", 0.5, "flux")};
  run.functions[0].source = Source{"/src/fem.cpp", 12};
  run.functions[2].addresses = {{"a+1", 100, Source{"/src/flux.cpp", 7}},
                                {"a+2", 20, Source{"/src/flux.cpp", 7}}};
  run.functions[3].module = "/usr/lib/libgomp.so.1";
  return balanced(run);
}

TEST_CASE("the table, the tree, the exports and the page divide the host code alike") {
  const Workspace work;
  work.save("run/0.json", sampled_profile(8, 4));
  const std::string table = work.output({"report", "run", "--by", "kernel"});
  CHECK(line_starting(table, "row(int)") ==
        "row(int) 4.00 s 40.0% -9.6% +10% 400 assemble fem.cpp:12");
  CHECK(line_starting(table, "(no samples)") == "(no samples) 3.00 s 30.0% 0 assemble");
  CHECK_THAT(line_starting(table, "flux.cpp:7"), Has(" 60.0% "));
  CHECK_THAT(line_starting(table, "(OpenMP barriers)"), Has(" 25.0% "));
  CHECK_THAT(work.output({"report", "run", "--by", "region"}), Has("\n    row(int) "));
  CHECK(work.output({"report", "run", "--format", "folded"}) ==
        "assemble;(host code);row(int) 4000000000\nassemble;(host code);(no samples) 3000000000\n"
        "assemble;(host code);<b>:x 1000000000\nassemble;flux 2000000000\n");
  const auto region = nlohmann::json::parse(
      work.output({"report", "run", "--format", "hatchet"}))[0]["children"][0];
  double parts = region["metrics"]["time"];
  for (const auto& child : region["children"]) parts += child["metrics"]["time"].get<double>();
  CHECK((region["children"].size() == 4 && parts == 10));
  CHECK_THAT(work.output({"report", "run", "--by", "function", "--format", "csv"}),
             Has(R"x("row(int)","/opt/app","assemble",,400,4)x"));
  SKIP_UNLESS(!browser().empty(), "no Chromium");
  CHECK(seen_in_page(work, R"x(see(extent(frameNamed("row(int)"))); see(all("b").length);
                              see(texts("#functions tbody td.name"));)x") ==
        Words{"[0,40]", "0", R"x(["row(int)","(no samples)","<b>;x"])x"});
}

TEST_CASE("functions that have more samples than time fit into the tree, and ranks are summed") {
  const Workspace work;
  for (const std::uint64_t rank : {0, 1})
    work.save("run/" + std::to_string(rank) + ".json", sampled_profile(4, 4, rank, 2));
  CHECK_THAT(work.output({"report", "run", "--format", "folded"}),
             Has("row(int) 6400000000\n") && !Has("no samples"));
  const std::string table = work.output({"report", "run", "--by", "kernel"});
  CHECK_THAT(line_starting(table, "row(int)"), Has(" 8.00 s "));
  CHECK_THAT(line_starting(table, "flux.cpp:7"), Has(" 60.0% ") && Has(" 240"));
}

TEST_CASE("if a rank took no samples, its host code is not shown as unsampled") {
  const Workspace work;
  Profile refused = sampled_profile(8, 4, 1, 2);
  refused.functions.clear();
  refused.cpu_rate.reset();
  refused.cpu_missed = "refused";
  work.save("run/0.json", sampled_profile(8, 4, 0, 2));
  work.save("run/1.json", refused);
  CHECK_THAT(work.output({"report", "run"}), Has("not sampled: refused.") && !Has("(no samples)"));
}

TEST_CASE("diff names the function that grew") {
  const Workspace work;
  work.save("before.json", sampled_profile(5, 4));
  work.save("after.json", sampled_profile(21, 20));
  const std::string table = work.output({"diff", "before.json", "after.json"});
  CHECK_THAT(line_starting(table, "row(int)"), Has("4.00 s 20.0 s") && Has("slower"));
  CHECK_THAT(line_starting(table, "<b>;x"), Has("within error"));
  CHECK_THAT(squeezed(table), Has("'row(int)' grew most, by 16.0 s."));
}

}  // namespace
}  // namespace ko_test
