// Loading an overlay must not change what the program computes or writes.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>

#include "tests/support/catch.hpp"
#include "tests/support/chain_run.hpp"

namespace ko_test {
namespace {

bool kokkos_sees_a_tuner(const std::string& list) {
  const ChainRun run = run_chain(list, {}, [](const FakeKokkos& kokkos) {
    std::printf("%d", static_cast<int>(kokkos.sees_tuner()));
  });
  INFO(list << ": " << run.err);
  REQUIRE(run.out.size() == 1);
  return run.out == "1";
}

TEST_CASE("Kokkos finds no tuning callback unless something in the chain tunes") {
  for (const char* list :
       {"passthrough", "sampler", "guard", "tee", "sampler;no_tuner", "sampler;no_tuner;a",
        "passthrough;sampler;tee;guard;no_tuner;empty", "passthrough;foreign_kokkos_sampler;a"}) {
    CHECK_FALSE(kokkos_sees_a_tuner(list));
  }
}

TEST_CASE("Kokkos finds the tuning callback of a tool or an overlay anywhere in the chain") {
  for (const char* list : {"a", "passthrough;a", "sampler;guard;a", "sampler;tee;no_tuner;guard;a",
                           "answering_overlay", "guard;answering_overlay;no_tuner",
                           "tee;no_tuner;answering_overlay"}) {
    CHECK(kokkos_sees_a_tuner(list));
  }
}

TEST_CASE("an overlay that answers tuning requests gets them, also in a later branch of the tee") {
  const char* list = GENERATE("answering_overlay", "sampler;tee;no_tuner;answering_overlay");
  const ChainRun run = run_chain(list, {}, [](const FakeKokkos& kokkos) {
    kokkos_overlays::VariableValue value{};
    kokkos.call("request_values", std::size_t{1}, std::size_t{0}, &value, std::size_t{1}, &value);
    std::printf("%ld", value.value.int_value);
  });
  CHECK(run.out == "42");
}

TEST_CASE("looking for a tuner leaves a bad list to start-up, and dlerror to the program") {
  const ChainRun bad = run_chain("passthrough;guard;/no/such/tool.so", {}, {});
  CHECK(bad.status == 2);
  CHECK(occurrences(bad.err, "cannot load entry 3") == 1);
  const auto print_error = [](const FakeKokkos&) { std::printf("%d", dlerror() == nullptr); };
  CHECK(run_chain("passthrough;guard", {}, print_error).out == "1");
}

TEST_CASE("a file that the program opens after closing descriptor 2 gets none of our text") {
  const Scratch folder;
  const ChainRun run = run_chain("sampler;guard", {}, [&](const FakeKokkos& kokkos) {
    close(STDERR_FILENO);
    const int file = open((folder / "data").c_str(), O_WRONLY | O_CREAT, 0600);
    if (file != STDERR_FILENO || write(file, "data", 4) != 4) std::abort();
    kokkos.launch("k");
    kokkos.pop();
  });
  CHECK(read_file(folder / "data") == "data");
  CHECK_THAT(run.err, Has("sampler: 1 launch") && Has("guard: dropped a pop"));
}

TEST_CASE("nor does a file that took descriptor 2 before Kokkos started") {
  const std::string opened_with = GENERATE("fopen", "O_CLOEXEC", "nothing yet");
  const Scratch folder;
  const auto open_data = [&] {
    if (opened_with == "O_CLOEXEC") {
      return open((folder / "data").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    }
    return fileno(std::fopen((folder / "data").c_str(), "w"));
  };
  ChainOptions options;
  options.before_start = [&] {
    close(STDERR_FILENO);
    if (opened_with != "nothing yet" && open_data() != STDERR_FILENO) std::abort();
  };
  const auto program = [&](const FakeKokkos& kokkos) {
    if (opened_with == "nothing yet" && open_data() != STDERR_FILENO) std::abort();
    kokkos.launch("k");
  };
  CHECK(run_chain("sampler", {}, program, options).status == 0);
  CHECK(folder.files() == Lines{"data"});
  CHECK(read_file(folder / "data").empty());
}

TEST_CASE(
    "a program that has a stream of its own on the real stderr is still told why it is refused") {
  ChainOptions options;
  options.before_start = [] { fdopen(STDERR_FILENO, "w"); };
  const ChainRun run = run_chain("sampler", {{"SAMPLER_RATE", "x"}}, {}, options);
  CHECK(run.status == 2);
  CHECK_THAT(run.err, Has("RATE=x is not valid"));
}

TEST_CASE("nor does a file that took the number of our own copy of stderr") {
  const Scratch folder;
  const ChainRun run = run_chain("sampler", {}, [&](const FakeKokkos& kokkos) {
    const int file = open((folder / "data").c_str(), O_WRONLY | O_CREAT, 0600);
    for (int descriptor = STDERR_FILENO; descriptor < 500; ++descriptor) dup2(file, descriptor);
    kokkos.launch("k");
  });
  CHECK(run.status == 0);
  CHECK(folder.files() == Lines{"data"});
  CHECK(read_file(folder / "data").empty());
}

TEST_CASE("a forked child that closes stderr does not keep it open through us") {
  static std::array<int, 2> ends{};
  ChainOptions options;
  options.before_start = [] {
    if (pipe(ends.data()) != 0) std::abort();
    dup2(ends[1], STDERR_FILENO);
    close(ends[1]);
  };
  // The forked child outlives the run, so it reports through a pipe of its own.
  std::array<int, 2> result{};
  REQUIRE(pipe(result.data()) == 0);
  const auto program = [&](const FakeKokkos&) {
    if (fork() != 0) _exit(0);
    close(STDERR_FILENO);
    alarm(20);
    char byte = 0;
    dprintf(result[1], "read %zd", read(ends[0], &byte, 1));
    _exit(0);
  };
  run_chain("passthrough;guard", {}, program, options);
  close(result[1]);
  std::array<char, 16> text{};
  CHECK(read(result[0], text.data(), text.size() - 1) > 0);
  close(result[0]);
  CHECK(std::string(text.data()) == "read 0");
}

TEST_CASE("a statically linked program is refused with status 2 and the cause") {
  const std::string program = in_build("bin/static_host");
  SKIP_UNLESS(std::filesystem::exists(program), "this build cannot link statically");
  const char* list = GENERATE("passthrough", "sampler;a", "guard", "tee;/no/such/tool.so");
  const Outcome run = run_program({program}, {{{"KOKKOS_TOOLS_LIBS", library_list(list)}}});
  CHECK(run.status == 2);
  CHECK_THAT(run.err, Has("the program is linked statically") && Has("without -static"));
  CHECK(run_program({program}, {{{"KOKKOS_TOOLS_LIBS", library_list("empty")}}}).status == 0);
}

}  // namespace
}  // namespace ko_test
