// How a guarded run ends: the levels of REPAIRS, exits from anywhere, ranks, help and forks.
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <thread>

#include "tests/overlays/broken_streams.hpp"
#include "tests/overlays/stream_check.hpp"
#include "tests/support/catch.hpp"

using namespace ko_test;

namespace {

const Environment as_error{{"GUARD_REPAIRS", "error"}};

Environment on_rank(const std::string& rank, const std::string& level) {
  return {{"OMPI_COMM_WORLD_RANK", rank}, {"OMPI_COMM_WORLD_SIZE", "4"}, {"GUARD_REPAIRS", level}};
}

const Program& extra_pop() { return broken_streams().at("extra pop"); }
const Program& early_exit() { return broken_streams().at("exit without finalize"); }

bool finalized(const ChainRun& run) { return !run.after("a finalize_library").empty(); }

/// Runs `handler` in exit, after the guard's own, as the destructor of a global object runs.
ChainOptions with_late_handler(void (*handler)()) {
  ChainOptions options;
  options.finalize = false;
  options.before_start = [handler] { std::atexit(handler); };
  return options;
}

const FakeKokkos* program_kokkos = nullptr;

}  // namespace

TEST_CASE("at level off the guard repairs in silence") {
  const ChainRun run = run_chain("guard;a", {{"GUARD_REPAIRS", "off"}}, extra_pop());
  CHECK(nesting_fault(run).empty());
  CHECK(run.err.empty());
  CHECK(run.status == 0);
}

TEST_CASE("at level error the program finishes, its handlers run, and its status becomes 3") {
  ChainOptions options = with_late_handler([] { std::puts("handler"); });
  options.finalize = GENERATE(true, false);
  const ChainRun run = run_chain("guard;a", as_error, extra_pop(), options);
  CHECK(run.status == 3);
  CHECK(run.out == "handler\n");
  CHECK(nesting_fault(run).empty());
  CHECK_THAT(run.err, Has("kokkos-overlay: error: guard: dropped a pop"));
  CHECK(occurrences(run.err, "in all") == 1);
}

TEST_CASE("alone at level error, the guard passes a clean program and fails a broken one") {
  CHECK(run_chain("guard", as_error, numbered_launches(5)).status == 0);
  CHECK(run_chain("guard", as_error, extra_pop()).status == 3);
}

TEST_CASE("an unknown level is refused at start-up") {
  const ChainRun run = run_chain("guard;a", {{"GUARD_REPAIRS", "fatal"}}, extra_pop());
  CHECK(run.status == 2);
  CHECK(run.log.empty());
  CHECK_THAT(run.err, Has("GUARD_REPAIRS=fatal is not valid. Accepted: off, warn, error."));
}

TEST_CASE("after exit(0) the guard closes what is open, unfenced, and finalizes the tool") {
  const std::string list = GENERATE("guard;a", "passthrough;guard;a", "tee;guard;a;b");
  const ChainRun run = run_chain(list, {}, early_exit());
  CHECK(run.status == 0);
  CHECK(nesting_fault(run).empty());
  CHECK(run.fences() == 3);
  CHECK(run.after("b finalize_library").empty());
  CHECK_THAT(run.err, Has("exited without Kokkos::finalize, in region 'main', so the guard"));
}

TEST_CASE("a program that fails keeps its status, and its tool is not finalized") {
  const ChainRun run = run_chain("guard;a", as_error, [](const FakeKokkos& kokkos) {
    kokkos.pop();
    std::exit(7);
  });
  CHECK(run.status == 7);
  CHECK(!finalized(run));
  CHECK_THAT(run.err, Has("in all, pops without a push dropped: 1."));
}

TEST_CASE("a rank that exits without finalizing is told why its tool has no report") {
  const ChainRun run = run_chain("guard;a", on_rank("0", "warn"), early_exit());
  CHECK(!finalized(run));
  CHECK_THAT(run.err, Has("not finalized, because OMPI_COMM_WORLD_RANK is set"));
  CHECK(run_chain("guard", on_rank("2", "error"), early_exit()).status == 3);
}

TEST_CASE("only rank 0 warns of repairs, but every rank reports its errors") {
  CHECK_THAT(run_chain("guard;a", on_rank("0", "warn"), extra_pop()).err,
             Has("(rank 0 of 4 only) warning: guard: dropped a pop"));

  const ChainRun quiet = run_chain("guard;a", on_rank("2", "warn"), extra_pop());
  CHECK(quiet.err.empty());
  CHECK(nesting_fault(quiet).empty());

  const ChainRun failing = run_chain("guard;a", on_rank("2", "error"), extra_pop());
  CHECK(failing.status == 3);
  CHECK_THAT(failing.err, Has("rank 2: error: guard: dropped a pop"));
  CHECK_THAT(failing.err, Has("rank 2: guard: in all"));
}

TEST_CASE("a program that pops and finalizes in a static destructor is clean") {
  const ChainRun run = run_chain("guard;a", as_error, [](const FakeKokkos& kokkos) {
    program_kokkos = &kokkos;
    kokkos.push("whole run");
    std::atexit([] {
      program_kokkos->pop();
      program_kokkos->finalize();
    });
    std::exit(0);
  });
  CHECK(run.status == 0);
  CHECK(run.err.empty());
  CHECK(nesting_fault(run).empty());
}

TEST_CASE("what comes after the guard has finalized the tool does not reach it") {
  const ChainOptions options = with_late_handler([] {
    program_kokkos->launch("late");
    program_kokkos->deallocate("global", 0x10);
    program_kokkos->finalize();
  });
  const Program program = [](const FakeKokkos& kokkos) {
    program_kokkos = &kokkos;
    kokkos.allocate("global", 0x10);
  };
  const ChainRun run = run_chain("guard;a", {}, program, options);
  CHECK(run.story() == Lines{"a:allocate_data"});
  CHECK(nesting_fault(run).empty());
}

TEST_CASE("exit from another thread, while others launch, leaves a nested stream", "[threads]") {
  const ChainRun run = run_chain("guard;a", {}, [](const FakeKokkos& kokkos) {
    kokkos.push("main");
    std::thread([&] {
      for (int i = 0; i < 100; ++i) kokkos.launch("quitter");
      std::exit(0);
    }).detach();
    for (;;) kokkos.launch("k");
  });
  CHECK(run.status == 0);
  CHECK(nesting_fault(run).empty());
}

TEST_CASE("exit from within the tool, or from a signal handler there, ends the run as an error") {
  ChainOptions options;
  options.before_start = [] { std::signal(SIGTERM, [](int) { std::exit(0); }); };  // NOLINT
  options.kokkos.fence = [](std::uint32_t) { std::raise(SIGTERM); };
  const std::string does = GENERATE("exit", "fence");
  if (instrumented && does == "fence") return;  // ThreadSanitizer forbids exit in a signal handler.
  const ChainRun run = run_chain(
      "guard;a", {{"RECORDER_DOES", does}, {"RECORDER_FENCING", "off"}, {"GUARD_REPAIRS", "error"}},
      numbered_launches(1), options);
  CHECK(run.status == 3);
  CHECK(!finalized(run));
  CHECK_THAT(run.err, Has("during a call of the tool, which is therefore not finalized"));
}

TEST_CASE("exit does not hang on another thread that is stuck in the tool", "[threads]") {
  std::promise<void> stuck;
  ChainOptions options;
  options.kokkos.fence = [&](std::uint32_t) {
    stuck.set_value();
    for (;;) pause();
  };
  const Program program = [&](const FakeKokkos& kokkos) {
    std::thread([&] { kokkos.launch("k"); }).detach();
    stuck.get_future().wait();
    std::exit(0);
  };
  const ChainRun run = run_chain(
      "guard;a", {{"RECORDER_DOES", "fence"}, {"RECORDER_FENCING", "off"}}, program, options);
  CHECK(run.status == 0);
  CHECK(!finalized(run));
  CHECK_THAT(run.err, Has("exits without finalize: 1"));
}

TEST_CASE("a help run lists the guard's setting and the tool's help, and repairs nothing") {
  ChainOptions options;
  options.kokkos.help = true;
  const ChainRun run = run_chain("guard;a", as_error, extra_pop(), options);
  CHECK(run.status == 0);
  CHECK_THAT(run.out, Has("KOKKOS_TOOLS_GUARD_REPAIRS: off, warn, error (default warn)"));
  CHECK(run.story() == Lines{"a:print_help"});
  CHECK(run.err.empty());
}

TEST_CASE("a forked child neither finalizes the tool nor fails for its parent's repairs") {
  const ChainRun run = run_chain("guard;a", as_error, [](const FakeKokkos& kokkos) {
    kokkos.pop();
    if (fork() == 0) std::exit(0);
    int status = -1;
    wait(&status);
    std::printf("child %d", status);
  });
  CHECK(run.out == "child 0");
  CHECK(run.status == 3);
  CHECK(nesting_fault(run).empty());
}
