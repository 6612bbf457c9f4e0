// What report and diff accept as a profile, and what they say of the rest.
#include "profile/reader.hpp"
#include "tests/cli/support.hpp"

using namespace ko_test;
namespace profile = kokkos_overlays::profile;

namespace {

std::string sound() { return json_of(profile_of({row("axpy", 2, 1000, {"solve"})})); }

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  REQUIRE_THAT(text, Has(from));
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

}  // namespace

TEST_CASE("a bad file gets status 2 with its name and the cause") {
  const std::string deep = std::string(100000, '[') + std::string(100000, ']');
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "it is empty"},
      {"\xef\xbb\xbf \r\n", "it is empty"},
      {sound().substr(0, sound().size() / 2), "cut off"},
      {sound() + std::string(9, '\0'), "zero byte"},
      {sound() + sound(), "not valid JSON, at line"},
      {"\n{\"a\": 1,\n  NaN}", "not valid JSON, at line 3, column 3"},
      {"name,seconds\naxpy,2\n", "not a profile"},
      {"\x7f\x1b[2J", "starts with '\\x7f\\x1b[2J'"},
      {std::string("\xff\xfe{\0", 4), "UTF-16"},
      {R"({"traceEvents": [], "kernels": 3})", "JSON, but not a profile"},
      {R"({"x": )" + deep + "}", "nested too deeply"},
      {json_of(profile_of({row("k", 1, 1, Words(257, "r"))})), "nested more than 256 deep"},
      {R"({"kernels": [7], "version": 2, "format": "kokkos-overlay-profile"})", "format version 2"},
      {replaced(sound(), "\"version\": 1", "\"version\": \"1\""), "\"version\" must be"},
      {replaced(sound(), "\"fenced\": true,", ""), "\"fenced\" is missing"},
      {replaced(sound(), "\"kernels\"", "\"rows\""), "needs one list \"kernels\""},
      {replaced(sound(), "\"kernels\": [", "\"kernels\": [[],"), "it is not an object"},
      {replaced(sound(), "\"rank\": 0", "\"rank\": 1"), "rank 1 is not below"},
      {replaced(sound(), "\"rank\": 0", "\"rank\": 0, \"rank\": 0"), "\"rank\" appears twice"},
      {replaced(sound(), "\"rank\": 0", "\"rank\": 0, \"merged_ranks\": []"), "\"merged_ranks\""},
      {replaced(sound(), "\"rank\": 0", "\"rank\": 0, \"merged_ranks\": [0]"), "\"rank_seconds\""},
      {replaced(sound(), "\"seconds\": 2.0", "\"seconds\": \"2\""), "'axpy': \"seconds\" must be"},
      {replaced(sound(), "\"seconds\": 2.0", "\"seconds\": -2"), "\"seconds\" must be"},
      {replaced(sound(), "\"seconds\": 2.0", "\"seconds\": 1e999"), "not valid JSON"},
      {replaced(sound(), "\"seconds\": 2.0", "\"seconds\": 3"), "is not between"},
      {replaced(sound(), "\"seconds\": 2.0", "\"seconds\": null"), "bounds but no time"},
      {replaced(sound(), "\"launches\": 1000", "\"launches\": 2.5"), "a whole number"},
      {replaced(sound(), "[\"solve\"]", "[[\"solve\"]]"), "a list of strings"},
      {json_of(profile_of({row("a", {}, UINT64_MAX), row("b", {}, 2)})), "more than 64 bits"},
  };
  const Workspace work;
  work.save("good.json", sound());
  for (const auto& [content, cause] : cases) {
    work.save("bad.json", content);
    CHECK_THAT(work.refusal({"report", "bad.json"}), Has("'bad.json'") && Has(cause));
    CHECK_THAT(work.refusal({"diff", "good.json", "bad.json"}), Has("'bad.json'") && Has(cause));
  }
}

TEST_CASE("a profile cut at any byte is called cut off") {
  const std::string whole(text::trim(sound()));
  for (std::size_t size = 1; size < whole.size(); ++size) {
    CHECK_THROWS_WITH(profile::parse(whole.substr(0, size)), Has("cut off"));
  }
}

TEST_CASE("a file past the size limit or without end is refused unread") {
  const Workspace work;
  work.save("huge.json", sound());
  std::filesystem::resize_file(work / "huge.json", profile::most_bytes + 1);
  CHECK_THAT(work.refusal({"report", "huge.json"}), Has("limit of 1024 MiB"));
  CHECK_THAT(work.refusal({"report", "/dev/zero"}), Has("zero byte"));
}

TEST_CASE("a missing profile gets its likely causes") {
  const Workspace work;
  std::filesystem::create_directory(work / "empty");
  for (const std::string name : {"nothing.json", "empty"}) {
    CHECK_THAT(work.refusal({"report", name}),
               Has("'" + name + "'") && Has("does not use Kokkos") && Has("without libdl"));
  }
}

TEST_CASE("line ends, a byte order mark, other spellings and unknown keys change nothing") {
  const Workspace work;
  work.save("clean.json", sound());
  const std::string expected = work.output({"report", "clean.json", "--format", "json"});
  const std::string unknown = R"("later": {"name": 1, "kernels": [[{"seconds": 9}], 2]}, )";
  for (const std::string& variant :
       {replaced(sound(), "\n", "\r\n"), "\xef\xbb\xbf" + sound(),
        "\n\n" + replaced(sound(), "\n", "\n\n"),
        replaced(sound(), "\"launches\": 1000", "\"launches\": 1e3"),
        replaced(sound(), "\"launches\"", unknown + "\"launches\""),
        replaced(sound(), "\"samples\"", R"("more": [1, [2], {"a": []}], "samples")")}) {
    work.save("variant.json", variant);
    CHECK(work.output({"report", "variant.json", "--format", "json"}) == expected);
  }
}

TEST_CASE("a profile needs only the fixed keys, in any order, and may have any kind") {
  const Workspace work;
  work.save("p.json", R"({"kernels": [{"seconds": 1.52, "name": "axpy", "kind": "single",
    "backend": "Cuda", "regions": ["solve", "cg"], "launches": 9000, "samples": 90,
    "seconds_low": 1.49, "seconds_high": 1.55}], "complete": true, "rank": 0, "ranks": 1,
    "fenced": true, "wall_seconds": 12.5, "launches": 9000, "samples": 90,
    "version": 1, "format": "kokkos-overlay-profile"})");
  CHECK(line_starting(work.output({"report", "p.json"}), "axpy") ==
        "axpy 1.52 s 100.0% -2.0% +2.0% 9000 169 us");
}

TEST_CASE("a profile can come through a pipe") {
  const Workspace work;
  work.save("p.json", sound());
  const Outcome piped =
      work.run({"sh", "-c", "cat p.json | \"$0\" report /dev/stdin", overlay_command()});
  CHECK(piped.out == work.output({"report", "p.json"}));
}

TEST_CASE("a wrong command line gets status 2 and says what is accepted") {
  const Workspace work;
  work.save("p.json", sound());
  CHECK_THAT(work.refusal({}), Has("record, report, advise, status, diff, scaling and survey"));
  CHECK_THAT(work.refusal({"repot"}), Has("repot"));
  CHECK_THAT(work.refusal({"report"}), Has("RUN is required"));
  CHECK_THAT(work.refusal({"report", "p.json", "--format", "pdf"}), Has("table, html, csv"));
  CHECK_THAT(work.refusal({"report", "p.json", "--top", "-1"}), Has("whole number"));
  CHECK_THAT(work.refusal({"report", "p.json", "--top", "1", "--format", "csv"}),
             Has("table only"));
  CHECK_THAT(work.refusal({"diff", "p.json"}), Has("BEFORE AFTER"));
  CHECK_THAT(work.refusal({"diff", "p.json", "p.json", "--after", "p.json"}), Has("BEFORE AFTER"));
  CHECK_THAT(work.refusal({"diff", "p.json", "p.json", "--fail-above", "5"}), Has("as in 5%"));
  CHECK_THAT(work.output({"--help"}), Has("record") && Has("report") && Has("diff"));
  CHECK_THAT(work.output({"record", "--help"}), Has("--dry-run"));
  CHECK_THAT(work.output({"--version"}), Has("kokkos-overlay 0."));
}

TEST_CASE("a profile of the first released version opens") {
  // Written by the sampler of 0.1.0. Never change or regenerate it.
  const std::string first = in_source("tests/cli/data/version-1.json");
  const Workspace work;
  const std::string table = work.output({"report", first, "--by", "region"});
  CHECK(line_starting(table, "spmv") == "spmv 27.1 ms 17.8% -2.1% +2.4% 20000 1.35 us");
  CHECK(line_starting(table, "initial guess") == "initial guess - - - 10 -");
  CHECK_THAT(work.output({"diff", first, first, "--fail-above", "0%"}), Has("PASS"));
}

TEST_CASE("a sampler's profile of the whole run opens, and its tree adds up") {
  // The sampler wrote this for the example solver under Kokkos 4.7. Never change or regenerate it.
  const std::string sample = in_source("tests/cli/data/whole-run.json");
  const Workspace work;
  const std::string tree = work.output({"report", sample, "--by", "region"});
  CHECK_THAT(line_starting(tree, "spmv"), Has(" 200"));
  CHECK_THAT(tree, Has("Wall time") && Has("fence: ") && Has("Peak memory") && !Has("not listed"));
  double nanoseconds = 0;
  for (const std::string& line : lines_of(work.output({"report", sample, "--format", "folded"}))) {
    nanoseconds += std::stod(line.substr(line.rfind(' ')));
  }
  CHECK(nanoseconds == Approx(1e9 * profile::read(sample).wall_seconds));
}
