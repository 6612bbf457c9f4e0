// The filter's bounds on work and memory.
#include <dlfcn.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "tests/overlays/launches.hpp"
#include "tests/support/catch.hpp"

using namespace ko_test;

namespace {

std::atomic<int> matches_run{0};
int signal_in_match = 0;

/// How often `program` makes the filter run a pattern.
int count_matches(const Environment& environment, const Program& program) {
  return std::stoi(run_chain("filter", environment, [&](const FakeKokkos& kokkos) {
                     program(kokkos);
                     std::printf("%d", matches_run.load());
                   }).out);
}

/// Not where PCRE2 is linked into the filter statically.
bool sees_matches() { return count_matches({{"FILTER_INCLUDE", "k"}}, launches({"k"})) > 0; }

void launch_steps(const FakeKokkos& kokkos, int count) {
  for (int i = 0; i < count; ++i) {
    const std::string name = "step_" + std::to_string(i);
    kokkos.push(name);
    kokkos.launch(name);
    kokkos.pop();
  }
}

}  // namespace

/// The program's own symbols win over those of PCRE2's library.
extern "C" [[gnu::visibility("default")]] int pcre2_match_8(const void* code, const void* subject,
                                                            std::size_t length, std::size_t start,
                                                            std::uint32_t options, void* data,
                                                            void* context) {
  ++matches_run;
  if (signal_in_match != 0) std::raise(signal_in_match);
  static void* const real =
      dlsym(dlopen(plugin("filter").c_str(), RTLD_LAZY | RTLD_NOLOAD), "pcre2_match_8");
  using Match =
      int (*)(const void*, const void*, std::size_t, std::size_t, std::uint32_t, void*, void*);
  return reinterpret_cast<Match>(real)(code, subject, length, start, options, data, context);
}

TEST_CASE("each distinct name is matched once, however many threads launch it how often",
          "[threads]") {
  SKIP_UNLESS(sees_matches(), "PCRE2 is linked statically");
  const Program program = [](const FakeKokkos& kokkos) {
    on_threads(4, [&](int) {
      for (int round = 0; round < 20; ++round) launch_steps(kokkos, 50);
    });
  };
  CHECK(count_matches({{"FILTER_INCLUDE", "7"}}, program) == 50);
  CHECK(count_matches({{"FILTER_INCLUDE", "7"}, {"FILTER_REGION", "7"}}, program) == 100);
}

TEST_CASE("a name in use is remembered even after the caches have filled") {
  SKIP_UNLESS(sees_matches(), "PCRE2 is linked statically");
  CHECK(count_matches({{"FILTER_INCLUDE", "hot"}}, [](const FakeKokkos& kokkos) {
          launch_steps(kokkos, 100'000);
          matches_run = 0;
          launches(Lines(1000, "hot"))(kokkos);
        }) == 1);
}

TEST_CASE("verdicts and counts stay right among more names than the caches hold") {
  const ChainRun run =
      run_chain("filter;a", {{"FILTER_INCLUDE", "_(7|99999)$"}, {"FILTER_LAUNCHES", "2"}},
                [](const FakeKokkos& kokkos) {
                  for (int i = 0; i < 300'000; ++i)
                    kokkos.launch("step_" + std::to_string(i % 100'000));
                });
  CHECK(run.kernels() == Lines{"step_7", "step_99999"});
  CHECK(run.err.empty());
}

TEST_CASE("the filter's memory stops growing with the number of names") {
  SKIP_UNLESS(!instrumented, "sanitizers keep freed memory");
  const auto run_steps = [](int count) {
    return run_chain(
        "filter", {{"FILTER_INCLUDE", "step"}, {"FILTER_REGION", "p_"}, {"FILTER_LAUNCHES", "1"}},
        [=](const FakeKokkos& kokkos) { launch_steps(kokkos, count); });
  };
  const ChainRun some = run_steps(300'000);
  const ChainRun many = run_steps(900'000);
  CHECK(many.status == 0);
  CHECK(many.peak_megabytes < some.peak_megabytes + 2);
  CHECK(many.peak_megabytes < run_steps(1).peak_megabytes + 40);
  CHECK(occurrences(many.err, "LAUNCHES counts at most 262144 kernel names") == 1);
}

TEST_CASE("the filter's memory is bounded for long names too") {
  SKIP_UNLESS(!instrumented, "sanitizers keep freed memory");
  const auto peak = [](int count) {
    return run_chain("filter", {{"FILTER_INCLUDE", "^x"}},
                     [=](const FakeKokkos& kokkos) {
                       for (int i = 0; i < count; ++i) {
                         kokkos.launch(std::string(100'000, 'x') + std::to_string(i));
                       }
                     })
        .peak_megabytes;
  };
  CHECK(peak(1000) < peak(1) + 16);
}

TEST_CASE("a name of 100 kB matches") {
  const std::string pattern = GENERATE("x.*", "^x+y$", ".*y", "^(x|y)*$", "xy");
  const std::string name = std::string(100'000, 'x') + "y";
  const ChainRun run = run_chain("filter;a", {{"FILTER_INCLUDE", pattern}}, launches({"z", name}));
  CAPTURE(pattern);
  CHECK((run.kernels() == Lines{name}));
  CHECK(run.err.empty());
}

TEST_CASE("a pattern that backtracks without end is cut off with one warning, and still works") {
  const std::string pattern = GENERATE("^(a+)+$", "(a|aa)+$", "a*a*a*a*a*a*a*a*a*a*$(?<!!)");
  Lines names;
  for (int i = 0; i < 2000; ++i) names.push_back(std::string(60, 'a') + std::to_string(i) + "!");
  names.emplace_back("aaa");
  const ChainRun run = run_chain("filter;a", {{"FILTER_INCLUDE", pattern}}, launches(names));
  CAPTURE(pattern);
  CHECK(run.status == 0);
  CHECK(run.kernels() == Lines{"aaa"});
  CHECK(occurrences(run.err, "backtracks too much") == 1);
}

TEST_CASE("a search that is quadratic in a long name is cut off too") {
  const ChainRun run = run_chain("filter;a", {{"FILTER_EXCLUDE", "x.*x.*[yz]"}},
                                 launches({std::string(100'000, 'x'), "xxy"}));
  CHECK(run.kernels().size() == 1);
  CHECK_THAT(run.err, Has("It was cut off, which counts as no match."));
}

TEST_CASE("exit from a signal handler in the middle of a match does not hang") {
  SKIP_UNLESS(!instrumented, "ThreadSanitizer forbids exit in a signal handler");
  SKIP_UNLESS(sees_matches(), "PCRE2 is linked statically");
  const ChainRun run =
      run_chain("filter;a", {{"FILTER_INCLUDE", "k"}}, [](const FakeKokkos& kokkos) {
        std::signal(SIGTERM, [](int) { std::exit(5); });  // NOLINT
        signal_in_match = SIGTERM;
        kokkos.launch("k");
      });
  CHECK(run.status == 5);
}
