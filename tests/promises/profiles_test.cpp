// Profiles that release 0.1 wrote keep opening, with all their values. data/README.md lists them.
#include <map>
#include <sstream>

#include "tests/promises/released_files.hpp"

namespace ko_test {
namespace {

/// The release counted the timed launches of a partial row among its untimed ones, and divided its
/// time by all of them. Both were wrong, so the right values are expected in their place.
json corrected(json rows) {
  for (json& row : rows) {
    if (row.at("partial") == false) continue;
    const int samples = row.at("samples");
    if (row.contains("untimed_launches")) {
      row["untimed_launches"] = row.at("launches").get<int>() - samples;
    }
    if (row.contains("seconds_per_launch")) {
      row["seconds_per_launch"] = row.at("seconds").get<double>() / samples;
    }
  }
  return rows;
}

json released(const std::string& run) {
  json profile = json::parse(read_file(data(run + ".json")));
  profile["kernels"] = corrected(profile.at("kernels"));
  return profile;
}

json released_csv(const std::string& run) {
  return corrected(parse_csv(read_file(data(run + ".csv"))));
}

/// `region;region;kernel`
std::string path_of(const json& row) {
  std::string path;
  for (const json& region : row.at("regions")) path += region.get<std::string>() + ";";
  return path + row.at("name").get<std::string>();
}

void collect_kernels(const json& node, const std::string& path,
                     std::map<std::string, json>& found) {
  for (const json& child : node.value("children", json::array())) {
    const std::string name = path + child.at("frame").at("name").get<std::string>();
    if (child.at("frame").at("type") == "kernel") found[name] = child.at("metrics");
    collect_kernels(child, name + ";", found);
  }
}

#define EACH_RUN std::string(GENERATE("single", "killed", "budget", "merged"))

TEST_CASE("a released profile keeps every key and value in the JSON report") {
  const std::string run = EACH_RUN;
  CAPTURE(run);
  const json expected = released(run);
  const json actual = json::parse(report(run + ".json", "json"));
  check_holds(actual, expected);
  CHECK(actual.at("kernels").size() == expected.at("kernels").size());
}

TEST_CASE("released ranks merge to what the release merged them to") {
  check_holds(json::parse(report("ranks", "json")), released("merged"));
  check_holds(parse_csv(report("ranks/p.json", "csv")), released_csv("merged"));
}

TEST_CASE("every released CSV column keeps its value") {
  const std::string run = EACH_RUN;
  CAPTURE(run);
  const json expected = released_csv(run);
  REQUIRE(expected.size() == released(run).at("kernels").size());
  check_holds(parse_csv(report(run + ".json", "csv")), expected);
}

TEST_CASE("folded stacks and the Hatchet tree hold each kernel of a released profile") {
  const std::string run = EACH_RUN;
  std::map<std::string, double> folded;
  std::istringstream lines(report(run + ".json", "folded"));
  for (std::string line; std::getline(lines, line);) {
    folded[line.substr(0, line.rfind(' '))] = std::stod(line.substr(line.rfind(' ')));
  }
  std::map<std::string, json> tree;
  collect_kernels(json::parse(report(run + ".json", "hatchet")).at(0), "", tree);

  const json profile = released(run);
  CHECK(tree.size() == profile.at("kernels").size());
  for (const json& row : profile.at("kernels")) {
    const std::string path = path_of(row);
    CAPTURE(run, path);
    check_holds(tree.at(path), {{"launches", row.at("launches")}});
    if (row.at("seconds").is_null()) {
      CHECK(folded.count(path) == 0);
      check_holds(tree.at(path), {{"untimed launches (inc)", row.at("launches")}});
    } else {
      CHECK(folded.at(path) == Approx(1e9 * row.at("seconds").get<double>()).margin(1));
      check_holds(tree.at(path), {{"time", row.at("seconds")}});
    }
  }
}

TEST_CASE("the table and the page show the kernels, regions and gaps of a released profile") {
  const std::string format = GENERATE("table", "html");
  const auto shown = [&](const std::string& run) {
    return format == "html" ? report(run, format) : overlay({"report", run, "--by", "region"}).out;
  };
  const std::string single = shown("single.json");
  for (const char* part : {"solve", "axpy", "93.9 ms", "dot", "53.6 ms", "norm", "3.21 ms",
                           ">576 us", "'pack'", "'unpack'"}) {
    CHECK_THAT(single, Has(part));
  }
  CHECK_THAT(shown("merged.json"), Has("3 ranks") && Has("366 ms") && Has("+44%"));
  CHECK_THAT(shown("killed.json"), Has("incomplete") && Has("138 ms"));
  CHECK_THAT(shown("budget.json"), Has("axpby") && Has("427 us"));
}

TEST_CASE("diff finds the slowdown between two released profiles") {
  const Outcome outcome =
      overlay({"diff", "single.json", "slower.json", "--fail-above", "5%", "--format", "json"});
  CHECK(outcome.status == 1);
  check_holds(json::parse(outcome.out), json::parse(R"({
    "format": "kokkos-overlay-diff", "version": 1, "passed": false, "fail_above": 0.05,
    "runs_before": 1, "runs_after": 1, "noise_known": false,
    "total": {"verdict": "slower", "gated": true, "failed": true, "change": 0.9613419138701,
              "change_low": 0.9465591155859, "change_high": 0.9800543278572,
              "before": {"launches": 405.0, "seconds": 0.1593023561983},
              "after": {"launches": 405.0, "seconds": 0.3124463881901}},
    "kernels": [
      {"name": "axpy", "verdict": "slower", "failed": true, "change": 1.082387055645,
       "change_low": 1.069549929625, "change_high": 1.097420696413,
       "before": {"launches": 200.0, "seconds_per_launch": 0.0004697135502893}},
      {"name": "norm", "gated": true, "failed": false, "change": 0.003805461021813},
      {"name": "pack", "verdict": "cannot tell", "failed": false, "change": null},
      {"name": "unpack", "verdict": "cannot tell", "before": {"launches": 2.0, "seconds": null}}
    ]})"));

  const Outcome table = overlay({"diff", "single.json", "slower.json", "--fail-above", "5%"});
  CHECK(table.status == 1);
  CHECK_THAT(table.out, Has("axpy") && Has("+108%"));
  CHECK(overlay({"diff", "slower.json", "single.json", "--fail-above", "5%"}).status == 0);
}

TEST_CASE("diff takes a released merged profile for its ranks, and refuses a killed run") {
  const Outcome same = overlay({"diff", "ranks", "merged.json", "--format", "json"});
  CHECK(json::parse(same.out).at("total").at("change").get<double>() == Approx(0).margin(1e-9));

  const Outcome killed = overlay({"diff", "killed.json", "single.json"});
  CHECK(killed.status == 2);
  CHECK_THAT(killed.err, Has("killed.json") && Has("incomplete"));
}

}  // namespace
}  // namespace ko_test
