// Whatever the process and the file system do, the program goes on and the profile tells the truth.
#include <malloc.h>
#include <sys/wait.h>

#include <csignal>

#include "tests/jobs/job_folder.hpp"
#include "tests/jobs/slow_disk.hpp"
#include "tests/sampler/whole_run.hpp"

namespace ko_test {
namespace {

void use_every_table(const FakeKokkos& kokkos, int step) {
  const std::string name = lettered(step % 100);
  kokkos.push(name);
  kokkos.allocate(name.c_str(), 0x40);
  kokkos.launch(name, step % 2 == 0 ? cuda : serial);
  kokkos.begin_copy(name.c_str());
  kokkos.end_copy();
  kokkos.fence();
  kokkos.call("start_profile_section", kokkos.create_section(name.c_str()));
  kokkos.call("declare_metadata", "step", name.c_str());
  kokkos.deallocate(name.c_str(), 0x40);
  kokkos.pop();
}

TEST_CASE("while a flush is blocked, launches go on and a rare long call is still noticed",
          "[threads]") {
  const WholeRun run =
      run_whole("sampler", {{"SAMPLER_WATCH", "on"}}, [](const FakeKokkos& kokkos) {
        disk.blocks = true;
        work(1.1);
        wait_until([] { return disk.blocked > 0; });
        for (int i = 0; i < 1000; ++i) use_every_table(kokkos, i);
        for (int i = 0; i < 100'000; ++i) kokkos.launch("step", serial);
        const std::uint64_t id = kokkos.begin("step", serial);
        pass_watched_time(0.5);
        kokkos.end(id);
        disk.blocks = false;
      });
  CHECK(run.all.complete);
  CHECK(run.all.launches == 101'001);
  CHECK(run.kernel("step").seconds.value() == Approx(0.5).margin(0.03));
}

TEST_CASE("the first launch does not wait for an earlier run's file to be replaced", "[threads]") {
  const JobFolder job;
  write_file(job / "p.json", "earlier");
  const ChainRun run =
      run_chain("sampler", {{"SAMPLER_OUTPUT", job / "p.json"}, {"SAMPLER_FLUSH", "0"}},
                [](const FakeKokkos& kokkos) {
                  disk.blocks = true;
                  numbered_launches(100)(kokkos);
                  wait_until([] { return disk.blocked > 0; });
                  disk.blocks = false;
                  wait_until([] { return disk.renames > 0; });
                  raise(SIGKILL);
                });
  CHECK(run.status == 128 + SIGKILL);
  CHECK_FALSE(job.load("p.json").complete);
}

TEST_CASE("a file system that never answers holds up neither the end nor, with warn, the start",
          "[threads]") {
  const JobFolder job;
  const std::string when = GENERATE("start", "finalize", "exit");
  ChainOptions options;
  options.before_start = [&] { disk.blocks = when == "start"; };
  const ChainRun run = run_chain(
      "sampler;a",
      {{"SAMPLER_OUTPUT", job / "p.json"},
       {"SAMPLER_WRITE_TIMEOUT", "0.1"},
       {"OVERLAY_ON_ERROR", when == "start" ? "warn" : "stop"}},
      [&](const FakeKokkos& kokkos) {
        kokkos.launch("k");
        disk.blocks = true;
        if (when == "exit") std::exit(5);
      },
      options);
  CHECK(run.status == (when == "exit" ? 5 : 0));
  CHECK_THAT(run.err, Has(when == "start" ? "has not answered in 100 ms"
                                          : "has not been written in 100 ms"));
  CHECK(run.after("a finalize_library").size() == (when == "exit" ? 0 : 1));
}

TEST_CASE("a finished profile is synced before it replaces the last flush, which is not",
          "[threads]") {
  const WholeRun run =
      run_whole("sampler", {},
                [](const FakeKokkos& kokkos) {
                  launch_for(kokkos, 1.5);
                  std::printf("%d %d, ", disk.renames.load(), disk.syncs.load());
                  kokkos.finalize();
                  std::printf("%d %d", disk.renames.load(), disk.syncs_before_last_rename.load());
                },
                {{}, true, {}, [] {
                   start_virtual_time();
                   disk.renames = disk.syncs = 0;
                 }});
  CHECK(run.out == "1 0, 2 1");
}

TEST_CASE("exit from a signal handler that has interrupted malloc ends the process with a profile",
          "[threads]") {
  SKIP_UNLESS(!instrumented, "sanitizers forbid exit in a signal handler");
  const std::string handler = GENERATE("none", "older than the sampler's", "newer");
  CAPTURE(handler);
  const auto add_handler = [] {
    [[maybe_unused]] static void* volatile block = nullptr;
    std::atexit([] { block = std::malloc(100'000); });
  };
  const JobFolder job;
  const auto program = [&](const FakeKokkos& kokkos) {
    kokkos.push("r");
    if (handler != "none") kokkos.begin("open", serial);
    if (handler == "newer") add_handler();
    std::printf("buffered");
    // malloc_stats writes to stderr while it holds the lock of malloc. A stream of our own thus
    // raises the signal at the worst moment.
    cookie_io_functions_t stream{};
    stream.write = [](void*, const char*, std::size_t) -> ssize_t { return raise(SIGUSR1); };
    stderr = fopencookie(nullptr, "w", stream);
    std::setvbuf(stderr, nullptr, _IONBF, 0);
    std::signal(SIGUSR1, [](int) { std::exit(9); });  // NOLINT(bugprone-signal-handler)
    malloc_stats();
  };
  ChainOptions options;
  if (handler == "older than the sampler's") options.before_start = add_handler;
  const ChainRun run = run_chain("sampler", {{"SAMPLER_OUTPUT", job / "p.json"}}, program, options);
  CHECK(run.status == 9);
  CHECK(run.out == "buffered");
  CHECK_THAT(run.err, Has("sampler: "));
  if (handler != "none") CHECK_THAT(run.err, Has("ends without the remaining handlers"));
  CHECK(job.load("p.json").exit_status == 9U);
  CHECK(job.load("p.json").regions.size() == 1);
}

TEST_CASE("a program that daemonizes gets a message, and its profile is not complete",
          "[threads]") {
  SKIP_UNLESS(!instrumented,
              "the sanitizers' own locks do not survive a fork among running threads");
  const std::string way = GENERATE("daemon", "fork", "fork fork");
  const std::string front = GENERATE("", "--include . ");
  CAPTURE(way, front);
  const JobFolder job;
  // The pipe stays open until the daemon ends, and the daemon outlives the first process.
  const Outcome run =
      job.succeed("(kokkos-overlay record -o p.json " + front + "-- job k=5 " + way +
                  " k=1 'run=until [ -e gone ]; do sleep 0.01; done' k=5; touch gone) 2>&1 | cat");
  CHECK(occurrences(run.out, "the program has daemonized") == 1);
  CHECK_FALSE(job.load("p.json").complete);
  CHECK(job.files() == Lines{"gone", "p.json"});
  CHECK_THAT(job.report("p.json"), Has("the program daemonized") && !Has("killed"));
}

TEST_CASE("a worker that has ended, or that outlives a finalized program, is no daemon",
          "[threads]") {
  SKIP_UNLESS(!instrumented,
              "the sanitizers' own locks do not survive a fork among running threads");
  const JobFolder job;
  const bool outlives = GENERATE(true, false);
  const auto program = [&](const FakeKokkos& kokkos) {
    const pid_t parent = getpid();
    if (fork() == 0) {
      if (outlives) wait_until([&] { return getppid() != parent; });
      numbered_launches(5)(kokkos);
      write_file(job / "done", "done");
      std::exit(0);
    }
    if (outlives) return;
    wait(nullptr);
    std::exit(0);
  };
  CHECK(run_chain("sampler", {{"SAMPLER_OUTPUT", job / "p.json"}}, program).status == 0);
  wait_until([&] { return !read_file(job / "done").empty(); });
  CHECK(job.load("p.json").complete);
}

TEST_CASE("two Python modules with a Kokkos each are one run, whichever finalizes when",
          "[threads]") {
  SKIP_UNLESS(std::filesystem::exists(library_list("job_module")),
              "this build has no shared Kokkos");
  const std::string steps =
      GENERATE("a:initialize b:initialize a:k=300 a:finalize b:k=300 b:finalize",
               "a:initialize b:initialize b:k=300 b:finalize a:k=300",
               "a:initialize a:k=300 a:finalize b:initialize b:k=300 b:finalize",
               "a:initialize a:k=300 a:finalize b:initialize b:k=300");
  CAPTURE(steps);
  const JobFolder job;
  const Outcome run = job.succeed(
      "kokkos-overlay record -o p.json --rate 100 --tool " + library_list("a") + " -- python3 " +
          in_source("tests/jobs/two_modules.py") + " " + library_list("job_module") + " " + steps,
      {{"RECORDER_LOG", job / "log"}});
  CHECK(job.load("p.json").launches == 600);
  CHECK(job.load("p.json").complete);
  const std::string log = read_file(job / "log");
  const bool overlap = steps.find("b:initialize") < steps.find("finalize");
  CHECK(occurrences(log, "a init_library") == 1);
  CHECK(occurrences(log, "a finalize_library") == 1);
  CHECK(occurrences(log, "a begin_parallel_for") == (overlap ? 6 : 3));
  CHECK(occurrences(run.err, "see none of its events") == (overlap ? 0 : 1));
}

}  // namespace
}  // namespace ko_test
