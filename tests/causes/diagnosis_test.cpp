// The first lines of the summary and the reports, and what the default report leaves out.
#include "tests/advice/advised_run.hpp"
#include "tests/cli/page.hpp"

namespace ko_test {
namespace {

using Step = std::function<void(const Machine&)>;

Simulation steps_of(const Step& step) {
  return [=](const Machine& machine) { machine.loop("steps", 2000, [&](int) { step(machine); }); };
}

/// One kernel is 57% of the run, and a chain of two short ones saves next to nothing.
void one_long_kernel(const Machine& machine) {
  machine.host_kernel("flux", 570e-6);
  machine.host_kernel("update", 400e-6);
  machine.host_kernel("scale", 1e-6);
  machine.host_kernel("shift", 1e-6);
  machine.host_work(28e-6);
  machine.fence("");
}

TEST_CASE("the diagnosis names what bounds a run on the host or a device, and its largest part") {
  const auto [bound, subject, backend,
              step] = GENERATE(table<std::string, std::string, std::uint32_t, Step>({
      {"kernels", "flux", serial, one_long_kernel},
      {"launches", "tiny", serial, [](const Machine& on) { on.host_kernel("tiny", 0.2e-6); }},
      {"host-code", "steps", serial,
       [](const Machine& on) { on.host_kernel("k", 1e-4), on.host_work(2e-4); }},
      {"kernels", "flux", cuda, [](const Machine& on) { on.kernel("flux", 1e-3), on.fence(); }},
      {"launches", "tiny", cuda, [](const Machine& on) { on.kernel("tiny", 1e-6), on.fence(); }},
      {"copies", "x", cuda,
       [](const Machine& on) { on.kernel("k", 1e-4), on.copy("x", 20'000'000); }},
      // The host spends these waits in a copy, in host code and in launch calls.
      {"kernels", "flux", cuda,
       [](const Machine& on) { on.kernel("flux", 1e-3), on.copy("x", 8); }},
      {"kernels", "flux", cuda,
       [](const Machine& on) { on.kernel("flux", 1e-3), on.free_view("v", 8); }},
      {"kernels", "flux", hip, [](const Machine& on) { on.reduce("flux", 1e-3); }},
      // The device works meanwhile, but the host takes longer.
      {"host-code", "steps", cuda,
       [](const Machine& on) { on.kernel("k", 7e-4), on.host_work(1e-3); }},
  }));
  const Advised advised = advise(steps_of(step), backend);
  INFO(advised.diagnosis);
  CHECK(advised.bound_by == bound);
  CHECK(advised.subjects == Lines{subject});
}

TEST_CASE("the summary, report, advise and the page open with one diagnosis") {
  const std::string diagnosis =
      "Kernels take 97% of the run. The largest part is 'flux', with 57% of the run.";
  const Workspace work;
  std::filesystem::create_directory(work / "run");
  const std::string summary = record(steps_of(one_long_kernel), work / "run/p.json", {}, serial);
  CHECK(lines_of(summary).at(0) == "kokkos-overlay: " + diagnosis);
  CHECK(lines_of(work.output({"report", "run"})).at(0) == diagnosis);
  const std::string advice = work.output({"advise", "run"});
  CHECK(lines_of(advice).at(0) == diagnosis);
  CHECK_THAT(advice, !Has("fuse"));
  CHECK_THAT(work.output({"advise", "run", "--all"}),
             Has("only small savings") && Has("fuse: ") &&
                 Has("fence: a fence without a name in steps") && !Has("''"));
  SKIP_UNLESS(!browser().empty(), "no Chromium");
  CHECK(seen_in_page(work, R"(
    see(all("#diagnosis, #advice, #regions, #kernels, #history").map((found) => found.id));
    see(texts("#diagnosis")[0]);
    see([byId("history-section").hidden, byId("history-details").open]);)") ==
        Words{R"(["diagnosis","advice","regions","kernels","history"])", '"' + diagnosis + '"',
              "[false,false]"});
}

TEST_CASE("a cause outside the program is named, and bounds the run if it is the largest") {
  using Change = std::function<void(Profile&)>;
  const auto [change, bound, words] = GENERATE(table<Change, std::string, std::string>({
      {[](Profile& run) { run.process->startup_seconds = 2; }, "kernels", ""},
      {[](Profile& run) { run.process->startup_seconds = 5; }, "kernels", "Start-up takes 5.00 s"},
      {[](Profile& run) { run.process->startup_seconds = 30; }, "startup", "Start-up takes 30.0 s"},
      {[](Profile& run) { run.process->run_queue_seconds = 1.5; }, "kernels", "Cores are shared."},
      {[](Profile& run) { run.process->run_queue_seconds = 5; }, "placement",
       "2 threads on core 0"},
      {[](Profile& run) { run.metadata["KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK"] = "yes"; }, "kernels",
       "debug build"},
      {[](Profile& run) {
         run.memory.push_back({"Host", 100'000'000, {}, {}, {}});
         run.memory[0].growth_bytes_per_second = 1e7;
       },
       "kernels", "grows through the run"},
  }));
  Profile run = balanced(whole_profile_of({host_kernel("flux", 10)}));
  run.process.emplace().cpus = "0";
  run.process->host_threads = 2;
  change(run);
  const Workspace work;
  work.save("p.json", run);
  const Advised advised = advise(work / "p.json");
  CHECK(advised.bound_by == bound);
  CHECK_THAT(advised.diagnosis, Has(words));
  if (words.empty()) CHECK_THAT(advised.diagnosis, Catch::EndsWith("with 100% of the run."));
}

TEST_CASE("slow host code beside longer kernels is named") {
  const Advised advised = advise(
      steps_of([](const Machine& on) { on.host_kernel("k", 8e-4), on.host_work(2e-4); }), serial);
  CHECK(advised.bound_by == "kernels");
  CHECK_THAT(advised.diagnosis, Has("Host code in 'steps' takes 20% of the run."));
}

TEST_CASE("a first thread that waits for the kernels of another is not bound by host code") {
  Profile run = balanced(whole_profile_of({}), 10);
  run.kernels.push_back(host_kernel("flux", 9.9));
  run.threads = 2;
  const Workspace work;
  work.save("p.json", run);
  CHECK(advise(work / "p.json").diagnosis ==
        "Kernels take 99% of the run. The largest part is 'flux', with 99% of the run.");
}

TEST_CASE("a profile that covers only a few kernels does not say what bounds its run") {
  const Workspace work;
  work.save("p.json", profile_of({row("flux", 100)}));
  CHECK(advise(work / "p.json").bound_by.empty());
  CHECK_THAT(advise(work / "p.json").diagnosis, Has("only kernels, which take 10% of the run"));
}

TEST_CASE("the default report of a large program is short, also in a pipe, and names the rest") {
  Profile run = whole_profile_of({});
  for (int i = 0; i < 100; ++i) {
    const std::string name = "part " + std::to_string(i);
    run.kernels.push_back(host_kernel(name, 1 + i, 1000, {name}));
    add_region(run, {name}, 20);
    add_copy(run, name, 10, 1000, {name});
    add_fence(run, name, 5e-9, {name});
  }
  const Workspace work;
  work.save("p.json", balanced(run));
  const std::string report = work.output({"report", "p.json"});
  CHECK(lines_of(report).size() <= 50);
  CHECK_THAT(report, Has("\nCopy ") && !Has("\nFence ") && Has("--by kernel shows all tables"));
  CHECK_THAT(work.output({"report", "p.json", "--by", "kernel"}), Has("\nFence "));
}

TEST_CASE("a kernel named (other) brings no note about MAX_ROWS, unless the table was full") {
  const bool is_full = GENERATE(false, true);
  const Workspace work;
  record(
      [](const Machine& machine) {
        for (const char* name : {"(other)", "a", "b", "c"}) machine.host_kernel(name, 1e-3);
      },
      work / "p.json", {{"SAMPLER_MAX_ROWS", is_full ? "2" : ""}}, serial);
  CHECK(text::contains(work.output({"report", "p.json"}), "did not fit") == is_full);
}

}  // namespace
}  // namespace ko_test
