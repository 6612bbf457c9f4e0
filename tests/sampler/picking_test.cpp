// Which launches reach the tool, and with what around them.
#include <algorithm>

#include "tests/sampler/sampled_run.hpp"
#include "tests/support/catch.hpp"

namespace ko_test {
namespace {

Program repeat(int count, const char* name = "k") {
  return [=](const FakeKokkos& kokkos) {
    for (int i = 0; i < count; ++i) kokkos.launch(name);
  };
}

void launch_in_regions(const FakeKokkos& kokkos) {
  kokkos.push("outer");
  kokkos.launch("skipped");
  kokkos.push("inner");
  kokkos.launch("picked");
  kokkos.pop();
  kokkos.begin_copy();
  kokkos.end_copy();
  kokkos.pop();
}

TEST_CASE("at rate N the tool gets launches N, 2N and so on, each between exactly two fences") {
  const char* list = GENERATE("sampler;a", "passthrough;sampler;a", "sampler;passthrough;a");
  const char* ids = GENERATE("count", "zero", "max", "same", "nothing");
  const auto [rate, device] =
      GENERATE(table<int, std::uint32_t>({{1, cuda}, {7, cuda}, {7, openmp}}));
  const ChainRun run =
      run_chain(list, {{"SAMPLER_RATE", std::to_string(rate)}, {"RECORDER_IDS", ids}},
                numbered_launches(30, device));
  Lines expected;
  for (int i = rate; i <= 30; i += rate) {
    expected.insert(expected.end(), {"fence", "a:begin k" + std::to_string(i), "fence", "a:end"});
  }
  CHECK(run.story() == expected);
}

TEST_CASE("each thread counts its own launches, from 1", "[threads]") {
  const ChainRun run =
      run_chain("sampler;a", {{"SAMPLER_RATE", "3"}}, [](const FakeKokkos& kokkos) {
        for (int i = 0; i < 2; ++i) on_threads(1, [&](int) { numbered_launches(5)(kokkos); });
        numbered_launches(4)(kokkos);
      });
  CHECK(run.kernels() == Lines{"k3", "k3", "k3"});
}

TEST_CASE("mode random picks one launch in N, the same ones for the same seed") {
  const auto picks = [](const char* seed) {
    return run_chain("sampler;a",
                     {{"SAMPLER_MODE", "random"}, {"SAMPLER_RATE", "10"}, {"SAMPLER_SEED", seed}},
                     numbered_launches(20'000))
        .kernels();
  };
  const Lines first = picks("");
  CHECK(static_cast<double>(first.size()) == Approx(2000).margin(150));
  const auto even = std::count_if(first.begin(), first.end(),
                                  [](const std::string& name) { return name.back() % 2 == 0; });
  CHECK(static_cast<double>(even) == Approx(1000).margin(120));
  CHECK(picks("") == first);
  CHECK(picks("-5") != first);
}

TEST_CASE("mode per-kernel times each kernel's first launches, and thins out to one in N") {
  const auto program = [](const FakeKokkos& kokkos) {
    repeat(200'000, "often")(kokkos);
    repeat(12, "rare")(kokkos);
  };
  const SampledRun run =
      run_sampled("sampler", {{"SAMPLER_MODE", "per-kernel"}, {"SAMPLER_RATE", "100"}}, program);
  CHECK(static_cast<double>(run.row("often").samples) == Approx(2100).margin(150));
  CHECK(run.row("rare").samples == 12);
  CHECK(run.row("rare").low == run.row("rare").high);
}

TEST_CASE("mode per-kernel picks the very launches that release 0.1 picked") {
  const ChainRun run =
      run_chain("sampler", {{"SAMPLER_MODE", "per-kernel"}}, [](const FakeKokkos& kokkos) {
        for (int launch = 1; launch <= 3000; ++launch) {
          if (launch % 2 == 0) kokkos.push("solve");
          const std::size_t logged =
              launch > 2900 ? read_file(std::getenv("RECORDER_LOG")).size() : 0;
          kokkos.launch("k");
          if (launch > 2900 && read_file(std::getenv("RECORDER_LOG")).size() > logged)
            std::printf("%d ", launch);
          if (launch % 2 == 0) kokkos.pop();
        }
      });
  CHECK(run.out == "2917 2918 2961 2992 ");
}

TEST_CASE("with FENCE off nothing is fenced, not even by a later overlay") {
  const char* list = GENERATE("sampler;a", "sampler;passthrough;a");
  const ChainRun run =
      run_chain(list, {{"SAMPLER_RATE", "2"}, {"SAMPLER_FENCE", "off"}}, launch_in_regions);
  CHECK(run.kernels() == Lines{"picked"});
  CHECK(run.fences() == 0);
}

TEST_CASE("a host kernel is timed without a fence") {
  const SampledRun run =
      run_sampled("sampler", {{"SAMPLER_RATE", "1"}}, numbered_launches(3, openmp));
  CHECK(run.key("samples") == "3");
  CHECK(run.fences() == 0);
}

TEST_CASE("regions are forwarded unfenced, fenced, or around picks only") {
  const char* list = GENERATE("sampler;a", "sampler;passthrough;a");
  const auto story = [&](const char* regions) {
    return run_chain(list, {{"SAMPLER_RATE", "2"}, {"SAMPLER_REGIONS", regions}}, launch_in_regions)
        .story();
  };
  CHECK(story("all") == Lines{"a:push outer", "a:push inner", "fence", "a:begin picked", "fence",
                              "a:end", "a:pop", "a:begin_deep_copy", "a:end_deep_copy", "a:pop"});
  CHECK(story("fenced") == Lines{"fence", "a:push outer", "fence", "a:push inner", "fence",
                                 "a:begin picked", "fence", "a:end", "fence", "a:pop", "fence",
                                 "a:begin_deep_copy", "fence", "a:end_deep_copy", "fence",
                                 "a:pop"});
  CHECK(story("sampled") == Lines{"fence", "a:push outer", "a:push inner", "a:begin picked",
                                  "fence", "a:end", "a:pop", "a:pop", "a:begin_deep_copy",
                                  "a:end_deep_copy"});
}

TEST_CASE("sampled regions keep their real names, and are not repeated for a nested pick") {
  const ChainRun run =
      run_chain("sampler;a", {{"SAMPLER_RATE", "1"}, {"SAMPLER_REGIONS", "sampled"}},
                [](const FakeKokkos& kokkos) {
                  for (int i = 0; i < 100; ++i) {
                    kokkos.push("step_" + std::to_string(i));
                    kokkos.pop();
                  }
                  kokkos.push("step_100");
                  const std::uint64_t outer = kokkos.begin("outer", serial);
                  kokkos.push("within");
                  kokkos.launch("inner", serial);
                  kokkos.pop();
                  kokkos.end(outer);
                });
  CHECK(run.story() == Lines{"fence", "a:push step_100", "a:begin outer", "a:push within",
                             "a:begin inner", "a:end", "a:pop", "fence", "a:end", "a:pop"});
}

TEST_CASE("a sample that another thread's launch disturbed is counted but not used", "[threads]") {
  const SampledRun run =
      run_sampled("sampler", {{"SAMPLER_RATE", "1"}}, [](const FakeKokkos& kokkos) {
        const std::uint64_t id = kokkos.begin("disturbed");
        on_threads(1, [&](int) { kokkos.launch("other"); });
        kokkos.end(id);
      });
  CHECK(run.row("disturbed").launches == 1);
  CHECK(run.row("disturbed").unused_samples == 1);
  CHECK_FALSE(run.row("disturbed").seconds);
  CHECK_THAT(run.err, Has("had no usable sample: 'disturbed'"));
}

TEST_CASE("a row that lost many samples has no interval, and is named") {
  const SampledRun run =
      run_sampled("sampler", {{"SAMPLER_RATE", "1"}}, [](const FakeKokkos& kokkos) {
        for (int i = 0; i < 50; ++i) {
          const std::uint64_t id = kokkos.begin("k");
          if (i % 10 == 0) on_threads(1, [&](int) { kokkos.launch("other"); });
          kokkos.end(id);
        }
      });
  CHECK(run.row("k").samples == 45);
  CHECK((run.row("k").seconds && !run.row("k").low && !run.row("k").high));
  CHECK_THAT(run.err, Has("may be far too low, and has no interval: 'k'"));
}

TEST_CASE("when a host kernel that never ends blocks all picks, any rank says so at the time") {
  const auto program = [](const FakeKokkos& kokkos) {
    kokkos.begin("thrower", openmp);
    repeat(30'000)(kokkos);
  };
  const ChainRun run =
      run_chain("sampler", {{"PMI_RANK", "3"}, {"SAMPLER_COVERAGE", "error"}}, program);
  CHECK(run.status == 3);
  CHECK(occurrences(run.err, "could not be picked, because a host kernel is open: 'thrower'") == 1);
  CHECK_THAT(run.err, Has("A device launch cannot be picked") && !Has("BUDGET"));
}

TEST_CASE("a pick that ends on another thread is ended for the tool, with its regions",
          "[threads]") {
  const SampledRun run =
      run_sampled("sampler;a", {{"SAMPLER_RATE", "1"}, {"SAMPLER_REGIONS", "sampled"}},
                  [](const FakeKokkos& kokkos) {
                    kokkos.push("r");
                    const std::uint64_t id = kokkos.begin("task");
                    on_threads(1, [&](int) { kokkos.end(id); });
                  });
  CHECK(run.story() == Lines{"fence", "a:push r", "a:begin task", "fence", "a:end", "a:pop"});
  CHECK(run.row("task").unused_samples == 1);
}

}  // namespace
}  // namespace ko_test
