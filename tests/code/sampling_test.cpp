// Real samples. Their times are processor time, so a busy machine does not change them.
#include <dlfcn.h>

#include <random>

#include "probes/cpu/histogram.hpp"
#include "support/names.hpp"
#include "tests/code/burn.hpp"
#include "tests/code/sampled.hpp"
#include "tests/mpi/hung_job.hpp"
#include "tests/mpi/recorded.hpp"

namespace ko_test {
namespace {

namespace cpu = kokkos_overlays::probes::cpu;

bool is_near(double seconds, double expected) {
  return seconds > 0.75 * expected && seconds < 1.15 * expected;
}

TEST_CASE("a region's host code is divided among its functions, and sleep has no samples") {
  const SampledRun work;
  const Profile run = work.record({"assemble", "sleep"});
  SKIP_UNLESS(run.cpu_rate, no_perf_events);
  CHECK(is_near(seconds_in(run, "heavy(double)", "assemble"), 0.3));
  CHECK(is_near(seconds_in(run, "light(double)", "assemble"), 0.1));
  CHECK(seconds_in(run, "", "sleep") < 0.01);
  const std::string table = work.output({"report", "p.json", "--by", "function"});
  CHECK_THAT(squeezed(table), Has("heavy") && Has("assemble " + marked_line("count", "burn.hpp")));
  CHECK(std::regex_search(table, std::regex(R"(\(no samples\) +3\d\d ms.* sleep\n)")));
  CHECK_THAT(squeezed(work.output({"advise", "p.json"})),
             Has("heavy(double)' at " + marked_line("count", "burn.hpp")) && Has("asleep"));
}

[[gnu::noinline]] void brief_work() { count_to<1>(1000); }
[[gnu::noinline]] void other_brief_work() { count_to<2>(1000); }

TEST_CASE("samples belong to the right one of many brief spans, beside flushes", "[threads]") {
  const Recorded run = record_calls(
      "sampler", {{"SAMPLER_CPU_RATE", "4999"}, {"SAMPLER_FLUSH", "0.02"}},
      [](const FakeKokkos& kokkos) {
        for (const double end = processor_seconds() + 0.3; processor_seconds() < end;) {
          for (int i = 0; i < 100; ++i) {
            kokkos.push("region");
            brief_work();
            const std::uint64_t id = kokkos.begin("kernel", serial);
            other_brief_work();
            kokkos.end(id);
            kokkos.pop();
          }
        }
      });
  SKIP_UNLESS(run.profile.cpu_rate, no_perf_events);
  for (const auto& [name, span] :
       {std::pair("::brief_work", "region"), std::pair("::other_brief_work", "kernel")}) {
    CHECK(seconds_in(run.profile, name, span) > 0.01);
    CHECK(seconds_in(run.profile, name, span) == seconds_in(run.profile, name));
  }
}

TEST_CASE("a wait in one of the sampler's fences is not host code") {
  ChainOptions options;
  options.kokkos.fence = [](std::uint32_t) { burn<1>(0.03); };
  const Recorded run = record_calls("sampler", {{"SAMPLER_RATE", "1"}, {"SAMPLER_CPU_RATE", "999"}},
                                    numbered_launches(3), options);
  SKIP_UNLESS(run.profile.cpu_rate, no_perf_events);
  CHECK(run.profile.breakdown->fences > 0.15);
  CHECK(seconds_in(run.profile, "") < 0.02);
}

TEST_CASE("libraries that take each other's place get their own names") {
  const SampledRun work;
  const std::string first = library_list("first_library");
  const Profile run = work.record({first, library_list("other_library"), first});
  SKIP_UNLESS(run.cpu_rate, no_perf_events);
  CHECK(seconds_in(run, "first_work", "libfirst_library.so") > 0.1);
  CHECK(seconds_in(run, "other_work", "libother_library.so") > 0.05);
  CHECK(seconds_in(run, "first_work", "libother_library.so") == 0);
  CHECK(seconds_in(run, "other_work", "libfirst_library.so") == 0);
}

TEST_CASE("a program that is removed while it runs keeps its names") {
  const Profile run = SampledRun().record({"remove", "assemble"});
  SKIP_UNLESS(run.cpu_rate, no_perf_events);
  CHECK(is_near(seconds_in(run, "heavy"), 0.3));
}

TEST_CASE("a forked child launches kernels without the parent's buffer of samples") {
  const Profile run = SampledRun().record({"fork"});
  CHECK(row_named(run, "step").launches == 100);
}

TEST_CASE("a program may send events and fork while it holds the loader's lock") {
  CHECK(row_named(SampledRun().record({"walk"}), "step").launches == 100);
}

TEST_CASE("a library that comes and goes between two looks gives no samples to another") {
  const auto load = [](const char* name) { return dlopen(library_list(name).c_str(), RTLD_NOW); };
  cpu::ModuleMap modules;
  modules.update();
  void* library = load("first_library");
  modules.update();
  dlclose(library);
  library = load("other_library");
  const auto sample = reinterpret_cast<std::uintptr_t>(dlsym(library, "enter"));
  dlclose(library);
  library = load("first_library");
  modules.update();
  CHECK(modules.locate_sample(sample).module == nullptr);
  CHECK(modules.locate_sample(reinterpret_cast<std::uintptr_t>(&brief_work)).module != nullptr);
  dlclose(library);
}

TEST_CASE("the name of a nested expression template is cut") {
  // `f(P<P<...<A, A>...>)`, in which each level holds the one before it twice.
  constexpr int levels = 14;
  std::string symbol = "_Z1f1PI";
  for (int level = 1; level < levels; ++level) symbol += "S_I";
  symbol += "1A";
  for (int level = 0; level < levels; ++level)
    symbol += std::string("S") + "0123456789ABCD"[level] + "_E";
  const std::string name = text::function_name(symbol);
  CHECK_THAT(name, Catch::StartsWith("f(P<P<P<") && Catch::EndsWith("..."));
  CHECK(name.size() < 10'000);
}

TEST_CASE("without the watch thread, a span that outlasts the buffer gets a note") {
  const Recorded run =
      record_calls("sampler", {{"SAMPLER_CPU_RATE", "10000"}, {"SAMPLER_WATCH", "off"}},
                   [](const FakeKokkos&) { burn<1>(0.5); });
  SKIP_UNLESS(run.profile.cpu_rate, no_perf_events);
  CHECK_THAT(run.profile.cpu_missed.value_or(""), Has("outlasted their buffer"));
}

TEST_CASE("under perf record, both get the same shares") {
  const SampledRun work;
  const Words perf{"perf", "record", "-qe", "cpu-clock:u", "-F", "1777", "-N", "--"};
  SKIP_UNLESS(is_installed("perf") && work.run(perf + Words{"true"}).status == 0, "no perf");
  work.run(perf + SampledRun::recording({"assemble"}));
  const std::string samples = work.run({"perf", "script", "-F", "ip,sym"}).out;
  const Profile run = work.merged();
  for (const char* name : {"heavy", "light"}) {
    const double theirs = static_cast<double>(occurrences(samples, name)) / 1777;
    CHECK(seconds_in(run, name) == Approx(theirs).epsilon(0.1));
  }
}

TEST_CASE("status shows the function in which a rank spins, or the call in which it blocks") {
  const auto [step, words] = GENERATE(table<std::string, std::string>(
      {{"spin", "spinning in '.*heavy"}, {"block", "blocked in the system call clock_nanosleep"}}));
  SKIP_UNLESS(step == "block" || SampledRun().record({}).cpu_rate, no_perf_events);
  const HungJob job({overlay_command(), "record", "-o", "run/p.json", "--set", "SAMPLER_FLUSH=0.25",
                     in_build("bin/code_program"), step});
  CHECK(std::regex_search(job.await(std::regex(words)), std::regex(words)));
}

TEST_CASE("a full histogram keeps each context's total, and nearly each function's") {
  constexpr std::size_t room = 1000;
  constexpr std::uint64_t function_bytes = 10'000;
  cpu::Histogram histogram(room);
  std::mt19937 random(1);
  const std::array<int, 2> contexts{};
  std::map<std::pair<const void*, std::uint64_t>, double> sent;
  for (int i = 0; i < 100'000; ++i) {
    // The second context begins late, when the table has long been full.
    const void* context = &contexts[i < 80'000 ? 0 : 1];
    const std::uint64_t offset = random() % (5 * function_bytes);
    histogram.add({context, {nullptr, offset}});
    ++sent[{context, offset / function_bytes}];
    if (histogram.counts().size() > room) FAIL("it has grown");
  }
  std::map<std::pair<const void*, std::uint64_t>, double> kept;
  std::map<const void*, std::uint64_t> totals;
  for (const auto& [key, samples] : histogram.counts()) {
    kept[{key.first, key.second.offset / function_bytes}] += static_cast<double>(samples);
    totals[key.first] += samples;
  }
  CHECK((totals[&contexts[0]] == 80'000 && totals[&contexts[1]] == 20'000));
  for (const auto& [function, samples] : sent)
    CHECK(kept[function] == Approx(samples).epsilon(0.1));
}

}  // namespace
}  // namespace ko_test
