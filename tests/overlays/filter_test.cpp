// Which kernels each of the filter's settings lets through.
#include "support/text.hpp"
#include "tests/overlays/launches.hpp"
#include "tests/support/catch.hpp"

using namespace ko_test;

namespace {

const Lines solver{"axpy", "dot", "spmv", "axpy_fused", "PairForce", "ForceClear"};

void launch_in(const FakeKokkos& kokkos, const std::string& region, const std::string& kernel) {
  kokkos.push(region);
  kokkos.launch(kernel);
  kokkos.pop();
}

}  // namespace

TEST_CASE("with no test set, the filter forwards every kernel in silence") {
  const ChainRun run = run_chain("filter;a", {{"FILTER_INCLUDE", " "}}, launches(solver));
  CHECK(run.kernels() == solver);
  CHECK(run.err.empty());
}

TEST_CASE("a dropped kernel costs no fence, and regions pass unfenced") {
  const ChainRun run =
      run_chain("filter;a", {{"FILTER_NAME", "dot"}}, [](const FakeKokkos& kokkos) {
        kokkos.push("r");
        launches(solver)(kokkos);
        kokkos.pop();
      });
  CHECK(run.story() == Lines{"a:push r", "fence", "a:begin dot", "fence", "a:end", "a:pop"});
  CHECK(run.err.empty());
}

TEST_CASE("all events but kernels pass the filter as they pass the passthrough") {
  const Program program = [](const FakeKokkos& kokkos) {
    kokkos.allocate("v", 0x10);
    kokkos.begin_copy();
    kokkos.fence();
    kokkos.end_copy();
    kokkos.call("start_profile_section", kokkos.create_section("s"));
    kokkos.call("profile_event", "mark");
    kokkos.call("begin_context", std::size_t{1});
    kokkos.deallocate("v", 0x10);
  };
  const ChainRun run = run_chain("filter;a", {{"FILTER_NAME", "none"}}, program);
  CHECK(run.story().size() == 13);
  CHECK(run.log == run_chain("passthrough;a", {}, program).log);
}

TEST_CASE("of nested kernels, each end follows its own begin through the filter") {
  const std::string wanted = GENERATE("outer", "inner");
  const ChainRun run =
      run_chain("filter;a", {{"FILTER_NAME", wanted}}, [](const FakeKokkos& kokkos) {
        const std::uint64_t outer = kokkos.begin("outer", cuda, Kind::parallel_scan);
        kokkos.launch("inner", cuda, Kind::parallel_reduce);
        kokkos.end(outer, Kind::parallel_scan);
      });
  CHECK(run.kernels() == Lines{wanted});
  CHECK(run.after("a end_parallel_") == Lines{wanted == "outer" ? "scan 101" : "reduce 101"});
}

TEST_CASE("NAME is the whole name, and none of its characters is special") {
  CHECK(passing({{"FILTER_NAME", " axpy\r"}}, solver) == Lines{"axpy"});
  CHECK(passing({{"FILTER_NAME", "a.b [x]*"}}, {"a.b [x]*", "aXb x", "A.b [x]*"}) ==
        Lines{"a.b [x]*"});
}

TEST_CASE("NAME finds a kernel by what a report shows of it") {
  CHECK(passing({{"FILTER_NAME", "step_#"}}, {"step_1", "step_", "step_20", "step_3b"}) ==
        Lines{"step_1", "step_20"});
  CHECK(passing({{"FILTER_NAME", "a\\x09b"}}, {"a\tb", "a b"}) == Lines{"a\tb"});
  CHECK(passing({{"FILTER_NAME", "padded"}}, {"padded "}) == Lines{"padded "});

  const std::string head = GENERATE("Functor<", "loop #1 <");
  const std::string name = head + std::string(500, 'x') + ">::apply";
  const std::string shown = kokkos_overlays::support::shorten(name);
  CHECK(passing({{"FILTER_NAME", shown}}, {name + "2", name, "2" + name}) == Lines{name});
}

TEST_CASE("names are tested as sent and as demangled, and forwarded as sent") {
  const Lines names{"3Foo", "3Foo/N3Foo3TagE", "i", "a/b"};
  CHECK(passing({{"FILTER_NAME", "3Foo"}}, names) == Lines{"3Foo"});
  CHECK(passing({{"FILTER_NAME", "Foo/Foo::Tag"}}, names) == Lines{"3Foo/N3Foo3TagE"});
  CHECK(passing({{"FILTER_INCLUDE", "^(Foo|int)$"}}, names) == Lines{"3Foo"});
  CHECK(passing({{"FILTER_EXCLUDE", "::Tag"}}, names) == Lines{"3Foo", "i", "a/b"});
}

TEST_CASE("INCLUDE and EXCLUDE search the name, and EXCLUDE wins") {
  CHECK(passing({{"FILTER_INCLUDE", "Force"}}, solver) == Lines{"PairForce", "ForceClear"});
  CHECK(passing({{"FILTER_INCLUDE", "(?i)^force|dot"}}, solver) == Lines{"dot", "ForceClear"});
  CHECK(passing({{"FILTER_INCLUDE", "'^axpy$'"}}, solver) == Lines{"axpy"});
  CHECK(passing({{"FILTER_EXCLUDE", "axpy|Force"}}, solver) == Lines{"dot", "spmv"});
  CHECK(passing({{"FILTER_INCLUDE", "Force"}, {"FILTER_EXCLUDE", "Clear"}}, solver) ==
        Lines{"PairForce"});
}

TEST_CASE("an empty name, and one that is not UTF-8, are names like any other") {
  const Lines names{"", "caf\xe9", "caf\xc3\xa9"};
  CHECK(passing({{"FILTER_INCLUDE", "^$"}}, names) == Lines{""});
  CHECK(passing({{"FILTER_INCLUDE", "^caf"}}, names) == Lines{"caf\xe9", "caf\xc3\xa9"});
  CHECK(passing({{"FILTER_INCLUDE", "\xc3\xa9"}}, names) == Lines{"caf\xc3\xa9"});
}

TEST_CASE("an invalid pattern is refused before the tool starts, with its position") {
  const std::string setting = GENERATE("FILTER_INCLUDE", "FILTER_EXCLUDE", "FILTER_REGION");
  const ChainRun run = run_chain("filter;a", {{setting, "dot)|axpy"}}, launches(solver));
  CHECK(run.status == 2);
  CHECK(run.log.empty());
  CHECK_THAT(run.err, Has("KOKKOS_TOOLS_" + setting + "=dot)|axpy is not valid"));
  CHECK_THAT(run.err, Has("at position 4. Accepted: a regular expression"));
}

TEST_CASE("a shell's wildcard is refused with the pattern that was meant") {
  const ChainRun run = run_chain("filter;a", {{"FILTER_INCLUDE", "*Force*"}}, launches(solver));
  CHECK(run.status == 2);
  CHECK_THAT(run.err, Has("did you mean 'Force'?"));
}

TEST_CASE("REGION passes kernels at any depth within a matching region, until it is popped") {
  const ChainRun run =
      run_chain("filter;a", {{"FILTER_REGION", "^solve"}}, [](const FakeKokkos& kokkos) {
        kokkos.launch("solve");
        launch_in(kokkos, "setup", "before");
        kokkos.push("step");
        kokkos.push("solve");
        launch_in(kokkos, "smooth", "deep");
        launch_in(kokkos, "solve coarse", "twice");
        kokkos.launch("direct");
        kokkos.pop();
        launch_in(kokkos, "output", "after");
        kokkos.pop();
      });
  CHECK(run.kernels() == Lines{"deep", "twice", "direct"});
  CHECK(run.after("a push_profile_region").size() == 6);
}

TEST_CASE("REGION is not misled by extra pops, or by other threads' regions", "[threads]") {
  const ChainRun run =
      run_chain("filter;a", {{"FILTER_REGION", "solve"}}, [](const FakeKokkos& kokkos) {
        kokkos.pop();
        kokkos.pop();
        on_threads(1, [&](int) { kokkos.push("solve"); });
        on_threads(1, [&](int) { kokkos.launch("on the next thread"); });
        kokkos.launch("outside");
        kokkos.push("solve");
        on_threads(1, [&](int) { kokkos.pop(); });
        kokkos.launch("inside");
      });
  CHECK(run.kernels() == Lines{"inside"});
}

TEST_CASE("LAUNCHES picks by each kernel's own count, from 1") {
  const auto steps_of = [](const std::string& range) {
    const ChainRun run =
        run_chain("filter;a", {{"FILTER_LAUNCHES", range}}, [](const FakeKokkos& kokkos) {
          for (std::uint32_t step = 1; step <= 4; ++step) {
            kokkos.launch("x", cuda + step);
            if (step % 2 == 0) kokkos.launch("y", cuda + step);
          }
        });
    Lines steps;
    for (const std::string& rest : run.after("a begin_parallel_for ")) {
      steps.push_back(rest[0] + std::to_string(std::stoul(rest.substr(2)) - cuda));
    }
    return steps;
  };
  CHECK(steps_of("1") == Lines{"x1", "y2"});
  CHECK(steps_of("2") == Lines{"x2", "y4"});
  CHECK(steps_of("2-3") == Lines{"x2", "x3", "y4"});
  CHECK(steps_of("2 - 3") == Lines{"x2", "x3", "y4"});
  CHECK(steps_of("3-") == Lines{"x3", "x4"});
}

TEST_CASE("LAUNCHES counts only the launches that pass the other tests") {
  const ChainRun run = run_chain("filter;a", {{"FILTER_LAUNCHES", "2"}, {"FILTER_REGION", "in"}},
                                 [](const FakeKokkos& kokkos) {
                                   for (const char* region : {"out", "in1", "out", "in2", "in3"}) {
                                     launch_in(kokkos, region, "k");
                                   }
                                 });
  const Lines story = run.story();
  REQUIRE(run.kernels().size() == 1);
  CHECK(Lines(story.begin() + 6, story.begin() + 9) == Lines{"a:push in2", "fence", "a:begin k"});
}

TEST_CASE("LAUNCHES counts exactly across threads", "[threads]") {
  const ChainRun run =
      run_chain("filter;a", {{"FILTER_LAUNCHES", "3001-3900"}}, [](const FakeKokkos& kokkos) {
        on_threads(4, [&](int) { launches(Lines(1000, "k"))(kokkos); });
      });
  CHECK(run.kernels().size() == 900);
}

TEST_CASE("a range of launches that makes no sense is refused") {
  const std::string range = GENERATE("0", "0-5", "5-2", "-3", "1-2-3", "1,2", "x", "-", "1.5");
  const ChainRun run = run_chain("filter;a", {{"FILTER_LAUNCHES", range}}, launches(solver));
  CHECK(run.status == 2);
  CHECK_THAT(run.err, Has("LAUNCHES=" + range + " is not valid. Accepted: A-B, A- or A"));
}

TEST_CASE("a misspelt setting of the filter is named, with the nearest known one") {
  CHECK_THAT(run_chain("filter;a", {{"FILTER_INCLUDES", "x"}}, launches(solver)).err,
             Has("Did you mean KOKKOS_TOOLS_FILTER_INCLUDE?"));
}
