// What status, report and advise say of a run that has not finished.
#include <unistd.h>

#include <csignal>
#include <regex>

#include "profile/identity.hpp"
#include "tests/advice/advised_run.hpp"
#include "tests/mpi/hung_job.hpp"
#include "tests/mpi/real_mpi.hpp"

namespace ko_test {
namespace {

const Words flushing{"KOKKOS_TOOLS_SAMPLER_FLUSH=0.25"};

TEST_CASE(
    "status names each rank's call in a real deadlock, and the rank that the other waits for") {
  const RealMpi mpi{GENERATE("openmpi", "mpich")};
  SKIP_UNLESS(mpi.is_built(), no_real_mpi);
  const HungJob job(mpi.on_two_ranks(flushing + Words{mpi.program(), "deadlock"}));
  const std::regex both(R"(for at least [1-9][^]*for at least [1-9])");
  const std::string status = job.await(both);
  INFO(status);
  for (
      const char* line :
      {R"(\n  rank 0 \(.*, pid \d+\): in MPI_Allreduce for at least [\d.]+ s; last kernel 'dot'[;\n])",
       R"(\n  rank 1 \(.*, pid \d+\): in MPI_Recv \(peer 0, tag 7\) for at least [\d.]+ s; last kernel 'pack'[;\n])",
       R"(\n  Rank 1 has not entered the MPI_Allreduce in which rank 0 waits)"}) {
    CHECK(std::regex_search(status, std::regex(line)));
  }
  const Advised advised = advise(job / "run");
  CHECK((advised.of_rule("imbalance").empty() && advised.of_rule("mpi").empty()));
  CHECK_THAT(advised.notes, Has("kokkos-overlay status shows"));
}

TEST_CASE("status tells ranks that poll for ever from healthy ones") {
  const RealMpi mpi{"openmpi"};
  SKIP_UNLESS(mpi.is_built(), no_real_mpi);
  const HungJob job(mpi.on_two_ranks(flushing + Words{mpi.program(), "poll"}));
  const std::regex polling(
      R"(ranks 0-1: outside any region, with no kernel for [1-9][\d.]+ s; last MPI call MPI_Test; last kernel 'pack'\n)");
  const std::string status = job.await(polling);
  INFO(status);
  CHECK(std::regex_search(status, polling));
}

Profile flush_in(const std::string& call, std::uint64_t rank, std::uint64_t ranks) {
  Profile flush = balanced(whole_profile_of({}, rank, ranks), 60);
  flush.complete = false;
  flush.watched = true;
  flush.run_id = "run";
  flush.written_at = kokkos_overlays::profile::unix_time();
  flush.next_flush_seconds = 60;
  flush.idle_seconds = 50;
  flush.collective_calls = 40;
  flush.open = {{0, "mpi", call, "", {}, 50, {}}};
  return flush;
}

TEST_CASE("status keeps many ranks with different peers on one line, and finds the one behind") {
  const Workspace folder;
  for (std::uint64_t rank = 0; rank < 40; ++rank) {
    Profile flush = flush_in(rank < 20 ? "MPI_Barrier" : "MPI_Recv", rank, 40);
    if (rank < 20) flush.open[0].collective = true;
    if (rank >= 20) flush.open[0].peer = rank - 1, flush.open[0].tag = 3;
    if (rank == 33) flush.collective_calls = 39;
    folder.save("run/p." + std::to_string(rank) + ".json", flush);
  }
  const Words lines = lines_of(folder.output({"status", "run"}));
  CHECK(Words(lines.begin() + 2, lines.end()) ==
        Words{"  ranks 0-19: in MPI_Barrier for at least 50.0 s",
              "  ranks 20-39: in MPI_Recv (tag 3) for at least 50.0 s",
              "  Rank 33 has not entered the MPI_Barrier in which ranks 0-19 wait, having made "
              "fewer collective calls."});
  CHECK_THAT(folder.output({"status", "run", "--all"}),
             Has("rank 33: in MPI_Recv (peer 32, tag 3)"));
}

TEST_CASE("status and report name the same place for a killed run, as last seen") {
  const Workspace folder;
  Profile flush = flush_in("", 0, 1);
  *flush.written_at -= 1000;
  flush.idle_seconds = 0;
  flush.open = {{0, "region", "solve", "", {}, 30, {}},
                {0, "kernel", "brief", "Serial", {"solve"}, 0.001, {}}};
  folder.save("p.json", flush);
  CHECK_THAT(folder.output({"status", "p.json"}), Has("last seen active in region 'solve'"));
  const std::string report = squeezed(folder.output({"report", "p.json"}));
  CHECK_THAT(
      report,
      Has("Still open: region 'solve', for at least 30.0 s. That is where the run was last seen."));
  CHECK_THAT(report, !Has("brief"));
}

TEST_CASE("a live process whose clock is an hour behind is running") {
  const Workspace folder;
  const ChainRun run =
      run_chain("sampler", {{"SAMPLER_OUTPUT", folder / "p.json"}, {"SAMPLER_FLUSH", "0.05"}},
                [&](const FakeKokkos&) {
                  while (!std::filesystem::exists(folder / "p.json")) usleep(10'000);
                  Profile flush = folder.load("p.json");
                  *flush.written_at -= 3600;
                  folder.save("behind/p.json", flush);
                  *flush.start_ticks -= 1;
                  folder.save("other/p.json", flush);
                  for (const char* name : {"behind", "other"})
                    std::puts(lines_of(folder.output({"status", name})).at(1).c_str());
                });
  CHECK(std::regex_search(run.out, std::regex(R"(^running +\d\.\d s ago.*\nstopped)")));
}

}  // namespace
}  // namespace ko_test
