// What release 0.2 added to docs/writing-an-overlay.md holds with its SDK and the current one.
#include <cstdlib>

#include "tests/promises/outside_overlays.hpp"
#include "tests/support/fake_tuning.hpp"

namespace ko_test {
namespace {

Environment second_setting(const std::string& name, const std::string& value,
                           Environment more = {}) {
  more["KOKKOS_TOOLS_SECOND_" + name] = value;
  return more;
}

TEST_CASE("each thread has its own state, which a later thread adopts, and Once is true once") {
  FOR_EACH_SDK_FROM_0_2(second_probe);
  const ChainRun run = run_chain(second_probe + ";a", {}, [](const FakeKokkos& kokkos) {
    kokkos.launch("main");
    for (const char* name : {"first", "second"}) on_threads(1, [&](int) { kokkos.launch(name); });
    kokkos.launch("main");
  });
  // The figures are the adoptions and the launches of the state, and Once::first().
  CHECK(probed(run, "BeginKernel") == Lines{"BeginKernel main 1 1 1", "BeginKernel first 1 1 0",
                                            "BeginKernel second 2 2 0", "BeginKernel main 1 2 0"});
}

TEST_CASE("inform prints from rank 0 only, and complain from any rank with its number") {
  FOR_EACH_SDK_FROM_0_2(second_probe);
  const auto on_rank = [&](const char* rank) {
    return run_chain(second_probe + ";a", {{"PMI_RANK", rank}, {"PMI_SIZE", "2"}},
                     [](const FakeKokkos& kokkos) { kokkos.call("profile_event", "m"); });
  };
  const ChainRun root = on_rank("0");
  CHECK(probed(root, "is_root_rank") == Lines{"is_root_rank 1"});
  CHECK_THAT(root.err, Has("informed") && Has("rank 0: complained") && !Has("warning"));
  const ChainRun other = on_rank("1");
  CHECK(probed(other, "is_root_rank") == Lines{"is_root_rank 0"});
  CHECK(other.err == "kokkos-overlay: rank 1: complained\n");
}

TEST_CASE("a check prints as its level asks, and at level error turns only status 0 into 3") {
  FOR_EACH_SDK_FROM_0_2(second_probe);
  const std::string list = GENERATE("", "passthrough;") + second_probe + ";a";
  const auto at = [&](const char* level, const Program& program = numbered_launches(1)) {
    return run_chain(list, second_setting("LEVEL", level), program);
  };
  CHECK(at("off").err.empty());
  CHECK(at("warn").err == "kokkos-overlay: warning: found\n");
  const ChainRun failed = at("error");
  CHECK(failed.err == "kokkos-overlay: error: found\n");
  CHECK(failed.status == 3);
  CHECK(at("error", [](const FakeKokkos&) { std::exit(0); }).status == 3);
  CHECK(at("error", [](const FakeKokkos&) { std::exit(7); }).status == 7);
}

TEST_CASE("a setting may be optional, an enum, or of a type with its own syntax") {
  FOR_EACH_SDK_FROM_0_2(second_probe);
  const auto setup = [&](const Environment& environment) {
    return probed(run_chain(second_probe + ";a", environment, numbered_launches(0)), "Setup");
  };
  CHECK(setup({}) == Lines{"Setup 0 red a unset"});
  CHECK(setup({{"KOKKOS_TOOLS_SECOND_LIMIT", "12"},
               {"KOKKOS_TOOLS_SECOND_COLOUR", "green"},
               {"KOKKOS_TOOLS_SECOND_LETTER", "z"}}) ==
        Lines{"Setup 12 green z KOKKOS_TOOLS_SECOND_LIMIT=12"});

  ChainOptions options;
  options.kokkos.help = true;
  CHECK_THAT(run_chain(second_probe + ";a", {}, {}, options).out,
             Has("red, green (default red)") && Has("one letter (default a)"));
}

TEST_CASE("a Refusal or a refused setting ends the run, but not under ON_ERROR=warn") {
  FOR_EACH_SDK_FROM_0_2(second_probe);
  // A refused setting is dropped, and after a Refusal the overlay gets no events.
  const auto [name, value, message, launches_seen] =
      GENERATE(table<std::string, std::string, std::string, std::size_t>({
          {"LIMIT", "0", "it is zero", 1},
          {"COLOUR", "blue", "red, green", 1},
          {"LETTER", "ab", "one letter", 1},
          {"LETTER", "r", "the probe refuses", 0},
      }));
  const std::string list = GENERATE("", "passthrough;") + second_probe + ";a";
  CAPTURE(name, value, list);
  const ChainRun stopped = run_chain(list, second_setting(name, value), numbered_launches(1));
  CHECK(stopped.status == 2);
  CHECK_THAT(stopped.err, Has(message));
  CHECK(stopped.log.empty());

  const ChainRun warned = run_chain(
      list, second_setting(name, value, {{"OVERLAY_ON_ERROR", "warn"}}), numbered_launches(1));
  CHECK_THAT(warned.err, Has(message));
  CHECK(warned.kernels() == Lines{"k1"});
  CHECK(probed(warned, "BeginKernel").size() == launches_seen);
}

TEST_CASE("an outside tuner reads each kind of declaration, and its answer reaches the program") {
  FOR_EACH_SDK_FROM_0_2(second_probe);
  const std::string list = GENERATE("", "passthrough;", "sampler;guard;") + second_probe;
  const ChainRun run = run_chain(list, {}, [](const FakeKokkos& kokkos) {
    FakeTuning tuning(kokkos);
    const std::size_t size = tuning.input("size", ValueType::real, ValueCategory::ratio);
    const std::size_t tile = tuning.set("tile", {8, 16});
    tuning.words("layout", {"left", "right"});
    tuning.range("team", 32, 128, 16);
    tuning.range("part", 0., 1., .25, true);
    const Values inputs{text(FakeTuning::kernel_name, std::string(70, 'k')), real(size, 1.5)};
    const Values answers = tuning.step(inputs, {integer(tile, 8)}, [](const Values&) {});
    std::printf("probe answer %ld\n", answers[0].value.int_value);
  });
  CAPTURE(list);
  CHECK(probed(run, "Declare") ==
        Lines{"Declare kokkos.kernel_name categorical unbounded",
              "Declare kokkos.kernel_type categorical unbounded", "Declare size ratio unbounded",
              "Declare tile ordinal set 16", "Declare layout categorical set right",
              "Declare team interval range 32 128 16 0 0",
              "Declare part interval range 0.000000 1.000000 0.250000 1 1"});
  CHECK(probed(run, "Input") ==
        Lines{"Input kokkos.kernel_name " + std::string(63, 'k'), "Input size 1.500000"});
  CHECK(probed(run, "answer") == Lines{"answer 16"});
}

TEST_CASE("an overlay learns whether Kokkos is asked to tune its own policies") {
  FOR_EACH_SDK_FROM_0_2(second_probe);
  const std::string asked = GENERATE("0", "1");
  const ChainRun run =
      run_chain(second_probe, {{"KOKKOS_TUNE_INTERNALS", asked}}, numbered_launches(0));
  CHECK(probed(run, "tune_internals") == Lines{"tune_internals_requested " + asked});
}

TEST_CASE("a template `on` gets the events, but does not make its overlay a tuner") {
  FOR_EACH_SDK_FROM_0_2(catch_all);
  const auto printed = [](const std::string& list) {
    const auto program = [](const FakeKokkos& kokkos) {
      kokkos.launch(kokkos.sees_tuner() ? "tuned" : "untuned");
    };
    return run_chain(list, {}, program).out;
  };
  CHECK(printed(catch_all + ";no_tuner") == "untuned\n");
  CHECK(printed("passthrough;" + catch_all + ";guard;no_tuner") == "untuned\n");
  CHECK(printed("passthrough;" + catch_all + ";guard;a") == "tuned\n");
}

}  // namespace
}  // namespace ko_test
