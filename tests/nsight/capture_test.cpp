#include <cuda.h>
#include <dlfcn.h>

#include <algorithm>
#include <cstdio>

#include "tests/nsight/observed_run.hpp"

using namespace ko_test;

namespace {

constexpr std::uint32_t on_device(std::uint32_t ordinal) { return cuda | ordinal << 17U; }

void* load_driver() { return dlopen(library_list("stand_in_driver").c_str(), RTLD_NOW); }

ChainRun run_captured(const std::string& list, Environment short_settings, const Program& program,
                      bool finalize = true) {
  ChainOptions options;
  options.finalize = finalize;
  options.before_start = load_driver;
  short_settings.emplace("NSIGHT_CAPTURE", "on");
  return run_observed(list, short_settings, program, options);
}

Lines unfenced_calls(const ChainRun& run) {
  Lines lines = calls(run);
  lines.erase(std::remove(lines.begin(), lines.end(), "fence"), lines.end());
  return lines;
}

const Lines one_capture{"fence", "start 0", "push k1", "fence", "pop k1", "stop 0"};

}  // namespace

TEST_CASE("a captured kernel is fenced on both sides, with its range inside the capture") {
  const ChainRun run = run_captured("nsight", {}, numbered_launches(1));
  CHECK(calls(run) == one_capture);
  CHECK(run.after("fence ") == Lines(2, std::to_string(cuda)));
  CHECK(run.err.empty());
}

TEST_CASE("capture adds no fence to those of a sampler in front or a tool behind") {
  const char* list = GENERATE("sampler;nsight", "nsight;a", "sampler;guard;nsight;a");
  CHECK(calls(run_captured(list, {{"SAMPLER_RATE", "1"}}, numbered_launches(1))) == one_capture);
}

TEST_CASE("with capture off the driver is left alone") {
  CHECK(calls(run_captured("nsight", {{"NSIGHT_CAPTURE", "off"}}, numbered_launches(1))) ==
        Lines{"push k1", "pop k1"});
}

TEST_CASE("a bad value of CAPTURE ends the run at start-up") {
  const ChainRun run = run_chain("nsight", {{"NSIGHT_CAPTURE", "axpy"}}, solve);
  CHECK(run.status == 2);
  CHECK_THAT(run.err, Has("KOKKOS_TOOLS_NSIGHT_CAPTURE=axpy") && Has("on, off"));
}

TEST_CASE("behind the filter only the chosen launch is fenced and captured") {
  SKIP_UNLESS(std::filesystem::exists(plugin("filter")), "the filter is not built");
  const Environment second_dot{{"FILTER_NAME", "dot"}, {"FILTER_LAUNCHES", "2"}};
  const ChainRun run = run_captured("filter;nsight", second_dot, [](const FakeKokkos& kokkos) {
    for (int i = 0; i < 3; ++i) solve(kokkos);
  });
  CHECK(calls(run) == Lines{"push solve", "pop solve", "push solve", "fence", "start 0",
                            "push solve > dot", "fence", "pop solve > dot", "stop 0", "pop solve",
                            "push solve", "pop solve"});
}

TEST_CASE("a kernel within a host kernel shares its capture, and is not fenced") {
  const ChainRun run = run_captured("nsight", {{"DRIVER_CURRENT", "0"}}, [](auto& kokkos) {
    const std::uint64_t outer = kokkos.begin("outer", openmp);
    kokkos.launch("inner");
    kokkos.end(outer);
  });
  CHECK(calls(run) == Lines{"fence", "start 0", "push outer", "push outer > inner",
                            "pop outer > inner", "fence", "pop outer", "stop 0"});
}

TEST_CASE("with kernels on several threads, starts and stops alternate and cover every range",
          "[threads]") {
  const ChainRun run = run_captured("nsight", {}, [](const FakeKokkos& kokkos) {
    on_threads(4, [&](int) { numbered_launches(300)(kokkos); });
  });
  bool running = false;
  int misplaced = 0;
  for (const std::string& call : unfenced_calls(run)) {
    if (running == (call == "start 0")) ++misplaced;
    running = call != "stop 0";
  }
  CHECK(misplaced == 0);
  CHECK_FALSE(running);
  CHECK(run.after("push ").size() == 1200);
}

TEST_CASE("the profiler runs until the last of two overlapping kernels ends") {
  const ChainRun run = run_captured("nsight", {{"DRIVER_ACTIVE", "01"}}, [](auto& kokkos) {
    const std::uint64_t first = kokkos.begin("first");
    on_threads(1, [&](int) {
      const std::uint64_t second = kokkos.begin("second", on_device(1));
      kokkos.end(first);
      kokkos.end(second);
    });
  });
  CHECK(unfenced_calls(run) == Lines{"start 0", "push first", "start 1", "push second",
                                     "pop second", "stop 0", "stop 1", "pop first"});
}

TEST_CASE("the profiler runs in the kernel's own context, and the current one is put back") {
  const std::string current = GENERATE("", "0");
  const Environment two_devices{{"DRIVER_ACTIVE", "02"}, {"DRIVER_CURRENT", current}};
  const ChainRun run = run_captured("nsight", two_devices, [](const FakeKokkos& kokkos) {
    const auto get =
        reinterpret_cast<decltype(&cuCtxGetCurrent)>(dlsym(load_driver(), "cuCtxGetCurrent"));
    std::array<CUcontext, 3> seen{};
    get(&seen[0]);
    const std::uint64_t id = kokkos.begin("k", on_device(2));
    get(&seen[1]);
    kokkos.end(id);
    get(&seen[2]);
    std::puts(seen[0] == seen[1] && seen[0] == seen[2] ? "kept" : "changed");
  });
  CHECK(unfenced_calls(run) == Lines{"start 2", "push k", "pop k", "stop 2"});
  CHECK(run.out == "kept\n");
}

TEST_CASE("where the device has no primary context, the current one is used and none is created") {
  const std::uint32_t device = GENERATE(on_device(1), on_device(100));
  const ChainRun run =
      run_captured("nsight", {{"DRIVER_CURRENT", "7"}}, numbered_launches(1, device));
  CHECK(unfenced_calls(run) == Lines{"start 7", "push k1", "pop k1", "stop 7"});
}

TEST_CASE("without any context it says so once, and ranges go on") {
  const ChainRun run = run_captured("nsight", {{"DRIVER_ACTIVE", ""}}, numbered_launches(2));
  CHECK(unfenced_calls(run) == Lines{"push k1", "pop k1", "push k2", "pop k2"});
  CHECK(occurrences(run.err, "\n") == 1);
  CHECK_THAT(run.err, Has("did not capture 'k1': it has no CUDA context"));
}

TEST_CASE("a start that fails is reported and gets no stop, and the next kernel is captured") {
  const ChainRun run = run_captured("nsight", {{"DRIVER_REFUSES", "1"}}, numbered_launches(2));
  CHECK(unfenced_calls(run) ==
        Lines{"push k1", "pop k1", "start 0", "push k2", "pop k2", "stop 0"});
  CHECK_THAT(run.err, Has("cuProfilerStart gave CUDA error 5"));
}

TEST_CASE("the capture of a kernel whose end was skipped stops with its region") {
  const ChainRun run = run_captured("nsight", {}, [](const FakeKokkos& kokkos) {
    kokkos.push("try");
    kokkos.begin("k");
    kokkos.pop();
  });
  CHECK(unfenced_calls(run) ==
        Lines{"push try", "start 0", "push try > k", "pop try > k", "stop 0", "pop try"});
}

TEST_CASE("a capture still open stops at finalize, or at an exit without it") {
  const Program program = [](const FakeKokkos& kokkos) { kokkos.begin("k"); };
  CHECK(unfenced_calls(run_captured("nsight", {}, program, GENERATE(true, false))) ==
        Lines{"start 0", "push k", "pop k", "stop 0"});
}

TEST_CASE("with no driver it says so once and goes on forwarding") {
  const Outcome search = run_forked([] { std::exit(dlopen("libcuda.so.1", RTLD_NOW) ? 0 : 1); });
  SKIP_UNLESS(search.status == 1, "this machine has a CUDA driver");
  const ChainRun run = run_observed("nsight;a", {{"NSIGHT_CAPTURE", "on"}}, solve);
  CHECK(run.kernels() == Lines{"axpy", "dot"});
  CHECK(run.after("push ").size() == 3);
  CHECK(occurrences(run.err, "\n") == 1);
  CHECK_THAT(run.err, Has("no usable CUDA driver") && Has("libcuda.so.1"));
}
