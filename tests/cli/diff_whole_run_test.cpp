// What diff says about wall time, regions, copies, fences and memory.
#include <nlohmann/json.hpp>

#include "tests/cli/diff_support.hpp"

using namespace ko_test;
using nlohmann::json;

namespace {

Runs host_runs(const std::vector<double>& seconds) {
  Runs runs;
  for (const double time : seconds) runs.push_back(balanced(whole_profile_of({}), time));
  return runs;
}

/// A run of 1 s, or of 20 s with the added copies.
Runs solver(bool added_copies) {
  Profile profile = whole_profile_of({host_kernel("axpy", 0.6, 1000, {"solve"})});
  add_region(profile, {"solve"}, 0.2);
  add_copy(profile, "b", 0.1, 1'000'000);
  add_fence(profile, "end of step", 0.1, {"solve"}, added_copies ? 60 : 20);
  if (added_copies) add_copy(profile, "mirror", 19, 64'000'000'000, {"solve"});
  profile.memory.emplace_back().space = "Cuda";
  profile.memory.back().peak_bytes = added_copies ? 96'000'000 : 64'000'000;
  return {balanced(profile)};
}

/// The last rank stalls in `assemble`, and the others wait for it in `exchange`.
void save_ranks(const Workspace& work, const std::string& folder, std::uint64_t ranks,
                double stall) {
  for (std::uint64_t rank = 0; rank < ranks; ++rank) {
    Profile profile = whole_profile_of({host_kernel("k", 1)}, rank, ranks);
    const bool stalls = rank == ranks - 1;
    add_region(profile, {"assemble"}, 0.008 + (stalls ? stall : 0));
    add_region(profile, {"exchange"}, 0.008 + (stalls ? 0 : stall));
    work.save(folder + "/" + std::to_string(rank) + ".json", balanced(profile));
  }
}

Runs nested_run() {
  Row outer = host_kernel("outer", 0.5);
  outer.holds_kernels = true;
  outer.nested_seconds = 0.5;
  outer.self_seconds = 0;
  return {balanced(whole_profile_of({outer, host_kernel("inner", 0.5)}))};
}

}  // namespace

TEST_CASE("added copies that make a run 20 times longer fail, and are named") {
  const Outcome outcome = compare(solver(false), solver(true), {"--fail-above", "5%"}, 80);
  INFO(outcome.out);
  CHECK(outcome.status == 1);
  CHECK_THAT(squeezed(outcome.out),
             Has("FAIL: The whole run is slower") &&
                 Has("growth is +19.0 s in copies to 'mirror' from Host to Cuda."));
  CHECK(squeezed(lines_of(outcome.out).at(3)) ==
        "Wall time 1.00 s 20.0 s x20 x16 x25 FAIL: slower");
  CHECK_THAT(line_starting(outcome.out, "copies"), Has("100 ms 19.1 s"));
  CHECK(line_starting(outcome.out, "solve") == "solve 900 ms 19.9 s x22 1 slower");
  CHECK_THAT(line_starting(outcome.out, "All copies"), Has("1.00 MB -> 64.0 GB"));
  CHECK_THAT(line_starting(outcome.out, "end of step"), Has("20 -> 60"));
  CHECK(line_starting(outcome.out, "Cuda") == "Cuda 64.0 MB 96.0 MB +50%");
  for (const std::string& line : lines_of(outcome.out)) CHECK(line.size() <= 80);

  CHECK(compare(solver(true), solver(false), {"--fail-above", "0%", "--missing", "error"}).status ==
        0);
  const Outcome ungated = compare(solver(false), solver(true), {});
  CHECK(ungated.status == 0);
  CHECK_THAT(squeezed(ungated.out), Has("copies to 'mirror'"));
}

TEST_CASE("the JSON of diff holds the whole run") {
  const json result = json::parse(compare_to_json(solver(false), solver(true)));
  CHECK(result["wall"]["failed"] == true);
  CHECK(result["wall"]["change"].get<double>() == Approx(19));
  CHECK(result["total"]["failed"] == false);
  CHECK(result["causes"] == json::parse(R"([{"kind": "copy", "label": "mirror", "from": "Host",
      "to": "Cuda", "added_seconds": 19, "slowest_rank": null}])"));
  CHECK(result["breakdown"]["copies"]["after"]["seconds"].get<double>() == Approx(19.1));
  CHECK(result["regions"][0]["path"] == json{"solve"});
  CHECK(result["regions"][0]["after"]["host_seconds"] == 0.2);
  CHECK(result["copies"][0]["verdict"] == "new");
  CHECK(result["copy_total"]["after"]["bytes"] == 64'001'000'000);
  CHECK(result["fences"][0]["before"]["calls"] == 20);
  CHECK(result["fence_total"]["after"]["calls"] == 60);
  CHECK(result["memory"][0]["change"] == 0.5);
}

TEST_CASE("a rank that stalls in host code fails, and is named before the ranks that wait") {
  const std::uint64_t ranks = GENERATE(2, 16);
  const Workspace work;
  save_ranks(work, "before", ranks, 0);
  save_ranks(work, "after", ranks, 2);
  const Outcome outcome = work.overlay({"diff", "before", "after", "--fail-above", "5%"});
  const std::string rank = "rank " + std::to_string(ranks - 1);
  CHECK(outcome.status == 1);
  CHECK_THAT(line_starting(outcome.out, "assemble"), Has(rank));
  CHECK_THAT(squeezed(outcome.out),
             Has("is +2.00 s in the host code of region 'assemble' (slowest: " + rank + ")"));
}

TEST_CASE("host code that only moved into a new region is not the cause") {
  Profile before = whole_profile_of({});
  add_region(before, {"solve"}, 5);
  add_region(before, {"io"}, 1);
  Profile after = whole_profile_of({});
  add_region(after, {"main"}, 9);
  add_region(after, {"main", "solve"}, 5);
  add_region(after, {"main", "io"}, 5);
  const json result = json::parse(compare_to_json({balanced(before, 9)}, {balanced(after)}));
  REQUIRE(result["causes"].size() == 1);
  CHECK(result["causes"][0]["path"] == json{"main", "io"});
  CHECK(result["causes"][0]["added_seconds"] == 4);
}

TEST_CASE("with one run a side the wall time must pass the limit by more than the usual noise") {
  const Outcome close = compare(host_runs({10}), host_runs({13.1}));
  CHECK(close.status == 0);
  CHECK_THAT(squeezed(close.out), Has("cannot tell whether the limit holds for 'Wall time'."));
  const Outcome over = compare(host_runs({10}), host_runs({13.2}));
  CHECK(over.status == 1);
  CHECK_THAT(squeezed(over.out), Has("+3.20 s in host code outside any region"));
  CHECK(compare(host_runs({0.005}), host_runs({0.02})).status == 0);
  CHECK(compare(host_runs({0.005}), host_runs({0.1})).status == 1);
}

TEST_CASE("with three runs a side the measured noise of the wall time decides") {
  CHECK(compare(host_runs({9.99, 10, 10.01}), host_runs({10.69, 10.7, 10.71})).status == 1);
  CHECK(compare(host_runs({7, 10, 13}), host_runs({10, 13, 16})).status == 0);
}

TEST_CASE("the parts of the wall time carry the sampling error of their rows") {
  const auto run = [](double kernel_seconds) {
    Row kernel = host_kernel("k", kernel_seconds);
    kernel.seconds_low = 1;
    kernel.seconds_high = 9;
    return Runs{balanced(whole_profile_of({kernel}), 10 - kernel_seconds)};
  };
  const json parts = json::parse(compare_to_json(run(2), run(8)))["breakdown"];
  CHECK(parts["kernels"]["verdict"] == "within error");
  CHECK(parts["host"]["verdict"] == "within error");
}

TEST_CASE("nested kernels count once in the total and in a group") {
  const std::string table = compare(nested_run(), nested_run(), {}).out;
  CHECK_THAT(line_starting(table, "outer"), Has("500 ms 500 ms"));
  CHECK_THAT(line_starting(table, "Total"), Has("500 ms 500 ms"));
  CHECK_THAT(line_starting(compare(nested_run(), nested_run(), {"--group", "both=er"}).out, "both"),
             Has("500 ms 500 ms"));
}

TEST_CASE("a released profile is compared with a new one as far as it can be") {
  Runs released = one_run({host_kernel("axpy", 0.6)});
  released[0].wall_seconds = 1;
  const Outcome same = compare(released, solver(false));
  CHECK(same.status == 0);
  CHECK_THAT(line_starting(same.out, "axpy"), Has("600 ms 600 ms"));
  CHECK_THAT(
      squeezed(same.out),
      Has("regions, copies, fences and memory could not be compared, because 'before0.json'") &&
          !Has("end of step"));
  const json slower = json::parse(compare_to_json(released, solver(true)));
  CHECK(slower["wall"]["failed"] == true);
  CHECK(slower["causes"].empty());
  for (const char* key : {"breakdown", "regions", "copies", "fences", "memory"}) {
    CHECK(slower.at(key).is_null());
  }
}

TEST_CASE("a released profile, which counts nested kernels twice, is no slowdown") {
  Runs released = one_run({host_kernel("outer", 0.5), host_kernel("inner", 0.5)});
  released[0].wall_seconds = 0.5;
  const Outcome outcome = compare(nested_run(), released);
  CHECK(outcome.status == 0);
  CHECK_THAT(squeezed(outcome.out), Has("count twice in the totals of both sides"));
}

TEST_CASE("a long table keeps the rows that changed most, and says how many it leaves out") {
  const auto run = [](std::uint64_t calls) {
    Profile profile = whole_profile_of({});
    for (int i = 0; i < 30; ++i) add_fence(profile, "f" + std::to_string(i), 1);
    add_fence(profile, "short", 0.001, {}, calls);
    return Runs{balanced(profile)};
  };
  const std::string table = compare(run(1), run(5000)).out;
  CHECK_THAT(line_starting(table, "short"), Has("1 -> 5000"));
  CHECK_THAT(table, Has("(25 more in --format json)"));
}
