// From MPI calls in virtual time to the reports and the advice.
#include <nlohmann/json.hpp>

#include "tests/advice/advised_run.hpp"
#include "tests/cli/page.hpp"
#include "tests/mpi/recorded.hpp"
#include "tests/mpi/stand_in.hpp"

namespace ko_test {
namespace {

constexpr double us = 1e-6;
constexpr double ms = 1e-3;

/// The next calls of MPI take this long.
void calls_take(const Machine& machine, double seconds) {
  stand_in::work = [&machine, seconds](const auto&) { return machine.host_work(seconds), 0; };
}

void all_reduce(const Machine& machine, double seconds, Word bytes = 8) {
  calls_take(machine, seconds);
  stand_in::all_reduce(bytes);
}

struct Ranks : Workspace {
  using Rank = std::function<void(const Machine&, int rank)>;

  explicit Ranks(const Rank& program, int count = 2) { add("run", program, count); }

  void add(const std::string& run, const Rank& program, int count = 2) const {
    std::filesystem::create_directory(path() / run);
    for (int rank = 0; rank < count; ++rank) {
      record([&](const Machine& machine) { program(machine, rank); }, *this / (run + "/p.json"),
             {{"OMPI_COMM_WORLD_RANK", std::to_string(rank)},
              {"OMPI_COMM_WORLD_SIZE", std::to_string(count)}},
             serial);
    }
  }
  std::string report(const Words& options = {}) const {
    return output(Words{"report", "run"} + options, {{"COLUMNS", "140"}});
  }
  Profile merged() const { return kokkos_overlays::profile::parse(report({"--format", "json"})); }
};

/// In each of 100 steps, rank 1 works for 30 ms and rank 0 for 10 ms. The reduction then takes 2
/// ms.
void uneven(const Machine& machine, int rank) {
  machine.loop("solve", 100, [&](int) {
    machine.loop("halo", 1, [&](int) { machine.host_work(rank == 1 ? 30 * ms : 10 * ms); });
    machine.loop("norm", 1, [&](int) { all_reduce(machine, rank == 1 ? 2 * ms : 22 * ms); });
  });
}

TEST_CASE("the diagnosis names uneven work, and many small calls, but not in an even run") {
  const Advised waiting = advise(Ranks(uneven) / "run");
  CHECK(waiting.bound_by == "mpi");
  CHECK(waiting.subjects == Lines{"MPI_Allreduce"});
  CHECK_THAT(waiting.diagnosis, Has("uneven: in the region 'halo', rank 1 takes 50% longer"));
  const int calls = GENERATE(1, 30);
  const Ranks even([&](const Machine& machine, int) {
    machine.loop("solve", 100, [&](int) {
      machine.host_kernel("spmv", 1 * ms);
      for (int i = 0; i < calls; ++i) all_reduce(machine, 10 * us);
    });
  });
  const Advised advised = advise(even / "run");
  CHECK(advised.bound_by == "kernels");
  CHECK_THAT(advised.diagnosis, !Has("uneven"));
  CHECK(text::contains(advised.diagnosis, "6000 small calls of MPI_Allreduce take 23%") ==
        (calls > 1));
}

TEST_CASE("the diagnosis names uneven work that is spread over many kernels") {
  const bool meet = GENERATE(true, false);
  const Ranks ranks([&](const Machine& machine, int rank) {
    for (int step = 0; step < 100; ++step) {
      for (char name = 'a'; name < 'k'; ++name)
        machine.host_kernel({name}, rank == 0 ? 2 * ms : 1 * ms);
      all_reduce(machine, rank == 0 || !meet ? 1 * us : 10 * ms);
    }
  });
  CHECK_THAT(advise(ranks / "run").diagnosis, Has("rank 0 takes 33% longer"));
  CHECK(advise(ranks / "run").bound_by == (meet ? "mpi" : "kernels"));
}

TEST_CASE("MPI is a part of the host code in the profile, and apart from it in the report") {
  const Ranks ranks(uneven);
  const Profile first = ranks.load("run/p.0.json");
  CHECK(first.breakdown.value().host == Approx(3.2).epsilon(0.001));
  CHECK(first.mpi_seconds.value() == Approx(2.2).epsilon(0.001));
  double in_windows = 0;
  for (const auto& window : first.history) in_windows += window.mpi_seconds.value();
  CHECK(in_windows == Approx(2.2).epsilon(0.001));
  for (const auto& region : first.regions) {
    if (region.path.back() != "norm") continue;
    CHECK(region.host_seconds.value() == Approx(2.2).epsilon(0.001));
    CHECK(region.mpi_seconds.value() == Approx(2.2).epsilon(0.001));
  }

  const std::string report = ranks.report({"--by", "kernel"});
  INFO(report);
  CHECK(line_starting(report, "host code") == "host code 4.00 s 62.5%");
  CHECK(line_starting(report, "MPI 2.40") == "MPI 2.40 s 37.5%");
  CHECK_THAT(line_starting(report, "MPI_Allreduce in norm"), Has("200 1.60 kB 2.00 s"));
  CHECK(line_starting(report, "Whole run") == "Whole run 62.5% 66.7% 93.7% rank 1");
  CHECK_THAT(line_starting(ranks.report({"--by", "region"}), "MPI_Allreduce"), Has("2.40 s 37.5%"));
  CHECK_THAT(line_starting(ranks.report({"--by", "time"}), "Time"), Has("Copies MPI Host"));
}

TEST_CASE("the efficiencies and the waiting survive a merge in stages") {
  const Ranks ranks(uneven, 3);
  ranks.save("two.json",
             ranks.output({"report", "run/p.0.json", "run/p.1.json", "--format", "json"}));
  ranks.save("three.json",
             ranks.output({"report", "two.json", "run/p.2.json", "--format", "json"}));
  for (const Profile& merged : {ranks.merged(), ranks.load("three.json")}) {
    CHECK(merged.efficiency.value().load_balance == Approx(5.0 / 9).epsilon(0.001));
    CHECK(merged.efficiency->communication == Approx(3.0 / 3.2).epsilon(0.001));
    CHECK(merged.efficiency->parallel == Approx(5.0 / 9.6).epsilon(0.001));
    CHECK(merged.mpi.at(0).waiting_seconds.value() == Approx(4).epsilon(0.001));
    CHECK(merged.regions.at(0).efficiency.value().parallel == Approx(5.0 / 9.6).epsilon(0.001));
  }
}

TEST_CASE("a long transfer of much data is not waiting") {
  const Ranks ranks([](const Machine& machine, int) {
    machine.loop("solve", 100, [&](int) {
      all_reduce(machine, 10 * us);
      all_reduce(machine, 10 * ms, 1U << 24U);
    });
  });
  CHECK(ranks.merged().mpi.at(0).waiting_seconds.value() < 1 * ms);
  const GivenAdvice advice = advise(ranks / "run").advice.at(0);
  CHECK((advice.rule == "mpi" && advice.upper_bound));
  CHECK_THAT(advice.action, Has("non-blocking"));
}

TEST_CASE("every format of the report has the MPI calls") {
  const Ranks ranks(uneven);
  CHECK_THAT(ranks.report({"--format", "folded"}), Has("solve;norm;MPI_Allreduce 24"));
  CHECK_THAT(ranks.report({"--format", "hatchet"}),
             Has(R"({"name":"MPI_Allreduce","type":"mpi"})"));
  const auto csv = [&](const char* table) {
    return ranks.report({"--format", "csv", "--table", table});
  };
  CHECK_THAT(csv("mpi"), Has(R"("MPI_Allreduce","collective","solve/norm",200,1600,200,2.4)"));
  CHECK_THAT(csv("regions"), Has("wall_share,mpi_seconds,parallel_efficiency,load_balance,"));
  for (const char* table : {"breakdown", "history", "processes"})
    CHECK_THAT(csv(table), Has(",mpi_seconds\n"));
  ranks.report({"--format", "tau", "-o", "tau"});
  CHECK_THAT(line_starting(read_file(ranks / "tau/profile.0.0.0"), R"("MPI_Allreduce")"),
             Has(" 100 0 22") && Has(R"(GROUP="MPI")"));
}

TEST_CASE("the page draws the work and the MPI time of a thousand ranks in few bars") {
  SKIP_UNLESS(!browser().empty(), "no Chromium");
  const Ranks ranks(uneven);
  const Workspace many;
  for (std::uint64_t rank = 0; rank < 1000; ++rank) {
    static const std::array kinds{ranks.load("run/p.0.json"), ranks.load("run/p.1.json")};
    Profile one = kinds[rank == 777 ? 1 : 0];
    one.rank = rank;
    one.ranks = 1000;
    one.history.clear();
    many.save("run/p." + std::to_string(rank) + ".json", one);
  }
  const Words seen = seen_in_page(many, R"(
    see(document.querySelectorAll("#ranks .mpi").length);
    see(document.getElementById("rank-scale").textContent);
    see(document.querySelector("#mpi td").textContent);
    see(document.querySelector("#efficiency td").textContent);)");
  CHECK(seen == Words{"125", R"("Work is below, MPI above. Most work: 3.00 s, rank 777")",
                      R"("MPI_Allreduce in norm")", R"("Whole run")"});
}

TEST_CASE("imbalance names the work and the call that waits for it, whatever their names") {
  const Advised advised = advise(Ranks(uneven) / "run");
  const std::vector<GivenAdvice> found = advised.of_rule("imbalance");
  REQUIRE(found.size() == 1);
  CHECK(found[0].subjects == Lines{"halo"});
  CHECK(found[0].saving == Approx(1).epsilon(0.01));
  CHECK_THAT(found[0].evidence,
             Has("wait for rank 1 longest in MPI_Allreduce in 'norm', where rank 0 spends 2.20 s"));
  REQUIRE(advised.of_rule("host-code").size() == 1);
  CHECK(advised.of_rule("host-code")[0].subjects == Lines{"halo"});
  CHECK(advised.of_rule("mpi").empty());
}

TEST_CASE("an imbalance that moves between ranks gets advice only if it is more than noise") {
  const double slower = GENERATE(1.3, 3.0);
  const Ranks ranks([&](const Machine& machine, int rank) {
    machine.loop("solve", 100, [&](int) {
      for (const int late : {0, 1}) {
        machine.host_kernel(late == 0 ? "left" : "right", rank == late ? slower * ms : ms);
        all_reduce(machine, 10 * us + (rank == late ? 0 : (slower - 1) * ms));
      }
    });
  });
  CHECK(advise(ranks / "run").of_rule("imbalance").size() == (slower > 2 ? 2 : 0));
}

TEST_CASE("without regions, the report and the advice say after which kernel the ranks wait") {
  const Ranks ranks([](const Machine& machine, int rank) {
    for (int step = 0; step < 100; ++step) {
      machine.host_work(rank == 1 ? 20 * ms : 0);
      machine.host_kernel("dot", ms);
      all_reduce(machine, rank == 1 ? 10 * us : 20 * ms);
      machine.host_kernel("axpy", ms);
      all_reduce(machine, 10 * us);
    }
  });
  CHECK_THAT(squeezed(ranks.report({"--by", "kernel"})),
             Has("MPI_Allreduce 2.00 s 45.4% 200 after dot before axpy"));
  const GivenAdvice advice = advise(ranks / "run").of_rule("imbalance").at(0);
  CHECK_THAT(advice.evidence,
             Has("for rank 1 longest in MPI_Allreduce, mostly after the kernel 'dot'"));
}

TEST_CASE("mpi finds many small messages and collectives, and a call ends a chain") {
  const Ranks ranks([](const Machine& machine, int) {
    machine.loop("solve", 1000, [&](int) {
      machine.host_kernel("pack", 3 * us);
      calls_take(machine, 2 * us);
      for (int i = 0; i < 5; ++i) MPI_Send(0, 2, 8, 1, 0, 0);
      MPI_Recv(0, 10, 8, 1, 0, 0, 0);
      machine.host_kernel("unpack", 3 * us);
      all_reduce(machine, 5 * us);
    });
  });
  const Advised advised = advise(ranks / "run");
  const std::vector<GivenAdvice> found = advised.of_rule("mpi");
  REQUIRE(found.size() == 2);
  CHECK(found[0].subjects == Lines{"MPI_Send", "MPI_Recv"});
  CHECK_THAT(found[0].evidence, Has("10000 messages of 16 B"));
  CHECK_THAT(found[0].action, Has("into one message"));
  CHECK(found[0].saving == Approx(12 * ms).epsilon(0.1));
  CHECK_THAT(found[1].evidence, Has("2000 calls of 8 B on average of MPI_Allreduce in 'solve'"));
  CHECK(advised.of_rule("fuse").empty());
  CHECK(advised.of_rule("host-code").empty());
}

TEST_CASE("a call within a kernel stays in the kernel's time") {
  const Ranks ranks(
      [](const Machine& machine, int) {
        const std::uint64_t id = machine.kokkos().begin("k", serial);
        all_reduce(machine, 1);
        machine.kokkos().end(id);
      },
      1);
  const Profile run = ranks.merged();
  CHECK(run.breakdown.value().kernels == Approx(1).epsilon(0.001));
  CHECK((run.mpi_seconds == 0.0 && run.mpi.at(0).self_seconds == 0.0));
  CHECK(run.mpi[0].seconds.value() == Approx(1).epsilon(0.001));
}

TEST_CASE("diff blames MPI and not the host code, whose key keeps its meaning") {
  const auto program = [](double seconds) {
    return [=](const Machine& machine, int) {
      machine.loop("solve", 100, [&](int) {
        machine.host_work(10 * ms);
        all_reduce(machine, seconds);
      });
    };
  };
  const Ranks ranks(program(ms));
  ranks.add("slow", program(11 * ms));
  const std::string table = ranks.output({"diff", "run", "slow"});
  INFO(table);
  CHECK_THAT(line_starting(table, "host code"), Has("1.00 s 1.00 s"));
  CHECK_THAT(line_starting(table, "MPI"), Has("100 ms 1.10 s"));
  CHECK_THAT(squeezed(table), Has("is +2.00 s in MPI_Allreduce ("));
  const auto json =
      nlohmann::json::parse(ranks.output({"diff", "run", "slow", "--format", "json"}));
  CHECK(json["breakdown"]["host"]["after"]["seconds"].get<double>() == Approx(2.1).epsilon(0.001));
  CHECK(json["mpi"][0]["verdict"] == "slower");
}

TEST_CASE("if one rank did not measure MPI, no rank's time is shown as if all had") {
  const Ranks ranks(uneven);
  record([](const Machine& machine) { uneven(machine, 1); }, ranks / "off.json",
         {{"OMPI_COMM_WORLD_RANK", "1"}, {"OMPI_COMM_WORLD_SIZE", "2"}, {"SAMPLER_MPI", "off"}},
         serial);
  Profile off = ranks.load("off.1.json");
  off.run_id = ranks.load("run/p.0.json").run_id;
  ranks.save("run/p.1.json", off);
  const std::string report = ranks.report();
  CHECK(line_starting(report, "host code") == "host code 6.40 s 100.0%");
  CHECK_THAT(report, Has("MPI not measured: KOKKOS_TOOLS_SAMPLER_MPI is off.") &&
                         !Has("Efficiency") && !Has("MPI_Allreduce"));
  CHECK_THAT(ranks.refusal({"report", "run", "--format", "csv", "--table", "mpi"}),
             Has("MPI is off"));
}

}  // namespace
}  // namespace ko_test
