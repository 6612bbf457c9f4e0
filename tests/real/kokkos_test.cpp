// The overlays under real versions of Kokkos.
#include "tests/sampler/sampled_run.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/instance_events.hpp"
#include "tests/support/real_kokkos.hpp"

namespace ko_test {
namespace {

/// Each test case runs once for the build's Kokkos, and once for the peers.
#define UNDER_EACH_KOKKOS(sentence, check)                               \
  TEST_CASE(sentence) { check(own_kokkos()); }                           \
  TEST_CASE(sentence ", under Kokkos 4 with OpenMP") {                   \
    const std::vector<RealKokkos> peers = peer_kokkoses();               \
    SKIP_UNLESS(!peers.empty(), "no Kokkos 4 in KOKKOS_OVERLAYS_PEERS"); \
    for (const RealKokkos& kokkos : peers) {                             \
      INFO(kokkos.name);                                                 \
      check(kokkos);                                                     \
    }                                                                    \
  }

SampledRun run(const RealKokkos& kokkos, Lines command, const std::string& list,
               const Environment& short_settings = {}) {
  const Scratch folder;
  Environment environment = kokkos.with_list(list, short_settings);
  if (list.empty())
    environment.erase(kokkos.is_peer ? "KOKKOS_TOOLS_LIBS" : "KOKKOS_PROFILE_LIBRARY");
  environment["RECORDER_LOG"] = folder / "log";
  environment["KOKKOS_TOOLS_SAMPLER_OUTPUT"] = folder / "p.json";
  command[0] = kokkos.program(command[0]);
  const Outcome outcome = run_program(command, {environment});
  SampledRun result{{outcome, read_log(folder / "log")}, read_file(folder / "p.json"), {}};
  if (!result.text.empty()) result.rows = parse_rows(result.text);
  INFO(result.err);
  CHECK(result.status == 0);
  return result;
}

const Lines solver{"cg", "100", "300"};

void check_every_nth(const RealKokkos& kokkos) {
  const SampledRun alone = run(kokkos, solver, "a");
  const Lines all = alone.kernels();
  REQUIRE(all.size() > 1800);
  Lines expected;
  for (std::size_t i = 7; i <= all.size(); i += 7) expected.push_back(all[i - 1]);
  for (const char* list : {"sampler;a", "passthrough;sampler;a", "sampler;guard;a"}) {
    const SampledRun sampled = run(kokkos, solver, list, {{"SAMPLER_RATE", "7"}});
    CHECK(sampled.kernels() == expected);
    CHECK(sampled.key("launches") == std::to_string(all.size()));
    CHECK(sampled.row("spmv").launches == 300);
    CHECK(sampled.row("spmv").regions == Lines{"solve", "search"});
    CHECK(sampled.out == run(kokkos, solver, "").out);
    CHECK_THAT(sampled.err, !Has("guard: "));
  }
}
UNDER_EACH_KOKKOS("the tool gets every Nth kernel of a real solver, whose result is the same",
                  check_every_nth)

void check_passthrough(const RealKokkos& kokkos) {
  const Environment unfenced{{"RECORDER_FENCING", "off"}};
  CHECK(run(kokkos, solver, "passthrough;a").story() == run(kokkos, solver, "a", unfenced).story());
}
UNDER_EACH_KOKKOS("behind the passthrough a tool gets a real solver's whole stream",
                  check_passthrough)

void check_flags(const RealKokkos& kokkos) {
  Lines command = solver;
  command.push_back("--kokkos-tools-library=" + library_list("passthrough;a"));
  CHECK(run(kokkos, command, "").kernels().size() > 1800);

  // Kokkos 3.4 aborts where the flag and the variable differ.
  if (kokkos.is_peer) {
    const SampledRun both = run(kokkos, command, "passthrough;b");
    CHECK(both.kernels("a").size() > 1800);
    CHECK(both.kernels("b").empty());
  }

  const SampledRun help = run(kokkos, {"cg", "--kokkos-tools-help"}, "sampler;a");
  CHECK_THAT(help.out, Has("KOKKOS_TOOLS_SAMPLER_RATE"));
  CHECK(help.text.empty());
}
UNDER_EACH_KOKKOS("the list may come from a flag, and the help flag writes no file", check_flags)

void check_awkward(const RealKokkos& kokkos) {
  const Environment every{{"SAMPLER_RATE", "1"}};
  for (const char* list : {"sampler;a", "passthrough;sampler;tee;guard;a;b"}) {
    const auto awkward = [&](const char* what) {
      return run(kokkos, {"awkward", what}, list, every);
    };
    const SampledRun threads = awkward("threads");
    CHECK(threads.row("first thread").launches == 1000);
    CHECK(threads.row("second thread").launches == 1000);
    CHECK(awkward("region-in-loop").row("loop").samples == 1);
    const SampledRow inner = awkward("nested").row("inner");
    CHECK(inner.samples + inner.unused_samples == 100);
    const SampledRun thrown = awkward("exception");
    CHECK(thrown.row("after").samples == 1000);
    CHECK_THAT(thrown.err, Has("still open at the end: 'thrower'"));
    CHECK(awkward("exit").row("before").launches == 1000);
    CHECK(awkward("unlabelled").row("Unlabelled/Unlabelled::Tag").launches == 1);
  }
}
UNDER_EACH_KOKKOS("threads, nesting, exceptions and an early exit neither hang nor lose a launch",
                  check_awkward)

void check_refusal(const RealKokkos& kokkos) {
  const Outcome outcome = run_program({kokkos.program("cg")},
                                      {kokkos.with_list("sampler", {{"SAMPLER_MODE", "fast"}})});
  CHECK(outcome.status == 2);
  CHECK(outcome.out.empty());
}
UNDER_EACH_KOKKOS("a bad setting ends a real program at start-up with status 2", check_refusal)

TEST_CASE("with --kokkos-tune-internals, no overlay changes the result of an MDRange kernel") {
  const std::optional<RealKokkos> kokkos = peer_kokkos("kokkos-4.7-tuning");
  SKIP_UNLESS(kokkos, "no Kokkos with tuning in KOKKOS_OVERLAYS_PEERS");
  const Lines command{"awkward", "tiles", "--kokkos-tune-internals"};
  for (const char* list : {"", "passthrough", "sampler", "guard", "filter", "sampler;no_tuner",
                           "filter;sampler;tee;guard;no_tuner;empty"}) {
    INFO(list);
    CHECK_THAT(run(*kokkos, command, list).out, Has("count 4096\n"));
  }
  // A tuner behind the overlays still reaches Kokkos, which shows the fault that they must not
  // cause.
  CHECK_THAT(run(*kokkos, command, "sampler;guard;answering_overlay").out,
             Has("count ") && !Has("count 4096\n"));
}

TEST_CASE("the fake Kokkos sends the ids and fences that Kokkos 4.7 sends on the host") {
  const std::optional<RealKokkos> kokkos = peer_kokkos("kokkos-4.7");
  SKIP_UNLESS(kokkos, "KOKKOS_OVERLAYS_PEERS has no kokkos-4.7");
  const Lines real = real_instance_events(kokkos->program("instances"), kokkos->with_list("a"));
  CHECK(real.size() == 43);
  CHECK(real == fake_instance_events(openmp, {serial}));
}

TEST_CASE("a real Kokkos takes the tuner's tiles and replays its choice, with the same result") {
  const std::optional<RealKokkos> kokkos = peer_kokkos("kokkos-4.7-tuning");
  SKIP_UNLESS(kokkos, "no Kokkos with tuning in KOKKOS_OVERLAYS_PEERS");
  const Scratch folder;
  const auto tiles = [&](const char* steps, const char* list, const char* mode) {
    return run(
        *kokkos, {"tiles", "32", steps, "1", "1"}, list,
        {{"TUNER_CACHE", folder / "t.json"}, {"TUNER_MODE", mode}, {"OMP_NUM_THREADS", "1"}});
  };
  const auto last = [](const SampledRun& outcome, const char* label) {
    const std::size_t start = outcome.out.rfind(label);
    return outcome.out.substr(start, outcome.out.find('\n', start) + 1 - start);
  };
  // The second trial is of a candidate, and no search of 16 takes 3000.
  CHECK(last(tiles("2", "tuner", "search"), "tile ") != "tile 1 x 1\n");
  const SampledRun search = tiles("3000", "sampler;tee;empty;guard;tuner", "search");
  const SampledRun replay = tiles("3000", "tuner", "replay");
  CHECK_THAT(replay.err, Has("for size=32: ") && Has("from the cache") && !Has("warning"));
  CHECK(occurrences(replay.out, last(search, "tile ")) == 2);
  const std::string checksum = last(tiles("3000", "", ""), "checksum");
  CHECK(last(search, "checksum") == checksum);
  CHECK(last(replay, "checksum") == checksum);

  const Outcome refused =
      run_program({kokkos->program("awkward"), "tiles", "--kokkos-tune-internals"},
                  {kokkos->with_list("sampler;tuner")});
  CHECK(refused.status == 2);
  CHECK(refused.out.empty());
  CHECK_THAT(refused.err, Has("cannot run with --kokkos-tune-internals"));
  const Lines command{"awkward", "tiles", "--kokkos-tune-internals"};
  CHECK(run(*kokkos, command, "sampler;tuner", {{"OVERLAY_ON_ERROR", "warn"}}).out ==
        run(*kokkos, command, "").out);
  const Lines flag_wins{"awkward", "tiles", "--kokkos-tune-internals=false"};
  CHECK_THAT(run(*kokkos, flag_wins, "tuner", {{"KOKKOS_TUNE_INTERNALS", "1"}}).out,
             Has("count 4096\n"));
}

void check_without_tuning(const RealKokkos& kokkos) {
  const bool has_tuning = !kokkos.is_peer && KO_KOKKOS_TUNES != 0;
  CHECK(occurrences(run(kokkos, solver, "tuner").err, "-DKokkos_ENABLE_TUNING=ON") ==
        (has_tuning ? 0U : 1U));
}
UNDER_EACH_KOKKOS("the tuner names the CMake option that Kokkos lacks", check_without_tuning)

}  // namespace
}  // namespace ko_test
