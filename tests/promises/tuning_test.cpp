// A tuning cache of release 0.2 keeps giving its answers, and its unfinished search continues.
#include <nlohmann/json.hpp>
#include <numeric>

#include "tests/support/catch.hpp"
#include "tests/support/chain_run.hpp"
#include "tests/support/fake_tuning.hpp"

namespace ko_test {
namespace {

/// Makes each request of the program that wrote the sample once, and prints the answers.
void request_all(const FakeKokkos& kokkos) {
  FakeTuning tuning(kokkos);
  std::vector<std::int64_t> many(100);
  std::iota(many.begin(), many.end(), 1);
  const auto ask = [&](const Values& inputs, const Values& defaults) {
    return tuning.step(inputs, defaults, [](const Values&) {});
  };
  const Values tuned =
      ask({integer(tuning.input("size", ValueType::integer, ValueCategory::ratio), 1100),
           text(tuning.input("mesh", ValueType::string), "fine")},
          {integer(tuning.set("chunk", many), 1), real(tuning.range("part", 0., 1., .1), 0),
           text(tuning.words("layout", {"right", "left"}), "left")});
  const Values kept = ask({}, {integer(tuning.range("team", 32, 128, 32), 64)});
  const Values unfinished = ask({}, {integer(tuning.set("tile", {8, 16, 32, 64}), 0)});
  std::printf("%ld %g %s %ld %ld", tuned[0].value.int_value, tuned[1].value.double_value,
              tuned[2].value.string_value, kept[0].value.int_value, unfinished[0].value.int_value);
}

TEST_CASE("a released tuning cache keeps its choices and its unfinished search") {
  const Scratch folder;
  const auto run = [&](const char* mode) {
    return run_chain(
        "tuner",
        {{"TUNER_CACHE", folder / "t.json"}, {"TUNER_MODE", mode}, {"KOKKOS_NUM_THREADS", "2"}},
        request_all);
  };
  // A choice holds for one processor, so the copy gets this machine's.
  run("search");
  const auto here = nlohmann::json::parse(read_file(folder / "t.json"));
  auto sample = nlohmann::json::parse(read_file(in_source("tests/promises/data/tuning-1.json")));
  for (auto& search : sample.at("searches")) {
    search["platform"]["CPU"] = here.at("searches").at(0).at("platform").at("CPU");
  }
  write_file(folder / "t.json", sample.dump());

  const ChainRun replay = run("replay");
  CHECK(replay.out == "40 0.3 right 64 0");
  CHECK_THAT(replay.err,
             Has("1.00 ms, 4.25x as fast") && Has("no answer for 1 kind of request: 'tile'"));
  const ChainRun search = run("search");
  CHECK(search.out == "40 0.3 right 64 16");
  CHECK_THAT(search.err, Has("tile: still searching after 8 trials"));
}

}  // namespace
}  // namespace ko_test
