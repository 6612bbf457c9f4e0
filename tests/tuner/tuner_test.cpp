// The built tuner, under a fake Kokkos with a simulated device and virtual time.
#include <fcntl.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <map>
#include <numeric>
#include <random>
#include <set>

#include "tests/overlays/all_overlays.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fake_tuning.hpp"
#include "tests/support/simulated_device.hpp"
#include "tests/support/virtual_time.hpp"

namespace ko_test {
namespace {

using Numbers = std::vector<std::int64_t>;
/// The milliseconds that a kernel takes with these answers.
using Cost = std::function<double(const Values&)>;

std::int64_t number(const Values& values, std::size_t index = 0) {
  return values[index].value.int_value;
}

double distance(std::int64_t a, std::int64_t b) { return static_cast<double>(std::abs(a - b)); }

Numbers one_to(std::size_t count) {
  Numbers numbers(count);
  std::iota(numbers.begin(), numbers.end(), 1);
  return numbers;
}

// These belong to the child process of one run.
SimulatedDevice device(jump_to);
std::size_t fences = 0;

/// A program whose kernels are asynchronous, so that a trial without fences would measure nothing.
struct App : FakeTuning {
  App(const FakeKokkos& host, const char* version) : FakeTuning(host, version), kokkos(host) {}

  Values launch(const Values& inputs, const Values& defaults, const Cost& cost,
                std::size_t context = 1) {
    const auto work = [&](const Values& answers) {
      device.launch(1e-3 * cost(answers) * (1 + noise * normal(random)));
    };
    return step(inputs, defaults, work, context);
  }

  /// Launches until the tuner stops fencing, and returns its last answer.
  Values settle(const Values& inputs, const Values& defaults, const Cost& cost) {
    for (int i = 0; i < 100000; ++i) {
      const std::size_t before = fences;
      Values answers = launch(inputs, defaults, cost);
      if (fences == before) return answers;
    }
    std::abort();
  }

  const FakeKokkos& kokkos;
  double noise = 0;
  std::mt19937_64 random{1};
  std::normal_distribution<> normal;
};

struct Setup {
  Environment settings = {};
  std::string list = "tuner";
  const char* version = "4.7.1";
  bool finalize = true;
};

ChainRun run_app(const Setup& setup, const std::function<void(App&)>& program) {
  ChainOptions options;
  options.finalize = setup.finalize;
  options.before_start = start_virtual_time;
  options.kokkos.fence = [](std::uint32_t) {
    ++fences;
    device.fence();
  };
  const auto body = [&](const FakeKokkos& kokkos) {
    App app(kokkos, setup.version);
    program(app);
    std::fflush(stdout);
  };
  return run_chain(setup.list, setup.settings, body, options);
}

/// With the default 0 a kernel takes 2 ms, with 3 it takes 1 ms, and with 1, 2 or 4 it takes 3 ms.
double three_is_best(const Values& answers) {
  return number(answers) == 3 ? 1 : number(answers) == 0 ? 2 : 3;
}

/// Prints the first and the last answer, and the number of fences.
std::function<void(App&)> simple(int steps, const Numbers& candidates = one_to(4)) {
  return [=](App& app) {
    const Values defaults{integer(app.set("tile", candidates), 0)};
    Numbers answers(static_cast<std::size_t>(steps));
    for (std::int64_t& answer : answers) answer = number(app.launch({}, defaults, three_is_best));
    std::printf("%ld %ld %zu", answers.front(), answers.back(), fences);
  };
}

// Three rounds of five leave one candidate, and ten pairs confirm it.
constexpr int simple_trials = 35;
const std::string simple_search = "0 3 " + std::to_string(2 * simple_trials);

struct Cache {
  Scratch folder;
  std::string path = folder / "tuning.json";

  Setup search(Environment more = {}) const {
    more.emplace("TUNER_CACHE", path);
    return {more};
  }
  Setup replay(Environment more = {}) const {
    more.emplace("TUNER_MODE", "replay");
    return search(more);
  }
  std::string text() const { return read_file(path); }
  void edit(const std::string& from, const std::string& to) const {
    std::string content = text();
    REQUIRE_THAT(content, Has(from));
    write_file(path, content.replace(content.find(from), from.size(), to));
  }
};

/// In how many of 20 seeded searches with 10% noise the answer passes `is_good`.
int successes(const std::function<Values(App&)>& declare, const Cost& cost,
              const std::function<bool(const Values&)>& is_good) {
  const ChainRun run = run_app({}, [&](App& app) {
    const std::size_t seed_id = app.input("seed");
    const Values defaults = declare(app);
    app.noise = 0.1;
    int good = 0;
    for (int seed = 1; seed <= 20; ++seed) {
      app.random.seed(static_cast<std::uint64_t>(seed));
      good += is_good(app.settle({integer(seed_id, seed)}, defaults, cost)) ? 1 : 0;
    }
    std::printf("%d", good);
  });
  REQUIRE(run.status == 0);
  return std::stoi(run.out);
}

/// The best cost is 1.
int near_best(const std::function<Values(App&)>& declare, const Cost& cost) {
  return successes(declare, cost, [&](const Values& answers) { return cost(answers) <= 1.05; });
}

Values sixteen(App& app) { return {integer(app.set("tile", one_to(16)), 0)}; }

TEST_CASE("with 10% noise, 19 of 20 searches of a set end within 5% of the best", "[long]") {
  // All others are just too slow, and in the first case so is the default.
  for (const double by_default : {1.06, 2.0}) {
    CHECK(near_best(sixteen, [&](const Values& v) {
            return number(v) == 11 ? 1 : number(v) == 0 ? by_default : 1.06;
          }) >= 19);
  }
  const auto most = [](App& app) { return Values{integer(app.set("tile", one_to(256)), 0)}; };
  CHECK(near_best(most, [](const Values& v) { return number(v) == 11 ? 1 : 1.06; }) >= 19);
  const auto algorithms = [](App& app) {
    return Values{text(app.words("algorithm", {"merge", "radix", "bitonic"}), "merge")};
  };
  CHECK(near_best(algorithms, [](const Values& v) {
          return kokkos_overlays::text_of(v[0].value) == "radix" ? 1 : 1.08;
        }) >= 19);
}

TEST_CASE("with 10% noise, 19 of 20 searches of a range end within 5% of the best", "[long]") {
  const auto chunks = [](App& app) { return Values{integer(app.range("chunk", 1, 100000, 1), 1)}; };
  CHECK(near_best(chunks, [](const Values& v) {
          return 1 + std::abs(std::log(static_cast<double>(number(v)) / 300));
        }) >= 19);
  const auto continuous = [](App& app) { return Values{real(app.range("part", 0., 1., 0.), 0.5)}; };
  CHECK(near_best(continuous, [](const Values& v) {
          return 1 + 4 * std::abs(v[0].value.double_value - 0.8);
        }) >= 19);
}

TEST_CASE("with 10% noise, 19 of 20 searches of several outputs end within 5% of the best",
          "[long]") {
  // There are 3072 combinations, along a valley that no single output can follow.
  const auto three = [](App& app) {
    return Values{integer(app.range("x", 1, 32, 1), 1), integer(app.set("y", one_to(32)), 1),
                  text(app.words("layout", {"left", "right", "tiled"}), "left")};
  };
  CHECK(near_best(three, [](const Values& v) {
          return 1 + 0.3 * distance(number(v, 0) + number(v, 1), 30) +
                 0.04 * distance(number(v, 0), 7) +
                 (kokkos_overlays::text_of(v[2].value) == "tiled" ? 0 : 0.2);
        }) >= 19);
}

TEST_CASE("with 10% noise, the default stays when nothing is better", "[long]") {
  const auto is_default = [](const Values& v) { return number(v) == 0; };
  CHECK(successes(
            sixteen, [](const Values&) { return 1; }, is_default) >= 19);
  CHECK(successes(
            sixteen, [&](const Values& v) { return is_default(v) ? 1 : 1.03; }, is_default) == 20);
}

TEST_CASE("neither drift nor occasional long stalls mislead the search") {
  const auto is_best = [](const Values& v) { return number(v) == 11; };
  std::size_t calls = 0;
  std::mt19937 dice(7);
  const auto disturbed = [&](const Values& v) {
    const double drift = 1.5 + 0.5 * std::sin(static_cast<double>(++calls) / 300);
    return (is_best(v) ? 1 : 1.25) * drift * (dice() % 10 == 0 ? 8 : 1);
  };
  CHECK(successes(sixteen, disturbed, is_best) >= 19);
}

TEST_CASE("a candidate that is ten times slower costs at most three trials") {
  const std::size_t count = GENERATE(16U, 1000U);
  const ChainRun run = run_app({}, [&](App& app) {
    app.noise = 0.1;
    std::map<std::int64_t, int> slow_trials;
    app.settle({}, {integer(app.set("tile", one_to(count)), 0)}, [&](const Values& v) {
      if (number(v) % 2 == 0) return 1 + 0.01 * distance(number(v), 10);
      ++slow_trials[number(v)];
      return 10.0;
    });
    int most = 0;
    for (const auto& [candidate, trials] : slow_trials) most = std::max(most, trials);
    std::printf("%d", most);
  });
  CHECK((run.out == "2" || run.out == "3"));
}

TEST_CASE("the default is timed first, fences end with the search, and the summary has the gain") {
  const ChainRun run = run_app({}, simple(200));
  CHECK(run.out == simple_search);
  CHECK(run.err ==
        "kokkos-overlay: tuner: 1 kind of request\n"
        "kokkos-overlay:   tile=3: 1.01 ms, 1.99x as fast as the default 0 (35 trials)\n");
}

TEST_CASE("only the candidates of a range are tried, whatever its ends and its step") {
  const ChainRun run = run_app({}, [](App& app) {
    const auto tried = [&](const VariableValue& fallback, bool whole) {
      std::set<double> seen;
      app.settle({}, {fallback}, [&](const Values& v) {
        seen.insert(whole ? static_cast<double>(number(v)) : v[0].value.double_value);
        return 1;
      });
      for (const double value : seen) std::printf("%.15g ", value);
      std::printf("\n");
    };
    tried(integer(app.range("closed", 5, 22, 5), 5), true);
    tried(integer(app.range("open", -2, 2, 0, true), 0), true);
    tried(real(app.range("tenths", 0., .3, .1), 0), false);
    tried(real(app.range("like Kokkos", 0., .999, .999 / 3, true), 0), false);
    tried(integer(app.range("backwards", 9, 1, 1), 4), true);
    tried(integer(app.set("empty", {}), 4), true);
  });
  CHECK(run.out == "5 10 15 20 \n-1 0 1 \n0 0.1 0.2 0.3 \n0 0.333 0.666 \n4 \n4 \n");
  CHECK_THAT(run.err, Has("backwards: not tuned") && Has("empty: not tuned"));
}

TEST_CASE("each value of an input has its own choice, and a quantity has one for each bin") {
  const ChainRun run = run_app({}, [](App& app) {
    const std::size_t size = app.input("size", ValueType::integer, ValueCategory::ratio);
    const std::size_t mesh = app.input("mesh", ValueType::string);
    const Values defaults{integer(app.set("tile", one_to(4)), 0)};
    const std::string long_name(70, 'x');
    for (int step = 0; step < 900; ++step) {
      const std::int64_t best = 1 + step % 3;
      Values inputs{integer(size, (best == 1 ? 1024 : 4096) + step % 200),
                    text(mesh, best == 3 ? long_name : "fine", static_cast<char>(step)),
                    text(FakeTuning::kernel_name, "left by launch " + std::to_string(step))};
      std::shuffle(inputs.begin(), inputs.end(), app.random);
      app.launch(inputs, defaults, [&](const Values& v) { return number(v) == best ? 1 : 2; });
    }
  });
  CHECK_THAT(run.err, Has("3 kinds of request") &&
                          Has("tile=1 for mesh=fine, size=1024 to 1280:") &&
                          Has("tile=2 for mesh=fine, size=4096 to 5120:") &&
                          Has("tile=3 for mesh=" + std::string(63, 'x') + ", size=4096 to 5120:"));
}

TEST_CASE("a program that passes our last answer back still has its own default timed") {
  const ChainRun run = run_app({}, [](App& app) {
    Values reused{integer(app.set("tile", one_to(4)), 0)};
    for (int i = 0; i < 200; ++i) {
      reused = app.launch({}, reused, [](const Values& v) { return number(v) == 0 ? 1 : 2; });
    }
    std::printf("%ld", number(reused));
  });
  CHECK(run.out == "0");
  CHECK_THAT(run.err, Has("tile: nothing is clearly faster than the default 0"));
}

TEST_CASE("the unmatched and doubled ends of Kokkos's own launches do not disturb a search") {
  const std::uint32_t backend = GENERATE(cuda, openmp);
  const ChainRun run = run_app({{}, "tuner", "5.1.0"}, [&](App& app) {
    const std::size_t id = app.set("k_team_size", one_to(4));
    for (int i = 0; i < 100; ++i) {
      app.end(0);
      const std::uint64_t kernel = app.kokkos.begin("k", backend);
      app.begin(1);
      app.begin(2);
      Values answers{integer(id, 0)};
      Values inputs{text(FakeTuning::kernel_name, "k")};
      app.request(2, inputs, answers);
      app.end(7);
      const double seconds = 1e-3 * three_is_best(answers);
      backend == cuda ? device.launch(seconds) : device.host_work(seconds);
      app.kokkos.end(kernel);
      app.end(2);
      device.host_work(1e-3 * (10 - 3 * three_is_best(answers)));
      app.end(2);
    }
  });
  CHECK_THAT(run.err, Has("k_team_size=3: 1.0") && Has("(35 trials)"));
}

TEST_CASE("a request that cannot be timed nearly always keeps its default") {
  const bool in_host_kernel = GENERATE(false, true);
  const ChainRun run = run_app({}, [&](App& app) {
    const Values defaults{integer(app.set("tile", one_to(4)), 0)};
    app.launch({}, defaults, three_is_best);
    if (in_host_kernel) app.kokkos.begin("outer", serial);
    Values no_inputs;
    int changed = 0;
    for (int i = 0; i < 1000; ++i) {
      Values answers = defaults;
      app.begin(1);
      app.request(1, no_inputs, answers);
      changed += number(answers) != 0 ? 1 : 0;
      if (in_host_kernel) app.end(1);
    }
    std::printf("%d", changed);
  });
  CHECK(std::stoi(run.out) <= (in_host_kernel ? 0 : 10));
  CHECK_THAT(run.err, Has("tile: still searching after 1 trial"));
}

TEST_CASE("nested searches take turns, and both find their best") {
  const ChainRun run = run_app({}, [](App& app) {
    const Values outer{integer(app.set("outer", one_to(4)), 0)};
    const Values inner{integer(app.set("inner", one_to(4)), 0)};
    for (int i = 0; i < 200; ++i) {
      app.step({}, outer, [&](const Values& answers) {
        device.launch(1e-3 * three_is_best(answers));
        app.launch(
            {}, inner, [](const Values& v) { return number(v) == 2 ? 1 : 50; }, 2);
      });
    }
  });
  CHECK_THAT(run.err, Has("outer=3: 2.0") && Has("1.50x as fast") && Has("inner=2: 1.0"));
}

TEST_CASE("two Kokkos libraries in one process may give the same id to different variables") {
  const ChainRun run = run_app({}, [](App& first) {
    const Values tile{integer(first.set("tile", one_to(4)), 0)};
    App second(first.kokkos, "4.7.1");
    const Values team{integer(second.set("team", {32, 64}), 0)};
    std::printf("%ld ", number(first.settle({}, tile, three_is_best)));
    std::printf("%ld",
                number(second.settle({}, team, [](const Values& v) { return 70 - number(v); })));
  });
  CHECK(run.out == "3 64");
}

TEST_CASE("requests from several threads get only candidates", "[threads]") {
  const Cache cache;
  const ChainRun run = run_chain("tuner", cache.search().settings, [](const FakeKokkos& kokkos) {
    FakeTuning tuning(kokkos);
    const std::size_t input = tuning.input("part");
    const Values defaults{integer(tuning.set("tile", {10, 20, 30}), 10)};
    on_threads(4, [&](int thread) {
      for (int i = 0; i < 2000; ++i) {
        const auto check = [](const Values& v) {
          if (number(v) != 10 && number(v) != 20 && number(v) != 30) std::abort();
        };
        tuning.step({integer(input, i % 3)}, defaults, check, static_cast<std::size_t>(thread));
      }
    });
  });
  CHECK(run.status == 0);
  CHECK_THAT(run.err, Has("3 kinds of request"));
}

TEST_CASE("it tunes at any place among the other overlays, and in any branch of the tee") {
  Lines lists{"tuner;a", "tee;no_tuner;tuner", "tee;tuner;no_tuner;a",
              "guard;tee;sampler;no_tuner;passthrough;tuner;a"};
  for (const std::string& first : all_overlays()) {
    for (const std::string& second : all_overlays()) {
      if (first == second) continue;
      for (std::size_t place = 0; place < 3; ++place) {
        Lines order{first, second};
        order.insert(order.begin() + static_cast<std::ptrdiff_t>(place), "tuner");
        lists.push_back(order[0].append(";").append(order[1]).append(";").append(order[2]) + ";a");
      }
    }
  }
  for (const std::string& list : lists) {
    const ChainRun run = run_app({{{"SAMPLER_RATE", "1"}}, list}, [](App& app) {
      simple(50)(app);
      app.kokkos.launch("k");
    });
    CAPTURE(list, run.err);
    CHECK(run.out == simple_search);
    CHECK(run.after("a request_values").empty());
    if (list.back() == 'a') CHECK(run.kernels() == Lines{"k"});
  }
}

TEST_CASE("it says when Kokkos has no tuning, or another branch of the tee takes the events") {
  const auto sends_version = [](const FakeKokkos& kokkos) {
    kokkos.call("declare_metadata", "Kokkos Version", "4.7.1");
  };
  for (const Program& program : {Program(sends_version), numbered_launches(1)}) {
    const ChainRun run = run_chain("tuner", {{"KOKKOS_TUNE_INTERNALS", "1"}}, program);
    CHECK(occurrences(run.err, "\n") == 1);
    CHECK_THAT(run.err, Has("built without tuning") && Has("-DKokkos_ENABLE_TUNING=ON"));
  }
  CHECK_THAT(run_app({{}, "tee;a;tuner"}, [](App&) {}).err, Has("list the tuner before it"));

  const Cache cache;
  run_app(cache.search(), simple(50));
  const Environment strict = cache.replay({{"TUNER_COVERAGE", "error"}}).settings;
  CHECK(run_chain("tuner", strict, sends_version).status == 3);
}

TEST_CASE("it refuses tune-internals where Kokkos's tile tuner gives wrong results") {
  const auto status = [](const char* version, const char* value) -> int {
    const Environment settings{{"KOKKOS_TUNE_INTERNALS", value}};
    const ChainRun run = run_app({settings, "tuner", version}, simple(1));
    if (run.status == 2) CHECK_THAT(run.err, Has("cannot run with --kokkos-tune-internals"));
    CHECK(run.out.empty() == (run.status == 2));
    return run.status;
  };
  CHECK(status("4.7.1", "1") == 2);
  CHECK(status("5.0.99", "true") == 2);
  CHECK(status("4.7.1", "no") == 0);
  CHECK(status("5.1.0", "1") == 0);
  CHECK(status("10.0.0", "1") == 0);

  // The program has turned it on in its code.
  const auto tunes_tile = [](App& app) {
    app.settle({}, {real(app.range("k_tile_size_0", 0., .999, .0666, true), 0)},
               [](const Values& v) { return 2 - v[0].value.double_value; });
  };
  CHECK(run_app({}, tunes_tile).status == 2);
  CHECK(run_app({{{"OVERLAY_ON_ERROR", "warn"}, {"TUNER_CACHE", "/"}}}, tunes_tile).status == 2);
  CHECK_THAT(run_app({{}, "tuner", "5.1.0"}, tunes_tile).err,
             Has("k_tile_size_0=0.9324: ") && Has("as fast as Kokkos's first candidate"));
}

TEST_CASE("a goal other than time gets one warning") {
  const ChainRun run = run_app({}, [](App& app) {
    for (const std::size_t context : {1U, 2U}) {
      app.kokkos.call("declare_optimization_goal", context,
                      kokkos_overlays::OptimizationGoal{3, 1});
    }
  });
  CHECK(occurrences(run.err, "always minimizes time") == 1);
}

TEST_CASE("beyond MAX_SEARCHES, requests keep their defaults and take no memory") {
  const auto endless = [](int steps) {
    return run_app({{{"TUNER_MAX_SEARCHES", "3"}}}, [=](App& app) {
      const std::size_t step_id = app.input("step");
      for (int step = 0; step < steps; ++step) {
        // Besides, it declares one variable again and again, and ever new ones.
        const Values defaults{integer(app.set("tile", one_to(4)), 0)};
        app.set(("unused " + std::to_string(step)).c_str(), one_to(4));
        app.launch({integer(step_id, step)}, defaults, three_is_best);
      }
      std::printf("%zu", fences);
    });
  };
  const ChainRun run = endless(instrumented ? 3000 : 50000);
  CHECK(run.out == "6");
  CHECK(occurrences(run.err, "warning") == 1);
  CHECK_THAT(run.err, Has("KOKKOS_TOOLS_TUNER_MAX_SEARCHES=3") && Has("MODE=replay"));
  if (!instrumented) CHECK(run.peak_megabytes < endless(10).peak_megabytes + 5);
}

TEST_CASE("a cached choice is the first answer, with no fence and no clock, whatever the limit") {
  const Cache cache;
  CHECK(run_app(cache.search(), simple(50)).out == simple_search);
  const std::string written = cache.text();
  const Environment strict{{"TUNER_MAX_SEARCHES", "0"}, {"TUNER_COVERAGE", "error"}};
  for (const Setup& setup : {cache.search(), cache.replay(), cache.replay(strict)}) {
    const ChainRun run = run_app(setup, [](App& app) {
      const Values defaults{integer(app.set("tile", {4, 3, 2, 1}), 0)};
      const std::uint64_t before = clock_readings();
      const Values answers = app.step({}, defaults, [](const Values&) {});
      std::printf("%ld %zu %lu", number(answers), fences, clock_readings() - before);
    });
    CHECK(run.out == "3 0 0");
    CHECK_THAT(run.err, Has("1.99x as fast as the default 0 (35 trials, from the cache)"));
  }
  CHECK(cache.text() == written);
  CHECK(cache.folder.files() == Lines{"tuning.json"});
}

TEST_CASE("reals and strings of any bytes come back from the cache unchanged") {
  const Cache cache;
  const std::string odd = "\xff\"quoted\"\n";
  const auto program = [&](App& app) {
    const Values defaults{real(app.range("part\xfe", 0., 1., 1 / 3.), 0),
                          text(app.words("word", {"plain", odd}), "plain"),
                          integer(app.set("no candidates", {}), 9)};
    const Values answers = app.settle({}, defaults, [&](const Values& v) {
      return (kokkos_overlays::text_of(v[1].value) == odd ? 1 : 2) +
             std::abs(v[0].value.double_value - 0.6);
    });
    std::printf("%.9f %s %ld", answers[0].value.double_value, answers[1].value.string_value,
                number(answers, 2));
  };
  for (const Setup& setup : {cache.search(), cache.replay()}) {
    CHECK(run_app(setup, program).out == "0.666666667 " + odd + " 9");
  }
}

TEST_CASE("an unfinished search continues in the next run, also after an exit without finalize") {
  const Cache cache;
  Setup setup = cache.search();
  setup.finalize = GENERATE(true, false);
  for (int run = 1; run <= 11; ++run) {
    CHECK_THAT(run_app(setup, simple(3)).err,
               Has("still searching after " + std::to_string(3 * run) + " trials"));
  }
  CHECK_THAT(run_app(setup, simple(3)).err, Has("tile=3: ") && Has("(35 trials)"));
}

TEST_CASE("a killed run has saved its finished searches, and the others every 30 seconds") {
  const Cache cache;
  const auto killed = [&](const std::function<void(App&)>& program) {
    const ChainRun run = run_app(cache.search(), [&](App& app) {
      program(app);
      raise(SIGKILL);
    });
    CHECK(run.status == 128 + SIGKILL);
  };
  killed([](App& app) {
    simple(4)(app);
    device.host_work(31);
    simple(3)(app);
  });
  CHECK_THAT(cache.text(), Has(R"("trials":5)"));
  killed(simple(50));
  CHECK(run_app(cache.replay(), simple(1)).out == "3 3 0");
}

TEST_CASE("a replay keeps the defaults that the cache cannot answer, and reports them as asked") {
  const Cache cache;
  run_app(cache.search(), simple(5));
  const auto replay = [&](const char* level) {
    ChainRun run = run_app(cache.replay({{"TUNER_COVERAGE", level}}), simple(50));
    CHECK(run.out == "0 0 0");
    return run;
  };
  CHECK_THAT(replay("off").err, !Has("warning"));
  CHECK_THAT(replay("").err,
             Has("warning: the tuning cache has no answer for 1 kind of request: 'tile'"));
  CHECK(replay("error").status == 3);
}

TEST_CASE("a choice holds only for its candidates, Kokkos version, processor and thread count") {
  const Cache cache;
  const Environment two{{"KOKKOS_NUM_THREADS", "2"}};
  run_app(cache.search(two), simple(50));
  CHECK(run_app(cache.replay(two), simple(1)).out == "3 3 0");
  CHECK(run_app(cache.replay(two), simple(1, {1, 2, 4})).out == "0 0 0");
  Setup newer = cache.replay(two);
  newer.version = "4.7.2";
  CHECK(run_app(newer, simple(1)).out == "0 0 0");
  const ChainRun four = run_app(cache.replay({{"KOKKOS_NUM_THREADS", "4"}}), simple(1));
  CHECK(four.out == "0 0 0");
  CHECK_THAT(four.err, Has("searches for threads '2', and this run has '4'"));

  cache.edit(R"("CPU":")", R"("CPU":"another )");
  CHECK(run_app(cache.search(two), simple(50)).out == simple_search);
  CHECK(occurrences(cache.text(), R"("choice":"3")") == 2);
}

TEST_CASE("a cached value that is not a candidate never reaches the program") {
  const Cache cache;
  const bool finished = GENERATE(true, false);
  run_app(cache.search(), simple(finished ? 50 : 1));
  if (finished) {
    cache.edit(R"("choice":"3")", R"("choice":2)");
    CHECK(run_app(cache.replay(), simple(1)).out == "2 2 0");
    cache.edit(R"("seconds")", R"("note")");
    CHECK_THAT(run_app(cache.replay(), simple(1)).err, Has("tile=2: chosen in the cache"));
    cache.edit(R"("choice":2)", R"("choice":"5")");
  } else {
    cache.edit(R"("points":[0,)", R"("points":[0,5,)");
  }
  const ChainRun replay = run_app(cache.replay(), simple(1));
  CHECK(replay.out == "0 0 0");
  CHECK_THAT(replay.err, Has("not among the candidates") && Has("has no answer for 1"));
  CHECK(run_app(cache.search(), simple(50)).out == simple_search);
  CHECK(run_app(cache.replay(), simple(1)).out == "3 3 0");
}

TEST_CASE("a damaged or foreign cache is refused with the cause, and stays as it is") {
  const Cache cache;
  run_app(cache.search(), simple(50));
  const std::string good = cache.text();
  const auto refused = [&](const std::string& cause) {
    const std::string before = cache.text();
    for (const Setup& setup : {cache.search(), cache.replay()}) {
      const ChainRun run = run_app(setup, simple(50));
      CHECK(run.status == 2);
      CHECK_THAT(run.err, Has("KOKKOS_TOOLS_TUNER_CACHE=" + cache.path) && Has(cause));
    }
    CHECK(run_app(cache.search({{"OVERLAY_ON_ERROR", "warn"}}), simple(50)).out == "0 0 0");
    CHECK(cache.text() == before);
    write_file(cache.path, good);
  };
  write_file(cache.path, good.substr(0, good.size() / 2));
  refused("it is damaged, or is not JSON: parse error at line 2");
  write_file(cache.path, read_file(in_source("tests/promises/data/single.json")));
  refused("it is not a tuning cache");
  write_file(cache.path, "[1, 2]");
  refused("it is not a tuning cache");
  cache.edit(R"("version": 1)", R"("version": 2)");
  refused("it has format version 2, and this release reads version 1");
  cache.edit(R"("inputs")", R"("imputs")");
  refused("its search 1 is damaged: key 'inputs' not found");
  cache.edit(R"("trials":)", R"("trials":-)");
  refused("its search 1 is damaged");
}

TEST_CASE("a cache that is damaged during the run is not overwritten either") {
  const Cache cache;
  const ChainRun run = run_app(cache.search(), [&](App& app) {
    write_file(cache.path, "my notes");
    simple(50)(app);
  });
  CHECK(run.out == simple_search);
  CHECK(occurrences(run.err, "cannot update KOKKOS_TOOLS_TUNER_CACHE=") == 1);
  CHECK(cache.text() == "my notes");
}

TEST_CASE("a cache that cannot be used is refused at start-up, and a help run writes none") {
  const Cache cache;
  const auto refusal = [](const Setup& setup) {
    const ChainRun run = run_app(setup, simple(1));
    CHECK(run.status == 2);
    return run.err;
  };
  CHECK_THAT(refusal({{{"TUNER_MODE", "replay"}}}), Has("needs a cache"));
  CHECK_THAT(refusal(cache.replay()), Has("missing or empty"));
  CHECK_THAT(refusal({{{"TUNER_CACHE", cache.folder / "no/t.json"}}}), Has("cannot create a file"));
  CHECK_THAT(refusal({{{"TUNER_CACHE", cache.folder / ""}}}), Has("not a regular file"));

  ChainOptions help;
  help.kokkos.help = true;
  const ChainRun run = run_chain("tuner", cache.search().settings, {}, help);
  CHECK_THAT(run.out, Has("KOKKOS_TOOLS_TUNER_MAX_SEARCHES"));
  CHECK(run.err.empty());
  CHECK(cache.folder.files().empty());
}

TEST_CASE("a running program does not wait out a locked cache, but saves its choice at the end") {
  const Cache cache;
  const ChainRun run = run_app(cache.search(), [&](App& app) {
    const int other_rank = open(cache.path.c_str(), O_RDWR | O_CREAT, 0600);
    if (flock(other_rank, LOCK_EX) != 0) std::abort();
    simple(50)(app);
    std::printf(" %zu", cache.text().size());
    close(other_rank);
  });
  CHECK(run.out == simple_search + " 0");
  CHECK(run_app(cache.replay(), simple(1)).out == "3 3 0");
}

TEST_CASE("ranks that share a cache neither corrupt it nor lose each other's choices") {
  const Cache cache;
  constexpr int ranks = 8;
  constexpr int parts = 6;
  // Part 0 is common to all ranks.
  const auto tune_parts = [](App& app, int first, int last) {
    const std::size_t part_id = app.input("part");
    const Values defaults{integer(app.set("tile", one_to(4)), 0)};
    app.settle({integer(part_id, 0)}, defaults, three_is_best);
    for (int part = first; part <= last; ++part) {
      app.settle({integer(part_id, part)}, defaults, three_is_best);
    }
  };
  const Outcome job = run_forked([&] {
    for (int rank = 0; rank < ranks; ++rank) {
      if (fork() != 0) continue;
      const ChainRun run = run_app(
          cache.search(), [&](App& app) { tune_parts(app, rank * parts + 1, (rank + 1) * parts); });
      _exit(run.status != 0 || occurrences(run.err, "cannot") != 0 ? 1 : 0);
    }
    for (int status = 0; wait(&status) > 0;) {
      if (status != 0) std::exit(1);
    }
  });
  CHECK(job.status == 0);
  const ChainRun replay = run_app(cache.replay({{"TUNER_COVERAGE", "error"}}),
                                  [&](App& app) { tune_parts(app, 1, ranks * parts); });
  CHECK(occurrences(replay.err, "tile=3 for part=") == ranks * parts + 1);
  CHECK(cache.folder.files() == Lines{"tuning.json"});
}

}  // namespace
}  // namespace ko_test
