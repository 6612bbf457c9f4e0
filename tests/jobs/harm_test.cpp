// The sampler's threads and files leave the program and the file system alone.
#include <fcntl.h>
#include <poll.h>

#include <array>
#include <cfenv>
#include <csignal>
#include <thread>

#include "profile/identity.hpp"
#include "tests/jobs/job_folder.hpp"
#include "tests/jobs/slow_disk.hpp"
#include "tests/sampler/whole_run.hpp"

namespace ko_test {
namespace {

/// Runs `meanwhile` while the first flush has its file open. The program is killed after that
/// flush.
profile::Profile flush_around(const std::function<void()>& meanwhile, const char* watch,
                              const ChainOptions& options = in_virtual_time()) {
  const auto program = [&](const FakeKokkos& kokkos) {
    disk.renames = 0;
    disk.blocks_with_open_file = true;
    std::thread other([&] {
      wait_until([] { return disk.blocked > 0; });
      meanwhile();
      disk.blocks_with_open_file = false;
    });
    launch_for(kokkos, 1.5);
    other.join();
    wait_until([] { return disk.renames > 0; });
    raise(SIGKILL);
  };
  const WholeRun run =
      run_whole("sampler", {{"SAMPLER_WATCH", watch}, {profile::record_mode_variable, "600"}},
                program, options);
  CHECK(run.status == 128 + SIGKILL);
  return run.all;
}

TEST_CASE("a program that closes all descriptors during a flush keeps its next file untouched") {
  const JobFolder job;
  const auto reopen = [&] {
    for (int file = 3; file < 1024; ++file) close(file);
    for (int i = 0; i < 300; ++i) open((job / "data").c_str(), O_WRONLY | O_CREAT, 0600);
  };
  CHECK(flush_around(reopen, "on").launches == 1);
  CHECK(job.files() == Lines{"data"});
  CHECK(read_file(job / "data").empty());
}

TEST_CASE("a pipe that the program closes during a flush ends for its reader at once") {
  static std::array<int, 2> ends{};
  ChainOptions options;
  options.before_start = [] {
    start_virtual_time();
    if (pipe(ends.data()) != 0) std::abort();
  };
  const auto close_pipe = [] {
    close(ends[1]);
    pollfd reader{ends[0], POLLIN, 0};
    if (poll(&reader, 1, 0) != 1) std::abort();
  };
  CHECK(flush_around(close_pipe, "on", options).launches == 1);
}

TEST_CASE("what a program prints to a closed standard output does not land in the profile") {
  ChainOptions options;
  options.before_start = [] {
    start_virtual_time();
    close(STDOUT_FILENO);
  };
  const auto print = [] { dprintf(STDOUT_FILENO, "step 1\n"); };
  CHECK(flush_around(print, GENERATE("on", "off"), options).launches == 1);
}

TEST_CASE("the sampler's threads do not inherit the program's floating-point traps", "[threads]") {
  ChainOptions options;
  options.before_start = [] { feenableexcept(FE_DIVBYZERO); };
  const auto program = [](const FakeKokkos& kokkos) {
    const int traps = fegetexcept();
    kokkos.finalize();
    std::printf("%d %d", disk.traps_of_writer.load(), fegetexcept() - traps);
  };
  CHECK(run_whole("sampler", {{"SAMPLER_WATCH", "on"}}, program, options).out == "0 0");
}

TEST_CASE("a View that just fits under a limit on the address space still fits") {
  const JobFolder job;
  const std::string limit = "ulimit -v 1000000";
  SKIP_UNLESS(!instrumented && job.succeed(limit + " && many_events large 850; true").err.empty(),
              "that View does not fit without a tool either");
  job.succeed(limit + "; many_events large 850",
              sampler_into("p.json", {{"OVERLAY_ON_ERROR", "warn"}}));
  CHECK(job.load("p.json").memory.at(0).peak_bytes >= 850U << 20U);
}

TEST_CASE("the sampler's threads do not take the huge stack that a job script allows") {
  const JobFolder job;
  const std::string limits = "ulimit -s 10000000 -v 9000000";
  SKIP_UNLESS(!instrumented && job.succeed(limits + " && echo set; true").out == "set\n",
              "these limits cannot be set");
  job.succeed(limits + "; job k=1", sampler_into("p.json"));
  CHECK(job.load("p.json").watched);
}

TEST_CASE("at start-up only the first rank creates a file, and the others still test the folder") {
  const JobFolder job;
  const auto start = [&](const char* rank, const std::string& folder) {
    ChainOptions options;
    options.before_start = [] { disk.unlinks = 0; };
    return run_chain(
        "sampler", {{"SAMPLER_OUTPUT", folder + "/p.json"}, {"PMI_RANK", rank}, {"PMI_SIZE", "9"}},
        [](const FakeKokkos&) { std::printf("%d", disk.unlinks.load()); }, options);
  };
  CHECK(start("0", job.path()).out == "1");
  CHECK(start("5", job.path()).out == "0");
  CHECK(start("5", job / "missing").status == 2);
}

double time_of_first_write(const Environment& environment) {
  const auto program = [](const FakeKokkos& kokkos) {
    for (disk.renames = 0; disk.renames == 0;) launch_for(kokkos, 10 * ms);
    std::printf("%f", now() - 1);
    std::fflush(stdout);
    _exit(0);
  };
  return std::stod(run_chain("sampler", environment, program, in_virtual_time()).out);
}

TEST_CASE("the ranks replace an earlier run's files in turn, 500 a second") {
  const JobFolder job;
  write_file(job / "5000", "earlier");
  const Environment environment{{"SAMPLER_OUTPUT", job / "%r"},
                                {"SAMPLER_WATCH", "off"},
                                {"PMI_RANK", "5000"},
                                {"PMI_SIZE", "10000"}};
  CHECK(time_of_first_write(environment) == Approx(10).margin(0.03));
  CHECK(job.load("5000").wall_seconds < 0.1);
}

TEST_CASE("a limit on the address space turns the watch thread off, unless it is asked for") {
  SKIP_UNLESS(!instrumented, "sanitizers need more address space");
  const JobFolder job;
  const bool asked = GENERATE(false, true);
  job.succeed("ulimit -v 4000000; job k=1",
              sampler_into("p.json", {{"SAMPLER_WATCH", asked ? "on" : ""}}));
  CHECK(job.load("p.json").watched == asked);
}

TEST_CASE("a later rank holds its flush back until its turn, and writes it then") {
  const JobFolder job;
  const Environment environment{{"SAMPLER_OUTPUT", job / "%r"},
                                {"SAMPLER_WATCH", "off"},
                                {"PMI_RANK", "500"},
                                {"PMI_SIZE", "501"}};
  const double written = time_of_first_write(environment);
  CHECK(written - job.load("500").wall_seconds == Approx(1).margin(0.03));
}

TEST_CASE("with 60,000 regions, the first seconds have no flush, unless the user has set FLUSH",
          "[long]") {
  const bool is_set = GENERATE(false, true);
  const auto program = [](const FakeKokkos& kokkos) {
    disk.renames = 0;
    for (int i = 0; i < 60'000; ++i) region_for(kokkos, 0, lettered(i));
    for (int i = 0; i < 50; ++i) launch_for(kokkos, 0.1);
    std::printf("%d", disk.renames.load());
  };
  const Environment period = is_set ? Environment{{"SAMPLER_FLUSH", "60"}} : Environment{};
  CHECK(run_whole("sampler", period, program).out == (is_set ? "3" : "0"));
}

}  // namespace
}  // namespace ko_test
