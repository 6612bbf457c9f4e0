// The program is the same with its MPI calls intercepted, and each call is seen once.
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <numeric>

#include "tests/mpi/recorded.hpp"
#include "tests/mpi/stand_in.hpp"
#include "tests/nsight/observed_run.hpp"

namespace ko_test {
namespace {

using stand_in::all_reduce;

void expect(bool holds) {
  if (!holds) _exit(9);
}

Lines regions_seen(const ChainRun& run) {
  Lines seen;
  for (const std::string& line : run.story()) {
    if (line != "fence") seen.push_back(line);
  }
  return seen;
}

TEST_CASE("all arguments, the result and errno pass through") {
  const std::string list = GENERATE("sampler", "mpi;sampler;a", "sampler;mpi;a");
  const Recorded run = record_calls(list, {}, [](const FakeKokkos&) {
    std::vector<Word> a(13);
    std::iota(a.begin(), a.end(), Word{1} << 40U);
    stand_in::work = [&](const std::vector<Word>& given) {
      expect(given == a && errno == EDOM);
      errno = ERANGE;
      return -77;
    };
    for (int i = 0; i < 3; ++i) {
      errno = EDOM;
      expect(MPI_Rget_accumulate(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10],
                                 a[11], a[12]) == -77);
      expect(errno == ERANGE);
    }
  });
  CHECK(calls_of(run.profile) == Counts{{"MPI_Rget_accumulate", 3}});
  CHECK(run.profile.regions.empty());
  CHECK(run.profile.mpi_library == "Stand-in MPI 1.0");
  CHECK_FALSE(run.profile.mpi_missed);
}

TEST_CASE("the upper half of an int's register is ignored, and a refused datatype is not queried") {
  const Recorded run = record_calls("sampler", {}, [](const FakeKokkos&) {
    constexpr Word junk = Word{0xdeadbeef} << 32U;
    MPI_Send(0, junk | 3U, 8, junk | 1U, 0, 0);
    MPI_Send(0, 0, 0, 1, 0, 0);
    MPI_Send(0, 5, 0, 0xfffffffe, 0, 0);
    stand_in::work = [](const auto&) { return 3; };
    MPI_Send(0, 5, 0, 1, 0, 0);
  });
  CHECK(call_named(run.profile, "MPI_Send").calls == 4);
  CHECK(call_named(run.profile, "MPI_Send").bytes == 24U);
}

TEST_CASE("a call within a call is not counted, and one that throws ends") {
  const Recorded run = record_calls("sampler;mpi;a", {}, [](const FakeKokkos& kokkos) {
    stand_in::work = [](const std::vector<Word>& given) {
      if (given.size() == 3) throw std::runtime_error("an error handler");
      return given.size() == 7 ? all_reduce() : 0;
    };
    MPI_Recv(0, 0, 0, 0, 0, 0, 0);
    try {
      MPI_Test(0, 0, 0);
      expect(false);
    } catch (const std::runtime_error&) {
      kokkos.push("after");
    }
    all_reduce();
    kokkos.pop();
  });
  CHECK(calls_of(run.profile) ==
        Counts{{"MPI_Recv", 1}, {"MPI_Test", 1}, {"after/MPI_Allreduce", 1}});
  CHECK(run.profile.open.empty());
  CHECK(regions_seen(run) == Lines{"a:push MPI_Recv", "a:pop", "a:push MPI_Test", "a:pop",
                                   "a:push after", "a:push MPI_Allreduce", "a:pop", "a:pop"});
}

TEST_CASE("the calls of several threads are counted exactly, beside flushes", "[threads]") {
  const Recorded run =
      record_calls("sampler;mpi;a", {{"SAMPLER_FLUSH", "0.02"}}, [](const FakeKokkos& kokkos) {
        on_threads(4, [&](int thread) {
          for (int i = 0; i < 20'000; ++i) {
            if (thread == 0 && i % 100 == 0) kokkos.launch(i % 200 == 0 ? "even" : "odd", serial);
            if (i % 5000 == 0) usleep(30'000);
            all_reduce(1 + i % 2 * 100);
            MPI_Test(0, 0, 0);
          }
        });
      });
  CHECK(calls_of(run.profile) == Counts{{"MPI_Allreduce", 80'000}, {"MPI_Test", 80'000}});
  CHECK(call_named(run.profile, "MPI_Allreduce").bytes == 40'000U * 102);
  CHECK(call_named(run.profile, "MPI_Allreduce").samples == 80'000);
  // The breakdown, and the tool, have only the thread that initialized Kokkos.
  CHECK(run.profile.mpi_seconds == 0.0);
  CHECK(occurrences(kokkos_overlays::support::join(run.story(), ","), "a:push") == 0);
}

TEST_CASE("calls after Finalize and in a forked child are made, and not counted") {
  ChainOptions options;
  options.finalize = false;
  const Recorded run = record_calls(
      "mpi;sampler;a", {},
      [](const FakeKokkos& kokkos) {
        stand_in::work = [](const auto&) { return 5; };
        expect(all_reduce() == 5);
        const pid_t child = fork();
        if (child == 0) _exit(all_reduce());
        int status = 0;
        expect(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 5);
        kokkos.finalize();
        expect(all_reduce() == 5);
      },
      options);
  CHECK(calls_of(run.profile) == Counts{{"MPI_Allreduce", 1}});
  CHECK(regions_seen(run) == Lines{"a:push MPI_Allreduce", "a:pop"});
}

TEST_CASE("a tool gets each call as an unfenced region, which ends before the tool does") {
  ChainOptions options;
  options.finalize = false;
  const ChainRun run = run_chain(
      "mpi;a", {},
      [](const FakeKokkos& kokkos) {
        kokkos.launch("k");
        all_reduce();
        stand_in::work = [&](const auto&) { return kokkos.finalize(), 0; };
        MPI_Test(0, 0, 0);
      },
      options);
  CHECK(run.story() == Lines{"fence", "a:begin k", "fence", "a:end", "a:push MPI_Allreduce",
                             "a:pop", "a:push MPI_Test", "a:pop"});
}

#ifdef KO_HAS_NSIGHT
TEST_CASE("the nsight overlay gets each call as a range within the program's regions") {
  const ChainRun run = run_observed("mpi;nsight", {}, [](const FakeKokkos& kokkos) {
    kokkos.push("solve");
    all_reduce();
    kokkos.pop();
  });
  CHECK(calls(run) == Lines{"push solve", "push solve > MPI_Allreduce", "pop solve > MPI_Allreduce",
                            "pop solve"});
}
#endif

TEST_CASE("with MPI=off the profile has no MPI times, and says why if there are other ranks") {
  const Environment ranks{{"OMPI_COMM_WORLD_RANK", "0"}, {"OMPI_COMM_WORLD_SIZE", "2"}};
  Environment off = GENERATE_COPY(Environment{}, ranks);
  const bool has_peers = !off.empty();
  off["SAMPLER_MPI"] = "off";
  const Recorded run = record_calls("sampler", off, [](const FakeKokkos&) { all_reduce(); });
  CHECK((run.profile.mpi.empty() && !run.profile.mpi_seconds));
  CHECK(occurrences(run.err, "MPI not measured: KOKKOS_TOOLS_SAMPLER_MPI is off.") ==
        (has_peers ? 1 : 0));
}

TEST_CASE("children that launch kernels beside their parent get one warning") {
  const Recorded run = record_calls("sampler", {}, [](const FakeKokkos& kokkos) {
    for (int child = 0; child < 3; ++child) {
      if (fork() == 0) {
        for (int i = 0; i < 1500; ++i) kokkos.launch("k", serial);
        _exit(0);
      }
      wait(nullptr);
    }
  });
  CHECK(occurrences(run.err, "a forked process is using Kokkos") == 1);
  CHECK(run.profile.complete);
}

}  // namespace
}  // namespace ko_test
