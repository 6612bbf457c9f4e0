// Rule 7: the program comes first.
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <clocale>
#include <csignal>
#include <thread>

#include "tests/support/catch.hpp"
#include "tests/support/chain_run.hpp"

namespace ko_test {
namespace {

constexpr const char* long_chain = "passthrough;sampler;tee;guard;a;b";

ChainOptions without_finalize() {
  ChainOptions options;
  options.finalize = false;
  return options;
}

/// Launches until the process ends.
void launch_in_background(const FakeKokkos& kokkos) {
  static std::atomic<int> launches{0};
  for (int i = 0; i < 3; ++i) {
    std::thread([&kokkos] {
      for (int step = 0;; ++step, ++launches) {
        kokkos.push("r");
        kokkos.launch("k" + std::to_string(step % 100), step % 2 == 0 ? cuda : serial);
        kokkos.pop();
      }
    }).detach();
  }
  while (launches < 3000) std::this_thread::yield();
}

TEST_CASE("a tool's exception does not reach the program, and is reported once") {
  const ChainRun run = run_chain("tee;a;b", {{"RECORDER_DOES", "throw"}}, numbered_launches(3));
  CHECK(run.status == 0);
  CHECK(run.kernels("b").size() == 3);
  CHECK(occurrences(run.err, "liba.so threw an exception: the recorder's own fault") == 1);
}

TEST_CASE("errno, rand, the locale, signals and stdout stay the program's") {
  const auto program = [](const FakeKokkos& kokkos) {
    std::srand(7);
    for (int i = 0; i < 300; ++i) {
      errno = EXDEV;
      kokkos.launch("k" + std::to_string(i % 5));
      std::printf("%d %d\n", errno, std::rand());
    }
    kokkos.finalize();
    std::printf("%d %s %d\n", errno, std::setlocale(LC_ALL, nullptr), dlerror() == nullptr);
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, nullptr, &blocked);
    for (int signal = 1; signal < SIGRTMIN; ++signal) {
      struct sigaction action {};
      sigaction(signal, nullptr, &action);
      std::printf("%d%d", action.sa_handler == SIG_DFL, sigismember(&blocked, signal));
    }
    std::printf("\n");
  };
  const Environment environment{{"RECORDER_DOES", "errno"},
                                {"SAMPLER_MODE", "random"},
                                {"SAMPLER_RATE", "3"},
                                {"SAMPLER_OUTPUT", "p.json"}};
  const std::string alone = run_chain("", {}, program).out;
  REQUIRE(occurrences(alone, "\n") == 302);
  CHECK(run_chain(long_chain, environment, program).out == alone);
}

TEST_CASE("a closed pipe for stderr does not kill the program") {
  ChainOptions options;
  options.before_start = [] {
    std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0) std::abort();
    close(ends[0]);
    dup2(ends[1], STDERR_FILENO);
  };
  CHECK(run_chain("sampler", {}, numbered_launches(1), options).status == 0);
}

TEST_CASE("events before init and after finalize reach no tool") {
  ChainOptions options;
  options.before_start = [] {
    void* library = dlopen(plugin("passthrough").c_str(), RTLD_NOW);
    reinterpret_cast<void (*)(const char*)>(dlsym(library, "kokkosp_push_profile_region"))("early");
  };
  const auto program = [](const FakeKokkos& kokkos) {
    kokkos.finalize();
    kokkos.launch("late");
    kokkos.deallocate("late", 0x40);
  };
  const ChainRun run = run_chain(long_chain, {}, program, options);
  CHECK(run.status == 0);
  CHECK(run.story().empty());
  CHECK(run.after("a finalize_library").size() == 1);
}

TEST_CASE("a program may launch and finalize while its statics are destroyed") {
  static const FakeKokkos* late = nullptr;
  ChainOptions options = without_finalize();
  options.before_start = [] {
    std::atexit([] {
      late->launch("late");
      late->finalize();
    });
  };
  const Scratch folder;
  const ChainRun run = run_chain(
      "sampler;a", {{"SAMPLER_RATE", "1"}, {"SAMPLER_OUTPUT", folder / "p.json"}},
      [](const FakeKokkos& kokkos) { (late = &kokkos)->launch("early"); }, options);
  CHECK(run.status == 0);
  CHECK(run.kernels() == Lines{"early", "late"});
  CHECK(run.after("a finalize_library").size() == 1);
  CHECK(occurrences(run.err, "sampler: ") == 1);
  CHECK_THAT(read_file(folder / "p.json"), Has("\"name\": \"late\""));
}

TEST_CASE("a forked child writes no file, prints nothing and keeps its exit status", "[threads]") {
  const Scratch folder;
  const Environment environment{{"SAMPLER_OUTPUT", folder / "p.json"},
                                {"SAMPLER_COVERAGE", "error"},
                                {"SAMPLER_FLUSH", "0"},
                                {"RECORDER_LOG", "/dev/null"}};
  const auto program = [&](const FakeKokkos& kokkos) {
    // Sanitizers' own locks do not survive a fork among running threads.
    if (!instrumented) launch_in_background(kokkos);
    for (int i = 0; i < 20; ++i) {
      if (fork() == 0) {
        numbered_launches(200)(kokkos);
        if (i % 2 == 0) kokkos.finalize();
        std::exit(0);
      }
      int status = -1;
      wait(&status);
      if (status != 0) _exit(50);
    }
    _exit(static_cast<int>(folder.files().size()));
  };
  const ChainRun run = run_chain("sampler;a", environment, program);
  CHECK(run.status == 0);
  CHECK_THAT(run.err, !Has("sampler: "));
}

TEST_CASE("a flush, a finalize or an exit is safe while other threads launch", "[threads]") {
  const std::string ending = GENERATE("finalize", "exit", "exit from another thread");
  const Scratch folder;
  const Environment environment{{"SAMPLER_OUTPUT", folder / "p.json"},
                                {"SAMPLER_RATE", "3"},
                                {"SAMPLER_FLUSH", "0.001"},
                                {"RECORDER_LOG", "/dev/null"}};
  const auto program = [&](const FakeKokkos& kokkos) {
    launch_in_background(kokkos);
    if (ending == "finalize") kokkos.finalize();
    if (ending == "exit from another thread") std::thread([] { std::exit(0); }).join();
  };
  const ChainRun run = run_chain(long_chain, environment, program, without_finalize());
  INFO(ending << ": " << run.err);
  CHECK(run.status == 0);
  CHECK(folder.files() == Lines{"p.json"});
  CHECK_THAT(read_file(folder / "p.json"), Has("\"complete\": true"));
}

TEST_CASE("a tool that exits from a callback does not hang the chain, or lose the profile") {
  const ChainRun run = run_chain(long_chain, {{"RECORDER_DOES", "exit"}, {"SAMPLER_RATE", "2"}},
                                 numbered_launches(5));
  CHECK(run.status == 0);
  CHECK_THAT(run.err, Has("sampler: 2 launches"));
}

/// A hang after that ends the process with a second alarm.
void exit_on_alarm_after(unsigned microseconds) {
  std::signal(SIGALRM, [](int) {
    std::signal(SIGALRM, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    alarm(20);
    std::exit(0);  // NOLINT(bugprone-signal-handler): programs do it all the same
  });
  ualarm(microseconds, 0);
}

TEST_CASE("a signal handler that calls exit never hangs the sampler") {
  SKIP_UNLESS(!instrumented, "sanitizers forbid exit in a signal handler");
  const auto delay = GENERATE(range(0U, 40U));
  const auto program = [&](const FakeKokkos& kokkos) {
    const auto nest = [&] {
      const std::uint64_t outer = kokkos.begin("k", serial);
      kokkos.launch("k", serial);
      kokkos.end(outer);
    };
    nest();
    exit_on_alarm_after(300 + 17 * delay);
    for (;;) nest();
  };
  CHECK(run_chain("sampler", {{"SAMPLER_RATE", "1"}}, program).status == 0);
}

TEST_CASE("nor does it when the program's destructors then use the tables that were interrupted",
          "[threads]") {
  SKIP_UNLESS(!instrumented, "sanitizers forbid exit in a signal handler");
  const auto delay = GENERATE(range(0U, 40U));
  static const FakeKokkos* late = nullptr;
  static std::uint32_t section = 0;
  static const auto use_tables = [] {
    late->deallocate("x", 0x40);
    late->begin_copy();
    late->end_copy();
    late->call("stop_profile_section", section);
  };
  const auto program = [&](const FakeKokkos& kokkos) {
    section = (late = &kokkos)->create_section("s");
    static const auto deallocate =
        reinterpret_cast<void (*)(kokkos_overlays::Space, const char*, const void*, std::uint64_t)>(
            dlsym(RTLD_DEFAULT, "kokkosp_deallocate_data"));
    use_tables();
    std::atexit(use_tables);
    exit_on_alarm_after(300 + 17 * delay);
    // This loop never allocates, so the signal does not find the thread within malloc.
    for (const kokkos_overlays::Space host = space("Host");;) deallocate(host, "x", &section, 8);
  };
  CHECK(run_chain("sampler", {}, program).status == 0);
}

TEST_CASE("a help run lists each overlay's settings, reaches the tool, and writes no file") {
  const Scratch folder;
  ChainOptions options;
  options.kokkos.help = true;
  const ChainRun run = run_chain(long_chain, {{"SAMPLER_OUTPUT", folder / "p.json"}}, {}, options);
  CHECK(run.status == 0);
  CHECK_THAT(run.out, Has("KOKKOS_TOOLS_SAMPLER_RATE: a whole number from 1 (default 101)") &&
                          Has("KOKKOS_TOOLS_GUARD_REPAIRS: off, warn, error (default warn)"));
  CHECK(occurrences(run.out, "KOKKOS_TOOLS_OVERLAY_VERBOSE") == 1);
  CHECK(run.after("a print_help ") == Lines{"app"});
  CHECK(run.err.empty());
  CHECK(folder.files().empty());
}

}  // namespace
}  // namespace ko_test
