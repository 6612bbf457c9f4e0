// The advice on placement and on the build, and what the reports say of them, for made-up machines.
#include <nlohmann/json.hpp>

#include "tests/advice/advised_run.hpp"
#include "tests/cli/support.hpp"

namespace ko_test {
namespace {

struct Placed {
  std::string cpus;
  std::uint64_t threads = 1;
  double queued = 0;  ///< Of the run's 10 s.
  std::string host = "n1";
};
using Change = std::function<void(Profile&)>;

/// Saves a run of 10 s as the folder `name`.
std::string save_ranks(const Workspace& work, const std::vector<Placed>& ranks,
                       const Change& change = {}, const std::string& name = "run") {
  std::filesystem::create_directory(work / name);
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    Row kernel = host_kernel("spmv", 10);
    kernel.backend = "OpenMP";
    Profile one = balanced(whole_profile_of({kernel}, rank, ranks.size()));
    one.host = ranks[rank].host;
    auto& process = one.process.emplace();
    process.cpus = ranks[rank].cpus;
    process.host_threads = ranks[rank].threads;
    process.run_queue_seconds = 0;
    process.most_run_queue_seconds = ranks[rank].queued;
    process.cpu_seconds = (10 - ranks[rank].queued) * static_cast<double>(ranks[rank].threads);
    if (change) change(one);
    work.save(name + "/p." + std::to_string(rank) + ".json", one);
  }
  return work / name;
}

std::vector<GivenAdvice> placement_of(const std::vector<Placed>& ranks, const Change& change = {}) {
  const Workspace work;
  return advise(save_ranks(work, ranks, change)).of_rule("placement");
}

GivenAdvice only_placement_of(const std::vector<Placed>& ranks, const Change& change = {}) {
  const std::vector<GivenAdvice> advice = placement_of(ranks, change);
  REQUIRE(advice.size() == 1);
  return advice.front();
}

TEST_CASE("threads and ranks that get their cores have no advice on placement") {
  CHECK(placement_of({{"0-3", 4, 0.3}, {"4-7", 4, 0.2}}).empty());
  CHECK(placement_of({{"0-7", 4, 0.3}, {"0-7", 4, 0.2}}).empty());
  CHECK(placement_of({{"0-3"}, {"0-3"}, {"0-3"}, {"0-3"}}).empty());
  CHECK(placement_of({{"0,64", 2}}).empty());
  // These could meet, but do not, as when one of them sleeps.
  CHECK(placement_of({{"0", 2, 0.1}, {"0", 1, 0.1}}).empty());
}

TEST_CASE("threads that share cores are named, with the option of the launcher") {
  const auto [launcher, option] = GENERATE(table<std::string, std::string>({
      {"open-mpi", "mpirun --map-by slot:PE=4 --bind-to core"},
      {"slurm", "srun --cpus-per-task=4 --cpu-bind=cores"},
      {"hydra", "mpiexec -bind-to core:4"},
      {"a later one", "taskset -c"},
  }));
  const GivenAdvice advice =
      only_placement_of({{"0-1", 4, 4}, {"2-3", 4, 5}, {"4-7", 4}},
                        [name = launcher](Profile& rank) { rank.process->launcher = name; });
  CHECK(advice.subjects == Lines{"threads share cores"});
  CHECK(advice.saving == Approx(5));
  CHECK_THAT(advice.evidence, Has("On node 'n1', rank 1 has 4 threads on cores 2-3.") &&
                                  Has("5.00 s, 50% of the run") && Has("affects ranks 0-1."));
  CHECK_THAT(advice.action, Has(option) && Has("OMP_NUM_THREADS=2"));
}

TEST_CASE("ranks overlap only within a node, and only if they leave each other too few cores") {
  CHECK_THAT(only_placement_of({{"0-1", 2, 3}, {"1-2", 2, 3}, {"0-1", 2, 0, "n2"}}).evidence,
             Has("On node 'n1', ranks 0-1 have 4 threads on cores 0-2."));
  CHECK(only_placement_of({{"0", 1, 5}, {"0", 1, 5, "n2"}}).subjects == Lines{"other processes"});
  CHECK(only_placement_of({{"0-3", 2, 5}, {"0-3", 2, 5}}).subjects == Lines{"other processes"});
}

TEST_CASE("a control group's limit is named only if it stopped the threads") {
  const auto limited = [](double throttled) {
    return [=](Profile& rank) {
      rank.process->cpu_limit = 2;
      rank.process->throttled_seconds = throttled;
    };
  };
  CHECK(placement_of({{"0-3", 4}}, limited(0.1)).empty());
  CHECK(only_placement_of({{"0-3", 4, 5}}, limited(0.1)).subjects == Lines{"other processes"});
  CHECK(placement_of({{"0-3", 4}}, limited(20)).empty());  // Its threads ran all the time.
  // Newer kernels do not count the stop as time in the run queue.
  const double queued = GENERATE(0.0, 5.0);
  const GivenAdvice advice = only_placement_of({{"0-3", 4, queued}}, [&](Profile& rank) {
    limited(20)(rank);
    rank.process->cpu_seconds = 20;
  });
  CHECK_THAT(advice.evidence, Has("may use 2 cores, and the node runs 4 threads"));
  CHECK(advice.saving == Approx(5));
}

TEST_CASE("one thread on many cores is named, unless they are hardware threads or others' cores") {
  const GivenAdvice advice = only_placement_of({{"0-15"}, {"0-15"}});
  CHECK_THAT(advice.action, Has("OMP_NUM_THREADS=8"));
  CHECK((advice.upper_bound && advice.saving == Approx(8.75)));
  CHECK(placement_of({{"0-3"}}, [](Profile& rank) { rank.process->threads_per_core = 4; }).empty());
  CHECK(
      placement_of({{"0-15"}}, [](Profile& rank) { rank.kernels[0].backend = "Serial"; }).empty());
}

TEST_CASE("a part of a run's ranks is not taken to have the node to itself") {
  const Workspace work;
  save_ranks(work, {{"0-3"}, {"0-3"}, {"0-3"}, {"0-3", 1, 5}});
  CHECK(advise(work / "run/p.0.json").advice.empty());
  CHECK_THAT(advise(work / "run/p.3.json").advice.at(0).evidence, Has("ranks that are missing"));
}

TEST_CASE("a merged profile whose processes are not those of its ranks is refused") {
  const Workspace work;
  work.output({"report", save_ranks(work, {{"0"}, {"1"}}), "-o", "merged.json"});
  Profile merged = work.load("merged.json");
  merged.processes.at(1).rank = GENERATE(0, 77);
  work.save("merged.json", merged);
  CHECK_THAT(work.refusal({"report", "merged.json"}), Has("\"processes\" does not match"));
}

TEST_CASE("every report says what the run had, and that shared cores distort it") {
  const Workspace work;
  save_ranks(work, {{"0", 2, 7.5}, {"0", 2, 7.5}}, [](Profile& rank) {
    rank.process->startup_seconds = 3;
    rank.process->system_seconds = 1;
    rank.process->peak_resident_bytes = 200'000'000;
    rank.process->read_bytes = 1000;
    rank.process->written_bytes = 32'000'000;
  });
  const std::string table = work.output({"report", "run"});
  const std::string header =
      "2 ranks × 2 threads on 1 core; 25% of a core each, wall time 10.0 s, start-up 3.00 s before "
      "that, system time 20% of the CPU time, up to 200 MB resident, 64.0 MB written, ";
  CHECK_THAT(squeezed(table), Has(header));
  CHECK(table.find("times are distorted") < table.find("Wall time"));
  CHECK_THAT(squeezed(work.output({"advise", "run"})), Has(header));
  const Outcome page = work.overlay({"report", "run", "--format", "html"});
  CHECK_THAT(page.out, Has("25% of a core each") && Has("times are distorted"));
  CHECK_THAT(work.output({"report", "run", "--format", "csv", "--table", "processes"}),
             Has("\n1,\"n1\",10,"));

  work.output({"report", "run", "-o", "merged.json"});
  CHECK(work.output({"report", "merged.json"}) == table);
  CHECK(work.output({"advise", "merged.json"}) == work.output({"advise", "run"}));
}

TEST_CASE("a healthy run's header has no figure that explains nothing, and no partial sum") {
  const Workspace work;
  save_ranks(work, {{"0-1", 2}, {"0-3", 4, 0, "n2"}}, [](Profile& rank) {
    rank.process->startup_seconds = 0.3;
    if (rank.rank == 1) rank.process->written_bytes = 1'000'000'000;
  });
  const std::string table = squeezed(work.output({"report", "run"}));
  CHECK_THAT(table, Has("2 ranks × 2 to 4 threads on 6 cores of 2 nodes; 100% of a core each, wall "
                        "time 10.0 s, 2000 samples") &&
                        !Has("distorted"));
}

TEST_CASE("placement comes first, then the bounds checks, and diff lists what differs") {
  const Workspace work;
  const auto built = [](const char* checks) {
    return [=](Profile& rank) {
      rank.metadata = {{"KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK", checks}, {"mesh", "fine"}};
    };
  };
  CHECK(advise(save_ranks(work, {{"0-1", 2}}, built("no"), "old")).advice.empty());
  const Advised advised = advise(save_ranks(work, {{"0-1", 3, 2}}, built("yes"), "new"));
  REQUIRE(advised.advice.size() == 2);
  CHECK(advised.advice[0].rule == "placement");
  CHECK(advised.advice[1].rule == "build");
  CHECK_THAT(advised.advice[1].action, Has("-DKokkos_ENABLE_DEBUG_BOUNDS_CHECK=OFF"));

  CHECK_THAT(squeezed(work.output({"diff", "old", "new"})),
             Has("placement: '1 rank × 2 threads on 2 cores' -> '1 rank × 3 threads on 2 cores'") &&
                 Has("KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK: 'no' -> 'yes'") && !Has("mesh"));
  const auto differences = [&](const Words& runs) {
    return nlohmann::json::parse(work.output(Words{"diff", "--format", "json"} + runs))
        .at("differences");
  };
  CHECK(differences({"old", "new"}).size() == 2);
  // What changes within a side does not tell the sides apart.
  CHECK(differences({"--before", "old", "new", "--after", "new"}).empty());
}

}  // namespace
}  // namespace ko_test
