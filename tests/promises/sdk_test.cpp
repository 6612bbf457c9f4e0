// What docs/writing-an-overlay.md of release 0.1 says holds with each released SDK and the current
// one.
#include "tests/promises/outside_overlays.hpp"

namespace ko_test {
namespace {

Environment probe_setting(const std::string& name, const std::string& value) {
  return {{"KOKKOS_TOOLS_PROBE_" + name, value}};
}

Program launch(const std::string& name) {
  return [=](const FakeKokkos& kokkos) { kokkos.launch(name); };
}

TEST_CASE("an overlay receives every released event with its fields") {
  FOR_EACH_SDK(probe);
  const ChainRun run = run_chain(probe + ";a", {}, send_every_event);
  CHECK(run.err.empty());
  CHECK(probed(run) == Lines{"Setup 0 0 -1 0.5 nowhere 0",
                             "Init 0 20240906 0 0",
                             "RequestToolSettings 1 1",
                             "ProvideToolActions 1 1",
                             "ParseArgs 1 app",
                             "Metadata key value",
                             "PushRegion r",
                             "BeginKernel reduce k1 33554433 1",
                             "EndKernel reduce",
                             "BeginKernel scan k2 33554433 1",
                             "EndKernel scan",
                             "BeginKernel for k3 33554433 1",
                             "EndKernel for",
                             "PopRegion",
                             "BeginFence program 0 1",
                             "EndFence",
                             "BeginFence program 33554432 1",
                             "EndFence",
                             "CreateSection s",
                             "StartSection",
                             "StopSection",
                             "DestroySection",
                             "Allocate Host x 0x40 8",
                             "BeginDeepCopy Cuda to 0x10 Host from 0x20 64",
                             "EndDeepCopy",
                             "DualViewSync x 0x40 1",
                             "DualViewModify x 0x40 0",
                             "Deallocate Host x 0x40 8",
                             "Mark m",
                             "DeclareInputType in 1 0x100",
                             "DeclareOutputType out 2 0x200",
                             "BeginContext 7",
                             "RequestValues 7 1 41 1 2",
                             "DeclareGoal 7 2 1",
                             "EndContext 7 100",
                             "Finalize"});
}

TEST_CASE("an overlay may drop a kernel, forward a changed copy, or send an event of its own") {
  FOR_EACH_SDK(probe);
  const ChainRun run = run_chain(probe + ";a", {}, [](const FakeKokkos& kokkos) {
    kokkos.launch("drop");
    kokkos.launch("rename");
  });
  CHECK(brief_story(run) == "a:profile_event | a:begin renamed | a:end");
  CHECK(probed(run, "EndKernel").size() == 1);
}

TEST_CASE("unfenced forwards without the fence that the tool requires") {
  FOR_EACH_SDK(probe);
  CHECK(brief_story(run_chain(probe + ";a", probe_setting("UNFENCED", "on"), launch("k"))) ==
        "a:begin k a:end");
}

TEST_CASE("fence fences once for each event, and returns false within a host kernel") {
  FOR_EACH_SDK(probe);
  const ChainRun run =
      run_chain(probe + ";a", probe_setting("FENCES", "2"), [](const FakeKokkos& kokkos) {
        const std::uint64_t outer = kokkos.begin("outer", serial);
        kokkos.launch("inner");
        kokkos.end(outer);
      });
  CHECK(probed(run, "fenced") == Lines{"fenced 1", "fenced 1", "fenced 0", "fenced 0"});
  CHECK(brief_story(run) == "| a:begin outer a:begin inner a:end | a:end");
}

TEST_CASE("warn prints from rank 0 only") {
  FOR_EACH_SDK(probe);
  const auto printed_on = [&](const char* rank) {
    return run_chain(probe + ";a", {{"PMI_RANK", rank}, {"PMI_SIZE", "2"}}, launch("warn")).err;
  };
  CHECK_THAT(printed_on("0"), Has("warning: the probe was asked to warn"));
  CHECK(printed_on("1").empty());
}

TEST_CASE("a setting of each released type is read, and a misspelt name gets a warning") {
  FOR_EACH_SDK(probe);
  const Environment environment{
      {"KOKKOS_TOOLS_PROBE_UNFENCED", "on"},        {"KOKKOS_TOOLS_PROBE_FENCES", "5000000000"},
      {"KOKKOS_TOOLS_PROBE_OFFSET", "-5000000000"}, {"KOKKOS_TOOLS_PROBE_SCALE", "2.5e-1"},
      {"KOKKOS_TOOLS_PROBE_THROWS", "two words"},   {"KOKKOS_TOOLS_PROBE_SKALE", "1"}};
  const ChainRun run = run_chain(probe + ";a", environment, numbered_launches(0));
  CHECK(probed(run, "Setup") == Lines{"Setup 1 5000000000 -5000000000 0.25 two words 1"});
  CHECK_THAT(run.err, Has("KOKKOS_TOOLS_PROBE_SKALE") && Has("KOKKOS_TOOLS_PROBE_SCALE?"));
}

TEST_CASE("a bad value, a refusal or an exception at start-up ends the run with status 2") {
  FOR_EACH_SDK(probe);
  const auto [name, value, message] = GENERATE(table<std::string, std::string, std::string>({
      {"UNFENCED", "maybe", "KOKKOS_TOOLS_PROBE_UNFENCED=maybe"},
      {"FENCES", "-1", "KOKKOS_TOOLS_PROBE_FENCES=-1"},
      {"OFFSET", "1.5", "KOKKOS_TOOLS_PROBE_OFFSET=1.5"},
      {"SCALE", "much", "KOKKOS_TOOLS_PROBE_SCALE=much"},
      {"SCALE", "-1", "it is negative"},
      {"OFFSET", "0", "it is zero"},
      {"THROWS", "constructor", "thrown in constructor"},
      {"THROWS", "Setup", "thrown in Setup"},
  }));
  const std::string front = GENERATE("", "passthrough;");
  const ChainRun run = run_chain(front + probe + ";a", probe_setting(name, value), launch("k"));
  CHECK(run.status == 2);
  CHECK_THAT(run.err, Has(message));
  CHECK(run.log.empty());
}

TEST_CASE("a later exception is reported once, and the program goes on") {
  FOR_EACH_SDK(probe);
  const ChainRun run =
      run_chain(probe + ";a", probe_setting("THROWS", "bad"), [](const FakeKokkos& kokkos) {
        for (const char* name : {"bad", "bad", "good"}) kokkos.launch(name);
      });
  CHECK(occurrences(run.err, "thrown in bad") == 1);
  CHECK(brief_story(run) == "| a:begin good | a:end");
}

TEST_CASE("a help run lists the overlay's settings, and reaches the overlay and the tool") {
  FOR_EACH_SDK(probe);
  const std::string list = GENERATE_COPY(probe + ";guard;a", "guard;" + probe + ";a");
  ChainOptions options;
  options.kokkos.help = true;
  const ChainRun run = run_chain(list, {}, {}, options);
  CHECK_THAT(run.out, Has("KOKKOS_TOOLS_PROBE_SCALE") && Has("KOKKOS_TOOLS_GUARD_REPAIRS") &&
                          Has("Refused in the constructor if negative"));
  CHECK(probed(run, "PrintHelp") == Lines{"PrintHelp app"});
  CHECK(run.story() == Lines{"a:print_help"});
}

}  // namespace
}  // namespace ko_test
