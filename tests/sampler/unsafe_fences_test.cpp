// Where a fence could stop a job, the sampler makes none.
#include <dlfcn.h>

#include <cstdio>

#include "tests/sampler/whole_run.hpp"

namespace ko_test {
namespace {

void* load(const std::string& name) {
  return dlopen(in_build("test-tools/lib" + name + ".so").c_str(), RTLD_NOW);
}

ChainOptions with_library(const std::string& name) {
  ChainOptions options;
  options.kokkos.default_space = hip;
  options.before_start = [=] { load(name); };
  return options;
}

TEST_CASE("nothing is fenced during a HIP capture, and the program finds no error of ours") {
  const auto program = [](const FakeKokkos& kokkos) {
    void* runtime = load("amdhip64");
    bool& capturing = *static_cast<bool*>(dlsym(runtime, "stand_in_capturing"));
    capturing = true;
    for (int i = 0; i < 10; ++i) kokkos.launch("captured", hip);
    std::printf("%d", reinterpret_cast<int (*)()>(dlsym(runtime, "hipGetLastError"))());
    capturing = false;
    kokkos.launch("after", hip);
  };
  const WholeRun run =
      run_whole("sampler", {{"SAMPLER_RATE", "1"}}, program, with_library("amdhip64"));
  CHECK(run.fences() == 2);
  CHECK(run.kernel("captured").samples == 0);
  CHECK(run.kernel("after").samples == 1);
  CHECK(run.out == "0");

  const ChainRun passed = run_chain("passthrough;a", {}, program, with_library("amdhip64"));
  CHECK(passed.fences() == 2);
  CHECK_THAT(passed.err, Has("a stream capture"));
}

TEST_CASE("a program on the host does not start a HIP runtime that happens to be loaded") {
  const auto program = [](const FakeKokkos& kokkos) {
    kokkos.launch("k", openmp);
    std::printf("%d", *static_cast<int*>(dlsym(load("amdhip64"), "stand_in_queries")));
  };
  const ChainRun run = run_chain("passthrough;a", {}, program, with_library("amdhip64"));
  CHECK(run.fences() == 2);
  CHECK(run.out == "0");
}

TEST_CASE("a program on the host that has loaded RCCL has a profile like any other") {
  const char* list = GENERATE("sampler", "sampler;a");
  const WholeRun run = run_whole(list, {{"OVERLAY_ON_ERROR", "warn"}, {"SAMPLER_RATE", "1"}},
                                 numbered_launches(3, openmp), with_library("rccl"));
  CHECK(run.fences() == 0);
  CHECK((run.all.fenced && !run.all.unfenced_for));
}

TEST_CASE("under ON_ERROR=warn, a process with RCCL is fenced only on request") {
  const Environment request =
      GENERATE(Environment{}, Environment{{"SAMPLER_FENCE", "on"}},
               Environment{{"KOKKOS_TOOLS_GLOBALFENCES", "1"}},
               Environment{{"SAMPLER_REGIONS", "fenced"}}, Environment{{"OVERLAY_ON_ERROR", ""}});
  const bool fences = !request.empty();
  Environment asked = request;
  asked.emplace("OVERLAY_ON_ERROR", "warn");
  const char* list = GENERATE("sampler", "sampler;a");
  CAPTURE(asked, list);
  const WholeRun run = run_whole(list, asked, numbered_launches(202, hip), with_library("rccl"));
  CHECK((run.fences() > 0) == fences);
  CHECK(run.all.fenced == fences);
  CHECK(run.all.launches == 202);
  CHECK(run.all.unfenced_for.value_or("") == (fences ? "" : "librccl.so"));
  CHECK(occurrences(run.err, "has loaded librccl.so") == (fences ? 0 : 1));
}

TEST_CASE("a communication library that is loaded during the run ends the fences") {
  const auto program = [](const FakeKokkos& kokkos) {
    kokkos.launch("before");
    load("rccl");
    for (int i = 0; i < 100; ++i) kokkos.launch("after");
  };
  const WholeRun run =
      run_whole("sampler", {{"OVERLAY_ON_ERROR", "warn"}, {"SAMPLER_RATE", "1"}}, program);
  CHECK(run.fences() == 2);
  const Scratch folder;
  write_file(folder / "p.json", run.text);
  const Outcome report = run_program({in_build("bin/kokkos-overlay"), "report", folder / "p.json"},
                                     {{{"COLUMNS", "500"}}});
  CHECK_THAT(report.out, Has("Samples were not fenced") && Has("has loaded librccl.so") &&
                             Has("KOKKOS_TOOLS_SAMPLER_FENCE=on"));
}

}  // namespace
}  // namespace ko_test
