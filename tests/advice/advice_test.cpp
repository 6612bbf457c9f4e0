// The sampler's table of successors, and `kokkos-overlay advise` on the profiles that it writes.
#include <algorithm>
#include <map>

#include "profile/reader.hpp"
#include "profile/writer.hpp"
#include "tests/advice/advised_run.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/real_kokkos.hpp"

namespace ko_test {
namespace {

namespace profile = kokkos_overlays::profile;
using Counts = std::map<std::string, std::uint64_t>;
using Chains = std::vector<Lines>;

constexpr double us = 1e-6;
constexpr double ms = 1e-3;

Outcome overlay(Lines arguments, const Environment& environment = {}) {
  arguments.insert(arguments.begin(), in_build("bin/kokkos-overlay"));
  return run_program(arguments, {environment});
}

Simulation each_step(const std::function<void(const Machine&, int)>& body, int steps = 1000) {
  return [=](const Machine& machine) {
    machine.loop("steps", steps, [&](int step) { body(machine, step); });
  };
}

/// A step launches a short kernel for each letter, but for these: `|` is a fence, `=` a copy, `R` a
/// reduction, `L` a long kernel, `V` a new View, and `_` host code.
Simulation spelled(const Lines& steps) {
  return each_step([=](const Machine& machine, int step) {
    for (const char letter : steps[static_cast<std::size_t>(step) % steps.size()]) {
      if (letter == '|') {
        machine.fence("wait");
      } else if (letter == '=') {
        machine.copy("x", 8);
      } else if (letter == '_') {
        machine.host_work(100 * us);
      } else if (letter == 'V') {
        machine.kernel("Kokkos::View::initialization [v]", 1 * us);
      } else {
        machine.kernel({letter}, letter == 'L' ? 1 * ms : 1 * us,
                       letter == 'R' ? Kind::parallel_reduce : Kind::parallel_for);
      }
    }
  });
}

profile::Profile profile_of(const Simulation& program, const Environment& settings = {}) {
  const Scratch scratch;
  record(program, scratch / "run.json", settings);
  return profile::read(scratch / "run.json");
}

void save(const profile::Profile& run, const std::string& path) {
  std::string text;
  profile::write(run, [&](std::string_view part) { text += part; });
  write_file(path, text);
}

Counts counts_of(const profile::Profile& run) {
  Counts counts;
  for (const profile::Successor& pair : run.successors) {
    const std::string between = pair.between.empty() ? "" : pair.between + " " + pair.between_name;
    counts[pair.name + ">" + between + ">" + pair.next_name] += pair.count;
  }
  return counts;
}

Chains chains_of(const Simulation& program) {
  Chains chains;
  for (const GivenAdvice& advice : advise(program, cuda, true).of_rule("fuse"))
    chains.push_back(advice.subjects);
  std::sort(chains.begin(), chains.end());
  return chains;
}

/// Records one run of several ranks in `folder`.
void record_ranks(const Scratch& folder, int ranks,
                  const std::function<void(const Machine&, int rank)>& program) {
  for (int rank = 0; rank < ranks; ++rank) {
    profile::Profile part = profile_of([&](const Machine& machine) { program(machine, rank); });
    part.rank = static_cast<std::uint64_t>(rank);
    part.ranks = ranks;
    part.run_id = "one run";
    save(part, folder / (std::to_string(rank) + ".json"));
  }
}

void host_region(const Machine& machine, const std::string& name, double seconds) {
  machine.loop(name, 1, [&](int) { machine.host_work(seconds); });
}

TEST_CASE("successors are counted exactly in every mode, with what stood between them") {
  const std::string mode = GENERATE("budget", "nth", "random", "per-kernel");
  const profile::Profile run = profile_of(spelled({"aab|c|=|a"}), {{"SAMPLER_MODE", mode}});
  CHECK(counts_of(run) ==
        Counts{{"a>>a", 1999}, {"a>>b", 1000}, {"b>fence wait>c", 1000}, {"c>copy x>a", 1000}});
  CHECK(run.successors.at(0).regions == Lines{"steps"});
}

TEST_CASE("a kernel within another is not its successor, and one within a copy follows the copy") {
  const profile::Profile run = profile_of(each_step([](const Machine& machine, int) {
    const std::uint64_t outer = machine.kokkos().begin("outer", serial);
    machine.host_kernel("inner", 1 * us);
    machine.kokkos().end(outer);
    machine.host_kernel("a", 1 * us);
    machine.kokkos().begin_copy("x");
    machine.host_kernel("fill", 1 * us);
    machine.fence();
    machine.kokkos().end_copy();
  }));
  CHECK(counts_of(run) == Counts{{"a>copy x>fill", 1000}, {"fill>copy x>outer", 999}});
}

TEST_CASE("each thread has its own successors") {
  const profile::Profile run = profile_of([](const Machine& machine) {
    on_threads(2, [&](int thread) {
      for (int i = 0; i < 5000; ++i) machine.kokkos().launch(thread == 0 ? "a" : "b", serial);
    });
  });
  CHECK(counts_of(run) == Counts{{"a>>a", 4999}, {"b>>b", 4999}});
}

TEST_CASE("a full table of successors keeps the frequent pairs, early or late") {
  const profile::Profile run = profile_of([](const Machine& machine) {
    const auto launch = [&](const std::string& name) { machine.kokkos().launch(name, serial); };
    const auto name_of = [](int i) {
      return std::string{static_cast<char>('a' + i / 26), static_cast<char>('a' + i % 26)};
    };
    for (int i = 0; i < 100; ++i) launch("early");
    for (int pair = 0; pair < 150 * 150; ++pair) {
      for (int i = 0; i < 2; ++i) {
        launch(name_of(pair / 150));
        launch(name_of(pair % 150));
      }
    }
    for (int i = 0; i < 100; ++i) launch("late");
  });
  CHECK(run.successors.size() <= 4096);
  CHECK(run.successors.size() > 1000);
  CHECK(counts_of(run).at("early>>early") == 99);
  CHECK(counts_of(run).at("late>>late") == 99);
}

TEST_CASE("a pair has the host's time before the second launch, without the wait in a fence") {
  const profile::Profile run = profile_of(spelled({"a_L|__b"}));
  std::map<std::string, double> gaps;
  for (const profile::Successor& pair : run.successors)
    gaps[pair.next_name] = pair.least_gap_seconds.value();
  CHECK(gaps.at("a") < 1 * us);
  CHECK(gaps.at("L") == Approx(100 * us).epsilon(0.01));
  CHECK(gaps.at("b") == Approx(200 * us).epsilon(0.02));
}

TEST_CASE("each rule predicts its saving within a factor of two, and the mended form is quiet") {
  for (const Waste& waste : simulated_wastes()) {
    INFO(waste.rule << ": " << waste.description);
    const double measured = seconds_alone(waste.wasteful) - seconds_alone(waste.mended);
    const Advised before = advise(waste.wasteful);
    const double predicted = before.saving_of(waste.rule);
    CHECK(predicted > measured / (waste.rule == "reuse-view" ? 1.1 : 2));
    CHECK(predicted < measured * (waste.rule == "reuse-view" ? 1.1 : 2));
    CHECK(advise(waste.mended).saving_of(waste.rule) < predicted * 0.6);
  }
}

TEST_CASE("chains come out whole, in the order of the program") {
  CHECK(chains_of(spelled({"cab"})) == Chains{{"c", "a", "b"}});
  CHECK(chains_of(spelled({"abcdefgh|"})) == Chains{{"a", "b", "c", "d", "e", "f", "g", "h"}});
  CHECK(chains_of(spelled({"abbbc|"})) == Chains{{"a", "b", "c"}});
  CHECK(chains_of(spelled({"aaa|"})) == Chains{{"a"}});
}

TEST_CASE("a fence, a copy, a reduction, a long kernel, a new View or host code ends a chain") {
  const std::string between = GENERATE("|", "=", "L", "V", "_");
  CHECK(chains_of(spelled({"ab" + between + "cd|"})) == Chains{{"a", "b"}, {"c", "d"}});
  CHECK(chains_of(spelled({"abRcd|"})) == Chains{{"a", "b", "R"}, {"c", "d"}});
}

TEST_CASE("kernels are a chain only if they nearly always follow each other") {
  CHECK(chains_of(spelled({"ab|", "ac|"})).empty());
  CHECK(chains_of(spelled({"abc|", "ab|c|"})) == Chains{{"a", "b"}});
  Lines rarely_apart(20, "abc|");
  rarely_apart[0] = "ab|c|";
  CHECK(chains_of(spelled(rarely_apart)) == Chains{{"a", "b", "c"}});
}

TEST_CASE("a chain may cross regions, and has the regions around all of it") {
  const Advised advised = advise(each_step([](const Machine& machine, int) {
    for (const char* name : {"scale", "shift"})
      machine.loop(name, 1, [&](int) { machine.host_kernel(name, 2 * us); });
  }));
  REQUIRE(advised.advice.size() == 1);
  CHECK(advised.advice[0].subjects == Lines{"scale", "shift"});
  CHECK(advised.advice[0].regions == Lines{"steps"});
  CHECK(advised.advice[0].saving == Approx(2 * ms).epsilon(0.1));
  CHECK_THAT(advised.advice[0].evidence, Has("1000 times"));
  CHECK_THAT(advised.advice[0].action,
             Has("data dependences") && Has("same range") && Has("local variables"));
}

TEST_CASE("the user is not told to edit a library's kernel") {
  const Advised advised = advise(each_step([](const Machine& machine, int) {
    machine.kernel("KokkosBlas::Axpby::S11", 1 * us);
    machine.kernel("shift", 1 * us);
  }));
  CHECK_THAT(advised.advice.at(0).action, Has("Replace the library calls"));
}

TEST_CASE("the user is not told to rewrite a library's region, or to find a View without a label") {
  const auto action_for = [](const std::string& region) {
    return advise([&](const Machine& machine) { host_region(machine, region, 1); })
        .advice.at(0)
        .action;
  };
  CHECK_THAT(action_for("assemble"), Has("parallel_for"));
  CHECK_THAT(action_for("KokkosBlas::axpby[TPL_BLAS,float]"), Has("linked with a fast one"));
  CHECK_THAT(action_for("Tpetra::CrsMatrix::fillComplete"), Has("belongs to a library"));
  const Advised advised = advise(each_step([](const Machine& machine, int) {
    machine.create_view("", 2'000'000);
    machine.free_view("", 2'000'000);
  }));
  CHECK_THAT(advised.advice.at(0).action, Has("Give labels"));
}

TEST_CASE("chains that save little are listed only with --all") {
  const Simulation program = [](const Machine& machine) {
    machine.host_kernel("long", 100);
    int steps = 100;
    for (const std::string name : {"a", "b", "c", "d"}) {
      machine.loop(name, steps += 100, [&](int) {
        machine.host_kernel(name, 1 * us);
        machine.host_kernel("next", 1 * us);
      });
    }
  };
  CHECK(advise(program).advice.empty());
  CHECK_THAT(advise(program).notes, Has("--all lists 4 smaller changes."));
  const Advised advised = advise(program, cuda, true);
  REQUIRE(advised.advice.size() == 4);
  CHECK(advised.advice[0].regions == Lines{"d"});
  CHECK(advised.advice[2].regions == Lines{"b"});
}

TEST_CASE("fusing saves nothing where the device is busy during the launches") {
  const Advised advised = advise(each_step([](const Machine& machine, int) {
                                   machine.kernel("a", 50 * us);
                                   machine.kernel("b", 50 * us);
                                 }),
                                 cuda, true);
  REQUIRE(advised.advice.size() == 1);
  CHECK(advised.advice[0].saving == 0);
  CHECK_THAT(advised.advice[0].evidence, Has("device is busy"));
}

TEST_CASE("a program of one long kernel gets no advice, and is told so") {
  const bool on_device = GENERATE(false, true);
  const int launches = GENERATE(1, 100);
  const Scratch scratch;
  record(
      [&](const Machine& machine) {
        machine.create_view("x", 8000);
        for (int i = 0; i < launches; ++i) {
          on_device ? machine.kernel("solve", 0.1) : machine.host_kernel("solve", 0.1);
          machine.fence();
        }
      },
      scratch / "run.json");
  CHECK(advise(scratch / "run.json").advice.empty());
  CHECK_THAT(overlay({"advise", scratch / "run.json"}).out, Has("No advice"));
  CHECK_THAT(overlay({"report", scratch / "run.json"}).out, !Has("advise"));
}

TEST_CASE("what a new View costs is counted once, and not as fences, kernels or host code") {
  const Advised advised = advise(each_step([](const Machine& machine, int) {
    machine.create_view("work [0]", 2'000'000);
    machine.free_view("work [0]", 2'000'000);
  }));
  REQUIRE(advised.advice.size() == 1);
  CHECK(advised.advice[0].rule == "reuse-view");
  CHECK(advised.advice[0].subjects == Lines{"work [0]"});
  CHECK(advised.advice[0].regions == Lines{"steps"});
  CHECK(advised.advice[0].saving == Approx(advised.wall_seconds).epsilon(0.05));
}

TEST_CASE("Views that share a label and exist together are not taken for one") {
  const Advised advised = advise(each_step([](const Machine& machine, int step) {
    machine.create_view("block", 2'000'000, static_cast<std::uintptr_t>(step) + 1);
  }));
  CHECK(advised.of_rule("reuse-view").empty());
}

TEST_CASE("a copy is not charged with its wait for a kernel, nor a fence with the copy's") {
  const Advised advised = advise(each_step([](const Machine& machine, int) {
    machine.kernel("solve", 2 * ms);
    machine.copy("x", 20'000'000);
  }));
  REQUIRE(advised.advice.size() == 1);
  CHECK(advised.advice[0].upper_bound);
  CHECK(advised.advice[0].saving == Approx(1).epsilon(0.05));
  CHECK_THAT(advised.advice[0].evidence, Has("20.0 MB each"));
  CHECK(advise(spelled({"L|="})).of_rule("fence").empty());
}

TEST_CASE("a copy that comes once a step, after another, is not said to come in a row") {
  const auto advice_on_y = [](int copies) {
    const Advised advised = advise(each_step([=](const Machine& machine, int) {
      machine.kernel("pack", 1 * us);
      machine.copy("x", 8);
      for (int i = 0; i < copies; ++i) machine.copy("y", 8);
    }));
    for (const GivenAdvice& advice : advised.of_rule("copy")) {
      if (advice.subjects == Lines{"y"}) return advice;
    }
    return GivenAdvice();
  };
  const GivenAdvice single = advice_on_y(1);
  CHECK(single.upper_bound);
  CHECK_THAT(single.action, Has("Copy less often"));
  CHECK_THAT(advice_on_y(8).action, Has("Gather the values"));
}

TEST_CASE("host code is put down to the innermost region, unless it is little beside kernels") {
  const Advised advised = advise([](const Machine& machine) {
    machine.loop("setup", 1, [&](int) { host_region(machine, "read", 2); });
    machine.loop("solve", 1, [&](int) {
      machine.host_work(0.5);
      machine.host_kernel("cg", 3);
    });
  });
  REQUIRE(advised.advice.size() == 1);
  const GivenAdvice& advice = advised.advice[0];
  CHECK((advice.rule == "host-code" && advice.upper_bound));
  CHECK((advice.subjects == Lines{"read"} && advice.regions == Lines{"setup"}));
  CHECK(advice.saving == Approx(2).epsilon(0.01));
  CHECK_THAT(advise([](const Machine& machine) { machine.host_work(1); }).advice.at(0).action,
             Has("pushRegion"));
}

TEST_CASE("with several ranks, host code outside any region may be a wait in MPI") {
  const Scratch folder;
  record_ranks(folder, 2, [](const Machine& machine, int) { machine.host_work(1); });
  CHECK_THAT(advise(folder.path()).advice.at(0).action, Has("Waiting in MPI"));
}

TEST_CASE("host code that runs while the device works gets no advice") {
  const Advised advised = advise(each_step(
      [](const Machine& machine, int) {
        machine.kernel("solve", 20 * ms);
        host_region(machine, "output", 15 * ms);
        machine.fence();
      },
      200));
  CHECK(advised.advice.empty());
}

TEST_CASE("imbalance names the rank that works longer, and not those that wait for it") {
  const int ranks = GENERATE(2, 4);
  const double usual = GENERATE(1, 0);
  const char* wait = GENERATE("solve", "halo");
  const Scratch folder;
  record_ranks(folder, ranks, [&](const Machine& machine, int rank) {
    machine.loop("step", 1, [&](int) {
      machine.loop("physics", 1,
                   [&](int) { host_region(machine, "assemble", usual + (rank == 1 ? 2 : 0)); });
      host_region(machine, wait, rank == 1 ? 0 : 2);
    });
  });
  const Advised advised = advise(folder.path());
  const std::vector<GivenAdvice> found = advised.of_rule("imbalance");
  // The two regions then look alike, and only their names would tell which is the wait.
  const bool is_undecidable = ranks == 2 && usual == 0;
  REQUIRE(found.size() == (is_undecidable ? 0 : 1));
  if (is_undecidable) return;
  CHECK((found[0].subjects == Lines{"assemble"} && found[0].regions == Lines{"step", "physics"}));
  CHECK(found[0].saving == Approx(2 - 2.0 / ranks).epsilon(0.01));
  CHECK_THAT(found[0].action, Has("from rank 1"));
  // The wait is not offered again as host code.
  REQUIRE(advised.advice.size() == 2);
  CHECK(advised.of_rule("host-code").at(0).subjects == Lines{"assemble"});
  CHECK_THAT(advised.notes, Has("do not add them up"));
}

TEST_CASE("a wait in the region around the uneven work is not offered as host code") {
  const Scratch folder;
  record_ranks(folder, 2, [](const Machine& machine, int rank) {
    machine.loop("solve", 1, [&](int) {
      machine.loop("operator", 1,
                   [&](int) { machine.host_kernel("physics", rank == 1 ? 3 : 0.1); });
      machine.host_work(rank == 1 ? 0.5 : 3.4);
    });
  });
  const Advised advised = advise(folder.path());
  CHECK(
      (advised.advice.at(0).rule == "imbalance" && advised.advice[0].subjects == Lines{"physics"}));
  CHECK(advised.saving_of("host-code") == Approx(0.5).epsilon(0.01));
}

TEST_CASE("the saving for several ranks is wall time, also where only one rank folded a name") {
  const Scratch folder;
  record_ranks(folder, 2, [](const Machine& machine, int rank) {
    for (int step = 0; step < 5000; ++step) {
      machine.host_kernel("step " + std::to_string(rank == 0 ? step : 0), 2 * us);
      machine.host_kernel("shift", 2 * us);
      machine.fence();
    }
  });
  const std::vector<GivenAdvice> found = advise(folder.path()).of_rule("fuse");
  REQUIRE(found.size() == 1);
  CHECK(found[0].subjects == Lines{"step #", "shift"});
  CHECK(found[0].saving == Approx(10 * ms).epsilon(0.1));
}

TEST_CASE("a profile of only kernels gets the advice that it allows, and a note on the rest") {
  const Scratch folder;
  for (std::uint64_t rank = 0; rank < 2; ++rank) {
    profile::Profile part;
    part.rank = rank;
    part.ranks = 2;
    part.wall_seconds = 4;
    part.kernels = profile_of(each_step([&](const Machine& machine, int) {
                     machine.host_kernel("Kokkos::View::initialization [work]", 0.5 * ms);
                     machine.host_kernel("force", rank == 0 ? 3 * ms : 1 * ms);
                   })).kernels;
    save(part, folder / (std::to_string(rank) + ".json"));
  }
  const Advised advised = advise(folder.path());
  REQUIRE(advised.advice.size() == 2);
  CHECK(advised.saving_of("imbalance") == Approx(1).epsilon(0.01));
  CHECK(advised.saving_of("reuse-view") == Approx(0.5).epsilon(0.01));
  CHECK_THAT(advise(in_source("tests/promises/data/single.json")).notes,
             Has("covers only kernels") && Has("fuse, copy, fence, host-code"));
  CHECK_THAT(advise(in_source("tests/cli/data/whole-run.json")).notes,
             Has("which kernel follows which") && Has("applied: fuse."));
}

TEST_CASE("a run in which the sampler fenced every launch says that the advice suffers") {
  const Scratch scratch;
  record(spelled({"ab|"}), scratch / "run.json", {{"SAMPLER_RATE", "1"}});
  CHECK_THAT(advise(scratch / "run.json").notes, Has("sampler's own fences"));
  CHECK_THAT(advise(spelled({"ab|"})).notes, !Has("sampler's own fences"));
}

TEST_CASE("the text fits the terminal, and names stay text") {
  const Scratch scratch;
  const std::string name = "</script>\x1b[2J" + std::string(300, 'x');
  record(each_step([&](const Machine& machine, int) {
           machine.kernel(name, 1 * us);
           machine.kernel("shift", 1 * us);
         }),
         scratch / "run.json");
  std::string text = overlay({"advise", scratch / "run.json"}, {{"COLUMNS", "60"}}).out;
  // Bytes are counted below, and this sign of the header has two of them for its one column.
  const std::string times = "×";
  text.replace(text.find(times), times.size(), "x");
  CHECK_THAT(text, Has("1. fuse:") && Has("Saves about") && Has("Why: ") && Has("Do:  "));
  CHECK_THAT(text, !Has("\x1b"));
  for (std::size_t start = 0; start < text.size(); start = text.find('\n', start) + 1)
    CHECK(text.find('\n', start) - start <= 60);
  CHECK(advise(scratch / "run.json").advice.at(0).subjects.at(0) == name);
}

TEST_CASE("advise refuses what is not a profile, and survives pairs that contradict the kernels") {
  const Scratch scratch;
  const Outcome missing = overlay({"advise", scratch / "none.json"});
  CHECK((missing.status == 2 && missing.out.empty()));
  CHECK_THAT(missing.err, Has("none.json"));

  profile::Profile run = profile_of(spelled({"aab"}));
  run.successors.push_back(run.successors.at(0));
  run.successors.back().next_name = "unknown";
  for (profile::Successor& pair : run.successors) pair.count = UINT64_MAX;
  save(run, scratch / "run.json");
  for (const GivenAdvice& advice : advise(scratch / "run.json").advice)
    CHECK(advice.saving <= run.wall_seconds);
}

#ifdef KO_HAS_EXAMPLE
TEST_CASE("the example's two forms agree, and only the wasteful one gets the advice") {
  const auto [rule, subjects] = GENERATE(table<std::string, Lines>(
      {{"fuse", {"scale", "shift", "clip"}}, {"reuse-view", {"work"}}, {"copy", {"x"}}}));
  const Scratch scratch;
  std::map<std::string, std::string> results;
  for (const std::string form : {"wasteful", "mended"}) {
    const Outcome run =
        run_program({in_build("bin/waste"), rule, form, rule == "reuse-view" ? "50" : "2000"},
                    {own_kokkos().with_list("sampler", {{"SAMPLER_OUTPUT", scratch / form}})});
    REQUIRE(run.status == 0);
    results[form] = run.out.substr(run.out.find("result"));
    const std::vector<GivenAdvice> found = advise(scratch / form).of_rule(rule);
    const bool advised = !found.empty() && found[0].subjects == subjects && !found[0].upper_bound;
    CHECK(advised == (form == "wasteful"));
  }
  CHECK(results["wasteful"] == results["mended"]);
}
#endif

}  // namespace
}  // namespace ko_test
