// Profiles that release 0.2 wrote keep the values that its own command printed for them.
// data/README.md lists both.
#include <algorithm>
#include <ctime>
#include <regex>

#include "support/text.hpp"
#include "tests/promises/released_files.hpp"

namespace ko_test {
namespace {

namespace support = kokkos_overlays::support;

std::string expected(const std::string& name) {
  std::string text = read_file(data("0.2/expected/" + name));
  REQUIRE_FALSE(text.empty());
  return text;
}

Words lines_in(const std::string& text) {
  const std::vector<std::string_view> lines = support::split(text, '\n');
  return {lines.begin(), lines.end()};
}

/// The wording of these keys may change.
json without_sentences(json object) {
  for (const char* key : {"notes", "warnings", "failures", "evidence", "action"}) object.erase(key);
  return object;
}

/// Two spaces divide the cells of a table. A sentence is thus one cell.
Words cells_in(const std::string& line) {
  static const std::regex cell(R"(\S+( \S+)*)");
  return {std::sregex_token_iterator(line.begin(), line.end(), cell), {}};
}

/// Checks that each row of the released tables that has a figure is part of some line of `actual`.
void check_rows(const std::string& actual, const std::string& released) {
  std::vector<Words> rows;
  for (const std::string& line : lines_in(actual)) rows.push_back(cells_in(line));
  int compared = 0;
  for (const std::string& line : lines_in(released)) {
    const Words wanted = cells_in(line);
    if (wanted.size() < 2 || !std::regex_search(line, std::regex(R"(  [-+~>]?\d)"))) continue;
    const auto has_cells_in_order = [&](const Words& row) {
      auto next = wanted.begin();
      for (const std::string& cell : row) next += next != wanted.end() && cell == *next ? 1 : 0;
      return next == wanted.end();
    };
    INFO(line << "\nin\n" << actual);
    CHECK(std::any_of(rows.begin(), rows.end(), has_cells_in_order));
    ++compared;
  }
  CHECK(compared >= 2);
}

/// `input` is a run, and `folder` has the release's output for it.
#define FOR_EACH_WHOLE_RUN(input, folder)                                                \
  const std::string input = GENERATE("0.2/device.json", "0.2/merged.json", "0.2/ranks"); \
  const std::string folder = (input) == "0.2/device.json" ? "device/" : "merged/";       \
  CAPTURE(input)

TEST_CASE("a profile of 0.2 keeps every key and value in the JSON report") {
  const auto [input, file] = GENERATE(table<std::string, std::string>({
      {"device.json", "device.json"},
      {"merged.json", "merged.json"},
      {"ranks", "merged.json"},
      {"killed", "expected/killed/merged.json"},
  }));
  CAPTURE(input);
  check_holds(json::parse(report("0.2/" + input, "json")),
              json::parse(read_file(data("0.2/" + file))));
}

TEST_CASE("every CSV table of 0.2 keeps its columns and values") {
  const auto check = [](const std::string& input, const std::string& folder, const char* name) {
    const json rows = parse_csv(expected(folder + name + ".csv"));
    CAPTURE(input, name);
    REQUIRE_FALSE(rows.empty());
    check_holds(parse_csv(overlay({"report", input, "--format", "csv", "--table", name}).out),
                rows);
  };
  for (const char* name : {"kernels", "regions", "sections", "fences", "copies", "memory",
                           "allocations", "history", "breakdown", "metadata"}) {
    check("0.2/device.json", "device/", name);
    check("0.2/merged.json", "merged/", name);
  }
  check("0.2/device.json", "device/", "sample_waits");
  check("0.2/killed", "killed/", "open");
}

TEST_CASE("folded stacks and the Hatchet tree of 0.2 keep their values") {
  FOR_EACH_WHOLE_RUN(input, folder);
  const Words folded = lines_in(report(input, "folded"));
  for (const std::string& line : lines_in(expected(folder + "folded.txt"))) {
    if (!line.empty()) CHECK(std::count(folded.begin(), folded.end(), line) == 1);
  }
  check_holds(json::parse(report(input, "hatchet")),
              json::parse(expected(folder + "hatchet.json")));
}

TEST_CASE("the TAU profiles of 0.2 keep their timers, for the host and the device") {
  const Scratch folder;
  overlay({"report", "0.2/device.json", "--format", "tau", "-o", folder.path()});
  for (const std::string file : {"profile.0.0.0", "profile.0.0.1"}) {
    for (const std::string& line : lines_in(expected("device/tau/" + file))) {
      if (support::starts_with(line, "\"")) CHECK_THAT(read_file(folder / file), Has("\n" + line));
    }
  }
}

TEST_CASE("the tables of 0.2 keep their figures, and the page shows their times and bytes") {
  FOR_EACH_WHOLE_RUN(input, folder);
  const std::string table = expected(folder + "table.txt");
  check_rows(overlay({"report", input, "--top", "0"}).out, table);
  check_rows(overlay({"report", input, "--top", "0", "--by", "region"}).out,
             expected(folder + "by-region.txt"));
  check_rows(overlay({"report", input, "--by", "time"}).out, expected(folder + "by-time.txt"));

  const std::string page = report(input, "html");
  const std::regex figure(R"(  ([\d.]+ ([mun]?s|[kMG]?B))\b)");
  const Words figures{std::sregex_token_iterator(table.begin(), table.end(), figure, 1), {}};
  CHECK(figures.size() > 20);
  for (const std::string& text : figures) {
    CAPTURE(text);
    CHECK(support::contains(page, text));
  }
}

TEST_CASE("advise keeps the advice of 0.2, with its savings") {
  FOR_EACH_WHOLE_RUN(input, folder);
  json advice = without_sentences(json::parse(expected(folder + "advice.json")));
  for (json& row : advice.at("advice")) row = without_sentences(row);
  check_holds(json::parse(overlay({"advise", input, "--all", "--format", "json"}).out), advice);
}

TEST_CASE("diff keeps the figures and verdicts of 0.2, also against a profile of 0.1") {
  const auto diff = [](const char* before, const char* after, const char* format) {
    const Outcome outcome =
        overlay({"diff", before, after, "--fail-above", "5%", "--format", format});
    CHECK(outcome.status == 1);
    return outcome.out;
  };
  // Release 0.2 gave bounds of +0.0% for `read`, which is launched once. That was wrong.
  json released = without_sentences(json::parse(expected("diff.json")));
  json& read = released.at("kernels").at(1);
  read["change_low"] = read["change_high"] = nullptr;
  read["verdict"] = "cannot tell";
  check_holds(json::parse(diff("0.2/device.json", "0.2/slower.json", "json")), released);
  check_rows(diff("0.2/device.json", "0.2/slower.json", "table"),
             std::regex_replace(expected("diff.txt"),
                                std::regex(R"(\+0.0% \+0.0%(.*)within error)"), "$1"));
  check_holds(json::parse(diff("single.json", "0.2/device.json", "json")),
              without_sentences(json::parse(expected("diff-with-0.1.json"))));
}

TEST_CASE("report and status show the runs of 0.2, and where the killed one stood") {
  const std::string table = overlay({"report", "0.2/killed", "--top", "0"}).out;
  check_rows(table, expected("killed/table.txt"));
  CHECK_THAT(table, Has("incomplete") && Has("region 'halo' in 'solve'") &&
                        Has("kernel 'spmv' in 'solve'"));

  // The ages in the column `Written` are never the same, so they are taken out.
  std::string released =
      std::regex_replace(expected("status.txt"), std::regex(R"(\S+ \S+ ago)"), "");
  // To a clock that is behind the files, the killed run is still running.
  const json rank = json::parse(read_file(data("0.2/killed/p.0.json")));
  const bool is_past = std::time(nullptr) > rank.at("written_at").get<std::time_t>() + 60;
  if (!is_past) released = std::regex_replace(released, std::regex("stopped"), "running");
  const std::string status = overlay({"status", "0.2/device.json", "0.2/ranks", "0.2/killed"}).out;
  check_rows(status, released);
  for (const std::string& line : lines_in(released)) {
    const std::size_t place = line.find("in ");
    if (support::starts_with(line, "  rank")) CHECK_THAT(status, Has(line.substr(place)));
  }
}

}  // namespace
}  // namespace ko_test
