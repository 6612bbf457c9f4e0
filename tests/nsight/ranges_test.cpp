#include <atomic>
#include <random>
#include <set>

#include "tests/nsight/observed_run.hpp"

using namespace ko_test;

namespace {

Lines calls_of(const Program& program, const ChainOptions& options = {}) {
  return calls(run_observed("nsight", {}, program, options));
}

/// Two of every five events open something, and whichever thread comes next ends a kernel.
void send_random_events(const FakeKokkos& kokkos, int seed, std::atomic<std::uint64_t>& handed) {
  std::mt19937 random(static_cast<unsigned>(seed));
  for (int i = 0; i < 2000; ++i) {
    const auto choice = random() % 5;
    if (choice == 0) kokkos.push("r");
    if (choice == 1) kokkos.end(handed.exchange(kokkos.begin("k")));
    if (choice == 2) kokkos.end(random() % 4);
    if (choice >= 3) kokkos.pop();
  }
}

}  // namespace

TEST_CASE("regions and kernels become nested ranges in the domain kokkos, without a fence") {
  const ChainRun run = run_observed("nsight", {}, solve);
  CHECK(calls(run) == Lines{"push solve", "push solve > axpy", "pop solve > axpy",
                            "push solve > dot", "pop solve > dot", "pop solve"});
  CHECK(run.err.empty());
}

TEST_CASE("a tool behind nsight gets the events and fences that it gets behind the passthrough") {
  const Lines expected = run_chain("passthrough;a", {}, solve).story();
  REQUIRE(expected.size() == 12);
  CHECK(run_chain("nsight;a", {}, solve).story() == expected);
}

TEST_CASE("a range lies within the next tool's begin and end") {
  const Lines story = run_observed("nsight;a", {}, numbered_launches(1)).story();
  CHECK(story ==
        Lines{"fence", "a:begin k1", "register:k1", "push:k1", "pop:k1", "fence", "a:end"});
}

TEST_CASE("a sampler treats nsight as a tool, so one launch in 101 gets a range") {
  const ChainRun run = run_observed("sampler;nsight", {}, numbered_launches(250));
  CHECK(run.after("push ") == Lines{"k101", "k202"});
}

TEST_CASE("a sampler that forwards regions only for its picks gives them their ranges") {
  const Environment sampled{{"SAMPLER_RATE", "2"}, {"SAMPLER_REGIONS", "sampled"}};
  CHECK(run_observed("sampler;nsight", sampled, solve).after("push ") ==
        Lines{"solve", "solve > dot"});
}

TEST_CASE("a range has the readable name, and keeps what is special to Nsight's filters") {
  const auto [sent, shown] = GENERATE(table<std::string, std::string>({
      {"3Foo/N3Foo3TagE", "Foo/Foo::Tag"},
      {"Kokkos::View::initialization [x] via memset",
       "Kokkos::View::initialization [x] via memset"},
      {"a/b,c@d*e+f", "a/b,c@d*e+f"},
      {"two\nlines\xff", "two\\x0alines\\xff"},
      {"", "(unnamed)"},
  }));
  const std::string name = sent;
  const ChainRun run =
      run_observed("nsight", {}, [&](const FakeKokkos& kokkos) { kokkos.launch(name); });
  CHECK(run.after("push ") == Lines{shown});
}

TEST_CASE("a name of 100 kB keeps its start and its end") {
  const Lines names = run_observed("nsight", {}, [](const FakeKokkos& kokkos) {
                        kokkos.launch("start" + std::string(100'000, 'x') + "end");
                      }).after("push start");
  REQUIRE(names.size() == 1);
  CHECK(names[0].size() <= 4096);
  CHECK_THAT(names[0], Has("xend"));
}

TEST_CASE("a name is registered once for all threads", "[threads]") {
  const ChainRun run = run_observed("nsight", {}, [](const FakeKokkos& kokkos) {
    on_threads(4, [&](int) {
      for (int i = 0; i < 100; ++i) solve(kokkos);
    });
  });
  CHECK(run.after("register ") == Lines{"solve", "axpy", "dot"});
  const Lines pushed = run.after("push ");
  CHECK(pushed.size() == 1200);
  CHECK(std::set<std::string>(pushed.begin(), pushed.end()) ==
        std::set<std::string>{"solve", "solve > axpy", "solve > dot"});
}

TEST_CASE("with a step number in each name, registering stops and ranges go on") {
  const ChainRun run = run_observed("nsight", {}, [](const FakeKokkos& kokkos) {
    numbered_launches(20'000)(kokkos);
    kokkos.launch("k1");
  });
  const Lines pushed = run.after("push ");
  CHECK(run.after("register ").size() == 16384);
  REQUIRE(pushed.size() == 20'001);
  CHECK(pushed[19'999] == "k20000 (plain)");
  CHECK(pushed[20'000] == "k1");
  CHECK(occurrences(run.err, "registers no more") == 1);
}

TEST_CASE("long names fill the registry by their size") {
  const ChainRun run = run_observed("nsight", {}, [](const FakeKokkos& kokkos) {
    for (int i = 0; i < 100; ++i) kokkos.launch(std::to_string(i) + std::string(200'000, '-'));
  });
  CHECK(run.after("register ").size() < 50);
  CHECK(run.after("push ").size() == 100);
}

TEST_CASE("a pop without a push and an end without a begin close no range") {
  CHECK(calls_of([](const FakeKokkos& kokkos) {
          const std::uint64_t id = kokkos.begin("k");
          kokkos.pop();
          kokkos.end(0);
          kokkos.end(12345);
          kokkos.launch("inner");
          kokkos.end(id);
          kokkos.end(id);
        }) == Lines{"push k", "push k > inner", "pop k > inner", "pop k"});
}

TEST_CASE("a kernel whose end an exception skipped ends with its region") {
  CHECK(calls_of([](const FakeKokkos& kokkos) {
          kokkos.push("try");
          kokkos.begin("thrower");
          kokkos.pop();
          kokkos.launch("later");
        }) == Lines{"push try", "push try > thrower", "pop try > thrower", "pop try", "push later",
                    "pop later"});
}

TEST_CASE("a region that outlives its kernel ends with it, and its pop closes no other") {
  const ChainRun run = run_observed("nsight", {}, [](const FakeKokkos& kokkos) {
    kokkos.push("outer");
    const std::uint64_t id = kokkos.begin("k");
    kokkos.push("inner");
    kokkos.end(id);
    kokkos.pop();
    kokkos.launch("later");
  });
  CHECK(run.after("push ").back() == "outer > later");
}

TEST_CASE("ranges still open are closed at finalize, or at an exit without it") {
  ChainOptions options;
  options.finalize = GENERATE(true, false);
  const Program program = [](const FakeKokkos& kokkos) {
    kokkos.push("build");
    kokkos.begin("k");
  };
  CHECK(calls_of(program, options) ==
        Lines{"push build", "push build > k", "pop build > k", "pop build"});
}

TEST_CASE("regions that are never popped stop getting ranges, and kernels do not") {
  const ChainRun run = run_observed("nsight", {}, [](const FakeKokkos& kokkos) {
    for (int i = 0; i < 1'000'000; ++i) kokkos.push("step");
    kokkos.launch("deep");
    for (int i = 1; i < 1'000'000; ++i) kokkos.pop();
    kokkos.launch("shallow");
  });
  const Lines pushed = run.after("push ");
  REQUIRE(pushed.size() == 256 + 2);
  CHECK_THAT(pushed[256], Has("step > deep"));
  CHECK(pushed[257] == "step > shallow");
}

TEST_CASE("among kernels that never end, the depth is bounded and the newest is innermost") {
  const ChainRun run = run_observed("nsight", {}, [](const FakeKokkos& kokkos) {
    for (int i = 0; i < 1000; ++i) kokkos.begin("lost");
    kokkos.launch("newest");
  });
  const std::string last = run.after("push ").back();
  CHECK(occurrences(last, "lost") == 319);
  CHECK_THAT(last, Has("lost > newest"));
  CHECK(run.after("pop ").size() == 1001);
}

TEST_CASE("a kernel that ends on another thread is closed at its own thread's next event",
          "[threads]") {
  CHECK(calls_of([](const FakeKokkos& kokkos) {
          const std::uint64_t id = kokkos.begin("task");
          on_threads(1, [&](int) { kokkos.end(id); });
          kokkos.launch("later");
        }) == Lines{"push task", "pop task", "push later", "pop later"});
}

TEST_CASE("a new thread inherits no range from one that has exited", "[threads]") {
  CHECK(calls_of([](const FakeKokkos& kokkos) {
          on_threads(1, [&](int) { kokkos.push("left open"); });
          on_threads(1, [&](int) {
            kokkos.pop();
            kokkos.launch("k");
          });
        }) == Lines{"push left open", "push k", "pop k"});
}

TEST_CASE("random events from several threads never pop a range that is not open", "[threads]") {
  // The recorder aborts at such a pop.
  const ChainRun run = run_observed("nsight", {}, [](const FakeKokkos& kokkos) {
    std::atomic<std::uint64_t> handed{0};
    on_threads(4, [&](int index) { send_random_events(kokkos, index, handed); });
  });
  const Lines pushed = run.after("push ");
  CHECK(pushed.size() > 2000);
  CHECK(pushed.size() - run.after("pop ").size() < 100);
}

TEST_CASE("the nsight plugin links no CUDA library and takes no thread-local storage") {
  const Outcome elf = run_program({"readelf", "--dynamic", "--segments", plugin("nsight")});
  SKIP_UNLESS(elf.status != 127, "readelf is not installed");
  REQUIRE(elf.status == 0);
  CHECK_THAT(elf.out, Has("libc.so"));
  for (const char* unwanted : {"libcuda", "libnv", "TLS"}) CHECK_THAT(elf.out, !Has(unwanted));
}
