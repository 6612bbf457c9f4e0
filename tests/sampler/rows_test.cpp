// Exact counts, in the right rows, in bounded memory.
#include <map>
#include <random>

#include "support/text.hpp"
#include "tests/sampler/whole_run.hpp"

namespace ko_test {
namespace {

using kokkos_overlays::support::join;
using Counts = std::map<std::string, std::uint64_t>;

Counts counts_of(const SampledRun& run) {
  Counts counts;
  for (const SampledRow& row : run.rows) {
    const std::string key =
        join(row.regions, "/") + ":" + row.name + ":" + row.kind + ":" + row.backend;
    CHECK(counts.emplace(key, row.launches).second);
  }
  return counts;
}

/// Sends a random stream, with extra pops, if it has a Kokkos. Adds what it launched to `counts`.
void random_walk(unsigned seed, const FakeKokkos* kokkos, Counts& counts) {
  std::mt19937 random(seed);
  Lines regions;
  for (int i = 0; i < 20'000; ++i) {
    const auto action = random() % 8;
    const std::string name = lettered(static_cast<int>(random() % 4));
    if (action < 2 && regions.size() < 3) {
      regions.push_back(name);
      if (kokkos != nullptr) kokkos->push(name);
    } else if (action < 4) {
      if (!regions.empty()) regions.pop_back();
      if (kokkos != nullptr) kokkos->pop();
    } else {
      const bool scan = action % 2 == 0;
      const bool host = action < 6;
      ++counts[join(regions, "/") + ":" + name + (scan ? ":scan" : ":for") +
               (host ? ":OpenMP" : ":Cuda")];
      if (kokkos == nullptr) continue;
      kokkos->launch(name, host ? openmp : cuda, scan ? Kind::parallel_scan : Kind::parallel_for);
    }
  }
}

TEST_CASE("counts are exact for each kernel, kind, back end and path, in every mode, on 4 threads",
          "[threads]") {
  const char* mode = GENERATE("nth", "random", "per-kernel", "budget");
  const SampledRun run =
      run_sampled("sampler", {{"SAMPLER_MODE", mode}}, [](const FakeKokkos& kokkos) {
        on_threads(4, [&](int thread) {
          Counts ignored;
          random_walk(static_cast<unsigned>(thread), &kokkos, ignored);
        });
      });
  Counts expected;
  for (unsigned thread = 0; thread < 4; ++thread) random_walk(thread, nullptr, expected);
  CHECK(counts_of(run) == expected);
}

TEST_CASE("names are demangled, and any bytes in them survive") {
  const std::string huge(100'000, 'x');
  const SampledRun run = run_sampled("sampler", {}, [&](const FakeKokkos& kokkos) {
    for (const char* name :
         {"3Foo", "Foo", "3Foo/N3Foo3TagE", "i", "\"\\\n\x1b", "\xff", "\xfe", ""}) {
      kokkos.launch(name);
    }
    kokkos.launch(huge);
  });
  CHECK(run.row("Foo").launches == 2);
  for (const char* name : {"Foo/Foo::Tag", "i", "\"\\\n\x1b", "\\xff", "\\xfe", "", huge.c_str()}) {
    CHECK(run.row(name).launches == 1);
  }
  CHECK(run.err.size() < 3000);
  CHECK_THAT(run.err, !Has("\x1b"));
}

TEST_CASE("names that differ in their digits and do not recur become one row from the 65th on") {
  CHECK(run_sampled("sampler", {}, numbered_launches(64)).rows.size() == 64);
  const SampledRun run = run_sampled("sampler", {}, [](const FakeKokkos& kokkos) {
    for (int i = 0; i < 65; ++i) kokkos.launch("k" + std::to_string(i));
    kokkos.launch("k3");
    kokkos.launch("level 1");
  });
  CHECK(counts_of(run) == Counts{{":k#:for:Cuda", 66}, {":level 1:for:Cuda", 1}});
}

TEST_CASE("recurring names that differ in their digits keep their rows, each with its own time") {
  const std::uint32_t device = GENERATE(serial, cuda);
  const WholeRun run = run_whole("sampler", {}, [&](const FakeKokkos& kokkos) {
    for (int i = 0; i < 200 * 50; ++i) {
      const std::uint64_t id = kokkos.begin("Foo<" + std::to_string(i % 200) + ">", device);
      work(i % 200 == 150 ? 1 * ms : 30 * us);
      kokkos.end(id);
    }
  });
  CHECK(run.rows.size() == 200);
  CHECK(run.row("Foo<150>").launches == 50);
  CHECK(run.row("Foo<150>").seconds.value() == Approx(50 * ms).epsilon(0.01));
  CHECK_THAT(run.err, !Has("folded"));
}

TEST_CASE("step numbers fold in regions too, and across threads", "[threads]") {
  const SampledRun run = run_sampled("sampler", {}, [](const FakeKokkos& kokkos) {
    on_threads(2, [&](int thread) {
      for (int i = thread; i < 100'000; i += 2) {
        kokkos.push("step_" + std::to_string(i));
        kokkos.push("solve");
        kokkos.launch("halo " + std::to_string(i) + "." + std::to_string(i % 3), serial);
        kokkos.pop();
        kokkos.pop();
      }
    });
  });
  CHECK(counts_of(run) == Counts{{"step_#/solve:halo #.#:for:Serial", 100'000}});
  CHECK(occurrences(run.text, "\"folded\": true") == 2);
  CHECK_THAT(run.err, Has("such names are folded"));
}

TEST_CASE(
    "past MAX_ROWS the rest is counted under other, with one warning that names the setting") {
  const SampledRun run =
      run_sampled("sampler", {{"SAMPLER_MAX_ROWS", "2"}}, [](const FakeKokkos& kokkos) {
        for (const char* region : {"a", "b", "c"}) kokkos.push(region);
        kokkos.launch("deep");
        for (int i = 0; i < 3; ++i) kokkos.pop();
        for (const char* name : {"x", "y", "z", "y"}) kokkos.launch(name);
        on_threads(1, [&](int) { kokkos.launch("x"); });
      });
  CHECK(counts_of(run) ==
        Counts{{"(other):deep:for:Cuda", 1}, {":x:for:Cuda", 2}, {":(other):for:Cuda", 3}});
  CHECK(occurrences(run.err, "KOKKOS_TOOLS_SAMPLER_MAX_ROWS=2") == 1);
}

TEST_CASE("rows that folding merges away make room again") {
  const SampledRun run =
      run_sampled("sampler", {{"SAMPLER_MAX_ROWS", "640"}}, [](const FakeKokkos& kokkos) {
        for (int step = 0; step < 200; ++step) {
          kokkos.push("step " + std::to_string(step));
          for (int i = 0; i < 10; ++i) kokkos.launch(lettered(i), serial);
          kokkos.pop();
        }
      });
  CHECK(run.rows.size() == 10);
  CHECK(run.row(lettered(3)).launches == 200);
  CHECK_THAT(run.err, !Has("MAX_ROWS"));
}

TEST_CASE("a million distinct names take under 100 MB") {
  SKIP_UNLESS(!instrumented, "sanitizers use memory of their own");
  const std::string what = GENERATE("kernels", "regions too", "long names");
  const ChainRun run =
      run_chain("sampler", {{"SAMPLER_OUTPUT", "p.json"}}, [&](const FakeKokkos& kokkos) {
        const std::string padding(what == "long names" ? 1000 : 0, 'x');
        for (int i = 0; i < 1'000'000; ++i) {
          if (what == "regions too") kokkos.push("in_" + lettered(i) + "_1");
          kokkos.launch(lettered(i) + padding + "_1", serial);
          kokkos.pop();
        }
      });
  INFO(what);
  CHECK_THAT(run.err, Has("sampler: 1000000 launches"));
  CHECK(run.peak_megabytes < 100);
}

TEST_CASE("a million leaked regions are cut at depth 64, and the warning lists both names") {
  const SampledRun run = run_sampled("sampler", {}, [](const FakeKokkos& kokkos) {
    for (int i = 0; i < 1'000'000; ++i) {
      kokkos.push("step");
      kokkos.push("gather");
      kokkos.launch("k", serial);
      kokkos.pop();
    }
  });
  CHECK(run.key("launches") == "1000000");
  CHECK(counts_of(run).at(join(Lines(64, "step"), "/") + ":k:for:Serial") == 1'000'000 - 63);
  CHECK(occurrences(run.err, "missing for one of: 'step', 'gather'.") == 1);
  if (!instrumented) CHECK(run.peak_megabytes < 30);
}

TEST_CASE("regions deeper than the cut are left again one by one") {
  const SampledRun run = run_sampled("sampler", {}, [](const FakeKokkos& kokkos) {
    for (int i = 0; i < 100; ++i) kokkos.push("r");
    for (int i = 0; i < 98; ++i) kokkos.pop();
    kokkos.launch("k");
  });
  CHECK(run.row("k").regions == Lines{"r", "r"});
}

TEST_CASE("memory is flat in the number of launches") {
  SKIP_UNLESS(!instrumented, "sanitizers use memory of their own");
  const auto peak = [](int launches) {
    const ChainRun run =
        run_chain("sampler", {{"SAMPLER_RATE", "3"}}, numbered_launches(launches, serial));
    CHECK_THAT(run.err, Has("sampler: " + std::to_string(launches) + " launches"));
    return run.peak_megabytes;
  };
  CHECK(peak(3'000'000) - peak(10'000) < 1);
}

TEST_CASE("40000 short-lived threads are counted exactly, in under 50 MB", "[threads]") {
  constexpr int rounds = instrumented ? 200 : 10'000;
  const SampledRun run = run_sampled("sampler", {}, [](const FakeKokkos& kokkos) {
    for (int round = 0; round < rounds; ++round) {
      on_threads(4, [&](int) {
        kokkos.push("left open");
        kokkos.launch("k", serial);
      });
    }
  });
  CHECK(counts_of(run) == Counts{{"left open:k:for:Serial", 4 * rounds}});
  if (!instrumented) CHECK(run.peak_megabytes < 50);
}

}  // namespace
}  // namespace ko_test
