// An overlay from outside stacks before and after each of ours, whichever SDK built it.
#include <algorithm>
#include <cstdlib>

#include "tests/promises/outside_overlays.hpp"

namespace ko_test {
namespace {

/// Our overlays, which forward every launch under `forwarding_all`.
Lines our_overlays() {
  Lines overlays{"passthrough", "sampler", "filter", "guard", "tee"};
  if (KO_HAS_NSIGHT) overlays.emplace_back("nsight");
  return overlays;
}

/// `added`, and the settings under which none of our overlays drops a launch.
Environment forwarding_all(Environment added = {}) {
  added.insert({{"SAMPLER_RATE", "1"},
                {"FILTER_EXCLUDE", "^nothing$"},
                {"FILTER_COVERAGE", "off"},
                {"KOKKOS_TOOLS_WARM_UP_LAUNCHES", "0"}});
  return added;
}

/// `outside` before and after each of our overlays, and between two of them, over the tool `a`.
Lines lists_with(const std::string& outside) {
  Lines lists{"passthrough;" + outside + ";guard;a"};
  for (const std::string& ours : our_overlays()) {
    lists.push_back((outside + ";").append(ours).append(";a"));
    lists.push_back((ours + ";").append(outside).append(";a"));
  }
  return lists;
}

bool has(const std::string& list, const char* overlay) { return occurrences(list, overlay) > 0; }

/// The guard fences for the tool before it forwards, so it may fence an event that a later overlay
/// then drops or forwards unfenced.
bool guard_is_first(const std::string& list) { return list.rfind("guard;", 0) == 0; }

void four_launches_in_a_region(const FakeKokkos& kokkos) {
  kokkos.push("r");
  numbered_launches(4)(kokkos);
  kokkos.pop();
}

TEST_CASE("stacked with any overlay of ours, an outside one changes no event and no fence") {
  FOR_EACH_SDK(probe);
  const std::string ours = GENERATE(from_range(our_overlays()));
  const Environment environment = forwarding_all({{"RECORDER_FENCING", GENERATE("on", "off")}});
  // The first line is init_library, with the tool's position in the list.
  const auto log_of = [&](const std::string& list) {
    const ChainRun run = run_chain(list, environment, send_every_event);
    CHECK_THAT(run.err, !Has("warning"));
    REQUIRE(run.after("a init_library").size() == 1);
    REQUIRE(run.after("a request_values") == Lines{" 7 1 41 1"});
    return Lines(run.log.begin() + 1, run.log.end());
  };
  CAPTURE(ours, environment.at("RECORDER_FENCING"));
  const Lines without = log_of(ours + ";a");
  CHECK(log_of(probe + ";" + ours + ";a") == without);
  CHECK(log_of(ours + ";" + probe + ";a") == without);
}

TEST_CASE("the launches that warm_up hides reach no tool, and the others are fenced once") {
  FOR_EACH_SDK(warm_up);
  for (const std::string& list : lists_with(warm_up)) {
    if (has(list, "sampler")) continue;  // It has fences of its own, and a test of its own below.
    const auto story = [&](const char* fencing) {
      const Environment environment =
          forwarding_all({{"KOKKOS_TOOLS_WARM_UP_LAUNCHES", "2"}, {"RECORDER_FENCING", fencing}});
      return brief_story(run_chain(list, environment, four_launches_in_a_region));
    };
    CAPTURE(list);
    const std::string kernels = "| a:begin k3 | a:end | a:begin k4 | a:end";
    if (guard_is_first(list)) {
      CHECK_THAT(story("on"),
                 Has("| a:push r ") && Has(kernels + " | a:pop") && !Has("k1") && !Has("k2"));
    } else if (has(list, "filter;")) {  // It forwards regions unfenced.
      CHECK(story("on") == "a:push r " + kernels + " a:pop");
    } else {
      CHECK(story("on") == "| a:push r " + kernels + " | a:pop");
    }
    CHECK(story("off") == "a:push r a:begin k3 a:end a:begin k4 a:end a:pop");
  }
}

TEST_CASE("warm_up and the sampler act in the order of the list, and share the fences of a pick") {
  FOR_EACH_SDK(warm_up);
  const Environment environment{{"KOKKOS_TOOLS_WARM_UP_LAUNCHES", "1"},
                                {"SAMPLER_RATE", "2"},
                                {"RECORDER_FENCING", GENERATE("on", "off")}};
  CHECK(brief_story(run_chain(warm_up + ";sampler;a", environment, four_launches_in_a_region)) ==
        "a:push r | a:begin k3 | a:end a:pop");
  // The sampler fences k2 to time it, although warm_up then hides it.
  CHECK(
      brief_story(run_chain("sampler;" + warm_up + ";a", environment, four_launches_in_a_region)) ==
      "a:push r | | | a:begin k4 | a:end a:pop");
}

TEST_CASE("warm_up and the filter act in the order of the list") {
  FOR_EACH_SDK(warm_up);
  const Environment environment{{"KOKKOS_TOOLS_WARM_UP_LAUNCHES", "1"}, {"FILTER_EXCLUDE", "k1"}};
  CHECK(brief_story(run_chain(warm_up + ";filter;a", environment, numbered_launches(3))) ==
        "| a:begin k2 | a:end | a:begin k3 | a:end");
  CHECK(brief_story(run_chain("filter;" + warm_up + ";a", environment, numbered_launches(3))) ==
        "| a:begin k3 | a:end");
}

TEST_CASE("in a branch of a tee, warm_up hides launches from its own tool only") {
  FOR_EACH_SDK(warm_up);
  const Environment environment{{"KOKKOS_TOOLS_WARM_UP_LAUNCHES", "1"}};
  const ChainRun branch = run_chain("tee;" + warm_up + ";a;b", environment, numbered_launches(2));
  CHECK(branch.kernels("a") == Lines{"k2"});
  CHECK(branch.kernels("b") == Lines{"k1", "k2"});
  CHECK(branch.fences() == 4);

  const ChainRun front = run_chain(warm_up + ";tee;a;b", environment, numbered_launches(2));
  CHECK(front.kernels("a") == Lines{"k2"});
  CHECK(front.kernels("b") == Lines{"k2"});
  CHECK(front.fences() == 2);
}

TEST_CASE("the tee of release 0.2, built on the experimental SDK, stacks with each of ours") {
  FOR_SDKS(tee, "sdk_0_2");
  const std::string ours = GENERATE(from_range(our_overlays()));
  const Lines lists{ours + ";" + tee + ";a;b", tee + ";b;" + ours + ";a"};
  for (const std::string& list : lists) {
    CAPTURE(list);
    const ChainRun run = run_chain(list, forwarding_all(), numbered_launches(2));
    CHECK(run.kernels("a") == Lines{"k1", "k2"});
    CHECK(run.kernels("b") == Lines{"k1", "k2"});
    CHECK(run.fences() == 4);
  }
}

TEST_CASE("an outside overlay's fence and its unfenced hold through ours") {
  FOR_EACH_SDK(probe);
  for (const std::string& list : lists_with(probe)) {
    const auto story = [&](const Environment& added) {
      return brief_story(run_chain(list, forwarding_all(added), numbered_launches(1)));
    };
    CAPTURE(list);
    CHECK(story({{"KOKKOS_TOOLS_PROBE_FENCES", "1"}}) == "| a:begin k1 | a:end");
    if (has(list, "sampler")) continue;
    CHECK(story({{"KOKKOS_TOOLS_PROBE_FENCES", "1"}, {"RECORDER_FENCING", "off"}}) ==
          "| a:begin k1 a:end");
    if (guard_is_first(list)) continue;
    CHECK(story({{"KOKKOS_TOOLS_PROBE_UNFENCED", "on"}}) == "a:begin k1 a:end");
  }
}

TEST_CASE("an event that is unfenced on purpose still gets a fence that the sampler asks for") {
  FOR_EACH_SDK(probe);
  const std::string front = GENERATE("", "passthrough;") + probe;
  const Environment environment =
      forwarding_all({{"KOKKOS_TOOLS_PROBE_UNFENCED", "on"}, {"SAMPLER_REGIONS", "fenced"}});
  const auto program = [](const FakeKokkos& kokkos) {
    kokkos.push("r");
    kokkos.launch("k");
    kokkos.pop();
  };
  // The probe forwards the kernel unfenced, and the filter the region.
  CHECK(brief_story(run_chain(front + ";filter;sampler;a", environment, program)) ==
        "| a:push r | a:begin k | a:end | a:pop");
}

TEST_CASE("no overlay of a mixed list fences while a host kernel is open") {
  FOR_EACH_SDK(probe);
  const auto program = [](const FakeKokkos& kokkos) {
    const std::uint64_t outer = kokkos.begin("outer", openmp);
    on_threads(1, [&](int) { kokkos.launch("inner", serial); });
    kokkos.end(outer);
  };
  for (const std::string& list : lists_with(probe)) {
    const Lines story =
        run_chain(list, forwarding_all({{"KOKKOS_TOOLS_PROBE_FENCES", "1"}}), program).story();
    CAPTURE(list, story);
    REQUIRE(story.size() >= 4);
    CHECK(Lines(story.begin(), story.begin() + 2) == Lines{"fence", "a:begin outer"});
    CHECK(Lines(story.end() - 2, story.end()) == Lines{"fence", "a:end"});
    CHECK(std::count(story.begin(), story.end(), "fence") == 2);
  }
}

TEST_CASE("a tool that calls its own exports, or the fence action, re-enters only itself") {
  FOR_EACH_SDK(probe);
  const auto scan = [](const FakeKokkos& kokkos) { kokkos.launch("k", cuda, Kind::parallel_scan); };
  for (const std::string& list : lists_with(probe)) {
    CAPTURE(list);
    const ChainRun alias = run_chain(list, forwarding_all({{"RECORDER_DOES", "alias"}}), scan);
    CHECK(brief_story(alias) == "| a:begin k | a:end");
    CHECK(alias.after("a end_parallel_for ") == Lines{"101"});
    CHECK(probed(alias, "BeginKernel") == Lines{"BeginKernel scan k 33554433 1"});

    const ChainRun fence = run_chain(list, forwarding_all({{"RECORDER_DOES", "fence"}}), scan);
    CHECK(brief_story(fence) ==
          "| a:begin k a:begin_fence a:end_fence a:begin_fence | a:end_fence | a:end");
    CHECK(probed(fence, "BeginFence").empty());
  }
}

TEST_CASE("Exit reaches an outside overlay once, wherever it stands") {
  FOR_EACH_SDK(probe);
  for (const std::string& list : lists_with(probe)) {
    const ChainRun run = run_chain(list, forwarding_all(), [](const FakeKokkos&) { std::exit(7); });
    CAPTURE(list);
    CHECK(run.status == 7);
    CHECK(probed(run, "Exit") == Lines{"Exit 7"});
  }
}

TEST_CASE("Exit is handed on through an outside overlay to ours") {
  FOR_EACH_SDK(warm_up);
  const std::string front = GENERATE("", "passthrough;") + warm_up;
  const auto program = [](const FakeKokkos& kokkos) {
    kokkos.push("r");
    kokkos.launch("k");
    std::exit(0);
  };
  const ChainRun guarded = run_chain(front + ";guard;a", forwarding_all(), program);
  CHECK(brief_story(guarded) == "| a:push r | a:begin k | a:end a:pop");
  CHECK(guarded.after("a finalize_library").size() == 1);

  const Scratch folder;
  run_chain(front + ";sampler", forwarding_all({{"SAMPLER_OUTPUT", folder / "p.json"}}), program);
  CHECK_THAT(read_file(folder / "p.json"), Has(R"("complete": true)") && Has(R"("name": "k")"));
}

TEST_CASE("the sampler learns of a filter through an outside overlay") {
  FOR_EACH_SDK(warm_up);
  const Scratch folder;
  run_chain("filter;" + warm_up + ";sampler",
            {{"FILTER_EXCLUDE", "k1"}, {"SAMPLER_OUTPUT", folder / "p.json"}},
            numbered_launches(2));
  CHECK_THAT(read_file(folder / "p.json"), Has(R"("filtered": true)"));
}

}  // namespace
}  // namespace ko_test
