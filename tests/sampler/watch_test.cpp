// The watch thread: what it notices, and that the program never notices it.
#include <dlfcn.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "tests/sampler/whole_run.hpp"

namespace ko_test {
namespace {

const Environment watched{{"SAMPLER_WATCH", "on"}};

std::ptrdiff_t thread_count() {
  const std::filesystem::directory_iterator threads("/proc/self/task");
  return std::distance(begin(threads), end(threads));
}

TEST_CASE("no long call of a span is missed, however short its other calls are", "[threads]") {
  const std::string kind = GENERATE("kernel", "region", "fence", "copy");
  const auto call = [&](const FakeKokkos& kokkos, const std::function<void()>& inside) {
    std::uint64_t id = 0;
    if (kind == "kernel") id = kokkos.begin("step", serial);
    if (kind == "region") kokkos.push("step");
    if (kind == "fence") kokkos.callbacks().begin_fence("step", cuda, &id);
    if (kind == "copy") kokkos.begin_copy();
    inside();
    if (kind == "kernel") kokkos.end(id);
    if (kind == "region") kokkos.pop();
    if (kind == "fence") kokkos.callbacks().end_fence(id);
    if (kind == "copy") kokkos.end_copy();
  };
  const WholeRun run = run_whole("sampler", watched, [&](const FakeKokkos& kokkos) {
    for (int turn = 0; turn < 10; ++turn) {
      for (int i = 0; i < (instrumented ? 50'000 : 200'000); ++i) call(kokkos, [] {});
      // Host code before the long call must not be taken for a part of it.
      if (turn % 2 == 1) pass_watched_time(0.5);
      call(kokkos, [] { pass_watched_time(100 * ms); });
    }
  });
  const profile::Timed& row =
      kind == "kernel"   ? static_cast<const profile::Timed&>(run.kernel("step"))
      : kind == "region" ? static_cast<const profile::Timed&>(run.region({"step"}))
      : kind == "fence"  ? static_cast<const profile::Timed&>(run.all.fences.at(0))
                         : run.all.copies.at(0);
  INFO(kind);
  check_sums(run.all);
  CHECK(run.all.watched);
  CHECK(row.seconds.value() >= 1);
  CHECK(row.seconds.value() < 1.1);
  CHECK(row.seconds_low.value() > 0.85);
}

TEST_CASE("a span that becomes slow is timed from the first look that finds it so", "[threads]") {
  const WholeRun run = run_whole("sampler", watched, [](const FakeKokkos& kokkos) {
    for (int i = 0; i < 300'000; ++i) kokkos.launch("k", serial);
    const std::uint64_t id = kokkos.begin("k", serial);
    pass_watched_time(20 * ms);
    kokkos.end(id);
    for (int i = 0; i < 50; ++i) launch_for(kokkos, 20 * ms);
  });
  CHECK(run.kernel("k").seconds.value() == Approx(1.01).margin(0.015));
}

TEST_CASE("without looks, host code before a long call of a short region is not charged to it",
          "[threads]") {
  const WholeRun run =
      run_whole("sampler;empty", {{"SAMPLER_REGIONS", "long"}}, [](const FakeKokkos& kokkos) {
        for (int i = 0; i < 100'000; ++i) region_for(kokkos, 0, "r");
        work(1);
        kokkos.push("r");
        region_for(kokkos, 100 * ms, "child");
        kokkos.pop();
      });
  CHECK(run.region({"r"}).seconds.value() == Approx(0.1).margin(0.005));
}

TEST_CASE("without the watch thread a program of only copies or fences is flushed too",
          "[threads]") {
  const bool copies = GENERATE(true, false);
  ChainOptions options = in_virtual_time();
  options.kokkos.fence = [](std::uint32_t) { work(0.1); };
  const WholeRun run = run_whole(
      "sampler", {},
      [&](const FakeKokkos& kokkos) {
        for (int i = 0; i < 15; ++i) {
          if (!copies) {
            kokkos.fence();
            continue;
          }
          kokkos.begin_copy();
          work(0.1);
          kokkos.end_copy();
        }
        raise(SIGKILL);
      },
      options);
  CHECK(run.status == 128 + SIGKILL);
  CHECK(run.all.wall_seconds == Approx(1).margin(0.11));
}

TEST_CASE("a thread's first span does not wait for a library that is being loaded", "[threads]") {
  const WholeRun run = run_whole(
      "sampler", watched,
      [](const FakeKokkos& kokkos) {
        region_for(kokkos, 0, "first");  // The first lock of this test program calls dlsym.
        if (dlopen(library_list("thread_in_constructor").c_str(), RTLD_NOW) == nullptr)
          std::abort();
      },
      {});
  CHECK(run.region({"loading"}).calls == 1);
}

TEST_CASE("without the watch thread such calls are missed, and the profile says that it had none",
          "[threads]") {
  const WholeRun run = run_whole("sampler", {}, [](const FakeKokkos& kokkos) {
    for (int i = 0; i < 200'000; ++i) kokkos.launch("step", serial);
    launch_for(kokkos, 100 * ms, "step");
  });
  CHECK_FALSE(run.all.watched);
  CHECK(run.breakdown().host > 90 * ms);
}

TEST_CASE("flushes go on through a hang, and name the open regions and kernel with their times",
          "[threads]") {
  const Scratch folder;
  const Environment settings{{"SAMPLER_WATCH", "on"}, {"SAMPLER_OUTPUT", folder / "p.json"}};
  const WholeRun run = run_whole("sampler", settings, [&](const FakeKokkos& kokkos) {
    kokkos.push("solve");
    for (int i = 0; i < 200'000; ++i) kokkos.launch("k", serial);
    work(0.6);
    await_watch_thread();
    kokkos.begin("k", serial);
    pass_watched_time(3);
    while (read_file(folder / "p.json").empty()) usleep(1000);
    raise(SIGKILL);
  });
  CHECK(run.status == 128 + SIGKILL);
  CHECK_FALSE(run.all.complete);
  check_sums(run.all);
  REQUIRE(run.all.open.size() == 2);
  CHECK((run.all.open[0].kind == "region" && run.all.open[0].name == "solve"));
  const profile::OpenSpan& kernel = run.all.open[1];
  CHECK((kernel.kind == "kernel" && kernel.name == "k" && kernel.regions == Lines{"solve"}));
  CHECK(kernel.seconds.value() == Approx(3).margin(0.02));
  CHECK(run.breakdown().kernels == Approx(3).margin(0.03));
}

TEST_CASE("there is one thread, only while a profile is being written and WATCH is on",
          "[threads]") {
  SKIP_UNLESS(!instrumented, "the sanitizers have threads of their own");
  const auto extra_threads = [](const Environment& environment) {
    const auto program = [](const FakeKokkos& kokkos) {
      std::printf("%td", thread_count() - 1);
      kokkos.finalize();
      // A thread stays listed for a moment after it has been joined.
      while (thread_count() > 1) usleep(1000);
    };
    return run_chain("sampler", environment, program).out;
  };
  CHECK(extra_threads({{"SAMPLER_OUTPUT", "p.json"}}) == "1");
  CHECK(extra_threads({{"SAMPLER_OUTPUT", "p.json"}, {"SAMPLER_WATCH", "off"}}) == "0");
  CHECK(extra_threads({}) == "0");
}

TEST_CASE("a signal that the program blocks stays pending for it, and is not taken by the thread",
          "[threads]") {
  const int signal = GENERATE(SIGTERM, SIGINT, SIGUSR1, SIGCHLD, SIGPIPE);
  const WholeRun run = run_whole("sampler", watched, [&](const FakeKokkos&) {
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, signal);
    pthread_sigmask(SIG_BLOCK, &one, nullptr);
    kill(getpid(), signal);
    await_watch_thread();
    const timespec at_once{};
    std::printf("%d", sigtimedwait(&one, nullptr, &at_once));
  });
  CHECK(run.out == std::to_string(signal));
}

TEST_CASE("a child that is forked during flushes exits, and leaves the profile to its parent",
          "[threads]") {
  SKIP_UNLESS(!instrumented,
              "the sanitizers' own locks do not survive a fork among running threads");
  const Environment often{{"SAMPLER_WATCH", "on"}, {"SAMPLER_FLUSH", "0.001"}};
  const auto program = [](const FakeKokkos& kokkos) {
    for (int i = 0; i < 5000; ++i) kokkos.launch(lettered(i), serial);
    for (int i = 0; i < 100; ++i) {
      if (fork() == 0) {
        kokkos.launch("child", serial);
        if (i % 2 == 0) kokkos.finalize();
        std::exit(0);
      }
      int status = -1;
      if (wait(&status) < 0 || status != 0) std::abort();
    }
  };
  const WholeRun run = run_whole("sampler", often, program, {});
  CHECK(run.all.complete);
  CHECK(run.all.launches == 5000);
}

TEST_CASE("a program whose main thread ends with pthread_exit still ends", "[threads]") {
  SKIP_UNLESS(!instrumented, "the sanitizers have threads of their own");
  // The system call below runs no exit handlers, so the profile is that of a flush.
  const WholeRun run = run_whole("sampler", {{"SAMPLER_WATCH", "on"}, {"SAMPLER_FLUSH", "0.3"}},
                                 [](const FakeKokkos& kokkos) {
                                   kokkos.launch("k", serial);
                                   // The test's frames may not be unwound, so the thread ends
                                   // without that.
                                   std::thread([] { usleep(50'000); }).detach();
                                   syscall(SYS_exit, 0);
                                 },
                                 {});
  CHECK(run.status == 0);
  CHECK(run.all.launches == 1);
}

TEST_CASE("in Python the thread takes no signal, survives a fork, and lets the interpreter end",
          "[threads]") {
  SKIP_UNLESS(!instrumented, "Python cannot load a sanitized or foreign library");
  const Scratch folder;
  const Environment environment = settings({{"KOKKOS_TOOLS_LIBS", plugin("sampler")},
                                            {"SAMPLER_OUTPUT", folder / "p.json"},
                                            {"SAMPLER_FLUSH", "0.001"}});
  const Outcome run =
      run_program({"python3", in_source("tests/sampler/python_host.py")}, {environment});
  INFO(run.err);
  CHECK(run.status == 0);
  CHECK(run.out == "flushed\nchild 0\ninterrupted\n");
  const profile::Profile written = profile::parse(read_file(folder / "p.json"));
  CHECK(written.complete);
  CHECK(written.regions.at(0).calls == 1);
}

TEST_CASE("flushes are safe while threads use every table", "[threads]") {
  const Environment often{{"SAMPLER_WATCH", "on"}, {"SAMPLER_FLUSH", "0.001"}};
  const auto program = [](const FakeKokkos& kokkos) {
    on_threads(3, [&](int thread) {
      for (int i = 0; i < 4000; ++i) {
        const std::string name = "step " + std::to_string(i % 2000);
        const auto address = static_cast<std::uintptr_t>(thread) + 1;
        kokkos.push(name);
        kokkos.allocate(name.c_str(), address);
        kokkos.launch("k", i % 3 == 0 ? cuda : serial);
        kokkos.begin_copy(name.c_str());
        kokkos.end_copy();
        kokkos.fence();
        kokkos.call("start_profile_section", kokkos.create_section(name.c_str()));
        kokkos.call("declare_metadata", "step", name.c_str());
        kokkos.deallocate(name.c_str(), address);
        kokkos.pop();
        if (i % 100 == 0) usleep(5000);
      }
    });
  };
  const WholeRun run = run_whole("sampler", often, program, {});
  CHECK(run.all.launches == 12'000);
  CHECK(run.region({"step #"}).calls == 12'000);
  CHECK(run.all.copies.at(0).bytes == 768'000);
  CHECK(run.all.allocations.at(0).allocations == 12'000);
}

}  // namespace
}  // namespace ko_test
