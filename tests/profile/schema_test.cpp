// The writer and the reader, against JSON that is written out by hand.
#include "profile/filler.hpp"
#include "profile/reader.hpp"
#include "profile/writer.hpp"
#include "tests/support/catch.hpp"

namespace kokkos_overlays::profile {
namespace {

std::string json_of(const Profile& profile) {
  std::string json;
  write(profile, [&](std::string_view part) { json += part; });
  return json;
}

std::string profile_with(const std::string& members) {
  return R"({"format": "kokkos-overlay-profile", "version": 1, "complete": true, "rank": 0,
    "ranks": 1, "fenced": true, "wall_seconds": 12.5, "launches": 0, "samples": 0, )" +
         members + "}";
}

TEST_CASE("every key of the whole run is read, and written back as it was") {
  const std::string members =
      GENERATE(as<std::string>(),
               R"("breakdown": {"kernels": 4.1, "fences": 0.9, "copies": 0.4, "host": 7.1})",
               R"("host_seconds": 1.5)", R"("threads": 3)", R"("watched": true)",
               R"("metadata": {"Kokkos Version": "4.7.1", "a\"b": ""})");
  CHECK_THAT(json_of(parse(profile_with(members + R"(, "kernels": [])"))), Has(members));
}

TEST_CASE("every column of every table is read, and written back as it was") {
  const std::string time = R"("seconds": 2.0, "seconds_low": 1.5, "seconds_high": 2.5)";
  const std::vector<std::pair<std::string, std::string>> tables{
      {"kernels",
       R"("name": "k#", "kind": "for", "backend": "Cuda", "regions": ["a"], "launches": 9, )"
       R"("samples": 3, )" +
           time +
           R"(, "fastest_seconds": 0.1, "slowest_seconds": 0.3, "unused_samples": 1, )"
           R"("partial": true, "latency_bound": true, "self_seconds": 1e-07, )"
           R"("holds_kernels": true, "nested_seconds": 0.5, "folded": true)"},
      {"regions", R"("path": ["a", "b#"], "calls": 9, "samples": 3, )" + time +
                      R"(, "host_seconds": 0.5, "folded": true)"},
      {"sections", R"("name": "s", "calls": 9, )" + time},
      {"fences",
       R"("name": "f#", "backend": "Cuda", "regions": ["a"], "calls": 9, "samples": 3, )" + time +
           R"(, "folded": true)"},
      {"copies", R"("from": "Host", "to": "Cuda", "label": "x#", "regions": ["a"], "calls": 9, )"
                 R"("bytes": 18446744073709551615, "samples": 3, )" +
                     time + R"(, "self_seconds": 1.0, "folded": true)"},
      {"sample_waits", R"("regions": ["a"], "calls": 9, "seconds": 2.0)"},
      {"memory", R"("space": "Cuda", "peak_bytes": 96, "peak_regions": ["a"], "at_peak": )"
                 R"x([{"label": "x", "bytes": 64}, {"label": "(other)", "bytes": 32}])x"},
      {"allocations",
       R"("space": "Cuda", "label": "x#", "allocations": 2, "bytes": 64, "folded": true, )"
       R"("most_live_bytes": 32)"},
      {"successors",
       R"("name": "k", "kind": "for", "backend": "Cuda", "regions": ["a"], "next_name": "l", )"
       R"("next_kind": "scan", "next_backend": "HIP", "next_regions": ["b"], "between": "fence", )"
       R"("between_name": "f", "between_regions": ["c"], "count": 9, "least_gap_seconds": 0.5)"},
      {"open", R"("thread": 1, "kind": "kernel", "name": "k", "backend": "Cuda", )"
               R"("regions": ["a"], "seconds": null)"}};
  std::string members = R"("later": 0)";
  for (const auto& [key, row] : tables)
    members.append(", \"").append(key).append("\": [{").append(row).append("}]");
  const std::string json = json_of(parse(profile_with(members)));
  for (const auto& [key, row] : tables)
    CHECK_THAT(json, Has((key + "\": [\n  {").append(row).append("}\n ]")));
}

TEST_CASE("a row needs only its required keys, and unknown ones are skipped at any depth") {
  const Profile profile = parse(profile_with(R"(
    "future": [{"start": 0, "breakdown": {"kernels": "x"}, "regions": 3}], "kernels": [],
    "breakdown": {"kernels": 4.1, "fences": 0.9, "later": [{}], "copies": 0.4, "host": 7.1},
    "regions": [{"path": ["solve", "cg"], "calls": 90, "seconds": 1.9, "host_seconds": 0.4}],
    "sections": [{"name": "coupling", "later": {"calls": [1]}, "calls": 20, "seconds": 0.5}],
    "fences": [{"name": "end", "backend": "Cuda", "regions": [], "calls": 20, "seconds": 0.9}],
    "copies": [{"from": "Host", "to": "Cuda", "label": "x", "regions": [], "calls": 20,
                "bytes": 640, "seconds": 0.4}])"));
  CHECK(profile.breakdown.value().copies == 0.4);
  CHECK(profile.regions.at(0).path == Path{"solve", "cg"});
  CHECK_FALSE(profile.regions.at(0).seconds_low);
  CHECK(profile.sections.at(0).calls == 20);
  CHECK(profile.fences.at(0).seconds == 0.9);
  CHECK(profile.copies.at(0).bytes == 640);
}

TEST_CASE("a fault in a table or an object is named with its place") {
  const auto refuses = [](const std::string& members, const std::string& cause) {
    CHECK_THROWS_WITH(parse(profile_with(R"("kernels": [], )" + members)), Has(cause));
  };
  refuses(R"("breakdown": {"kernels": 1})",
          R"("breakdown" must be a valid object, but "fences" is missing)");
  refuses(R"("metadata": {"a": 1})", "\"metadata\" must be an object of strings");
  refuses(R"("regions": {})", "needs one list \"regions\"");
  refuses(R"("open": [], "open": [])", "needs one list \"open\"");
  refuses(R"("open": [{}, 3])", "entry 2 of \"open\": it is not an object");
  refuses(R"("sections": [{"name": "s", "calls": 1}])", "'s': \"seconds\" is missing");
  refuses(R"("regions": [{"path": [], "calls": 1, "seconds": 1, "host_seconds": 1}])",
          "\"path\" is empty");
  refuses(R"("sections": [{"name": "s", "calls": 1, "seconds": 1, "seconds_low": 2}])",
          "is not between");
  refuses(R"("memory": [{"space": "", "peak_bytes": 1, "peak_regions": [], "at_peak": [{}]}])",
          "\"at_peak\" must be");
}

TEST_CASE("empty tables are written only in a profile of the whole run") {
  Profile profile;
  CHECK_THAT(json_of(profile), Has("\"kernels\": [") && !Has("\"open\"") && !Has("breakdown"));
  profile.breakdown.emplace();
  CHECK_THAT(json_of(profile), Has("\"open\": [") && !Has("spreads"));
}

TEST_CASE("the writer takes tables in any order, and passes rows on as they come") {
  std::string json;
  Writer writer(Header{}, [&](std::string_view part) { json += part; });
  writer.begin_table<Section>();
  for (int i = 0; i < 10000; ++i) writer.add(Section{});
  const std::size_t passed_on = json.size();
  writer.begin_table<Row>();
  writer.add(Row{});
  writer.finish();
  CHECK(json.size() - passed_on < json.size() / 10);
  CHECK(parse(json).sections.size() == 10000);
  CHECK(parse(json).kernels.size() == 1);
}

struct Wide {
  std::array<bool, 70> room_for_columns{};
  bool last = false;

  template <class Visit>
  static void columns(Visit&& visit) {
    for (int i = 0; i < 70; ++i) {
      // NOLINTNEXTLINE(readability-redundant-string-cstr): some visitors take a pointer.
      visit(std::to_string(i).c_str(), &Wide::last, Need::required, merge::any);
    }
  }
};

TEST_CASE("the reader tells which columns it has seen, also beyond the 64th") {
  Wide wide;
  Filler<Wide> filler(wide);
  json value = true;
  for (int i = 0; i < 69; ++i) filler.set(std::to_string(i), value);
  CHECK(filler.fault() == "\"69\" is missing");
  filler.set("69", value);
  CHECK(filler.fault().empty());
  filler.set("68", value);
  CHECK(filler.fault() == "\"68\" appears twice");
}

TEST_CASE("a parse of the header or the outline stops before the tables that it does not need") {
  const std::string damaged = R"("kernels": [{"name": )";
  CHECK(parse(profile_with(R"("run_id": "r", )" + damaged), Extent::header).run_id == "r");
  CHECK_THROWS_AS(parse(profile_with(damaged)), BadProfile);

  std::string flush = profile_with(R"("regions": [], "open": [{"name": "k"}], )" + damaged);
  CHECK(parse(flush, Extent::outline).open.empty());
  flush.replace(flush.find("true"), 4, "false");
  CHECK(parse(flush, Extent::outline).open.at(0).name == "k");
}

TEST_CASE("a header that comes after a table is still read whole") {
  const std::string sorted =
      R"({"kernels": [], )" + profile_with(R"("open": [], "pid": 7)").substr(1);
  CHECK(parse(sorted, Extent::header).pid == 7U);
}

}  // namespace
}  // namespace kokkos_overlays::profile
