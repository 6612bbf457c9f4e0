// From record to report and diff, on a real Kokkos program.
#include "tests/cli/support.hpp"
#include "tests/support/real_kokkos.hpp"

using namespace ko_test;
namespace fs = std::filesystem;

namespace {

/// The example with 1000 iterations, each of which launches spmv once and axpby three times.
Words solver_command(const std::string& program = in_build("bin/cg")) {
  return {program, "500", "1000"};
}

Outcome succeeded(Outcome outcome) {
  INFO(outcome.out << outcome.err);
  REQUIRE(outcome.status == 0);
  return outcome;
}

/// The name that record told the user to give to report.
std::string advised_name(const Outcome& recording) {
  const std::string advice = "kokkos-overlay report ";
  REQUIRE(occurrences(recording.err, advice) == 1);
  return lines_of(recording.err.substr(recording.err.find(advice) + advice.size())).front();
}

Profile merged(const Workspace& work, const std::string& name) {
  work.output({"report", name, "-o", "merged.json"});
  return work.load("merged.json");
}

}  // namespace

TEST_CASE("record writes a profile that report ranks, and a second run overwrites nothing") {
  const Workspace work;
  const Outcome first = succeeded(work.overlay(Words{"record", "--"} + solver_command()));
  CHECK(first.out == work.run(solver_command()).out);
  const std::string name = advised_name(first);
  CHECK(work.files() == Words{name});
  CHECK(row_named(work.load(name), "axpby").launches == 3000);
  CHECK_THAT(line_starting(work.output({"report", name}), "spmv"), Has(" 1000 "));

  const std::string content = read_file(work / name);
  succeeded(work.overlay(Words{"record", "--"} + solver_command()));
  CHECK(work.files().size() == 2);
  CHECK(read_file(work / name) == content);
}

TEST_CASE("a percent sign in the working folder's name is no placeholder") {
  const Workspace work;
  fs::create_directory(work / "100%r");
  succeeded(run_program(Words{overlay_command(), "record", "-o", "p.json"} + solver_command(),
                        {{}, work / "100%r"}));
  CHECK(work.load("100%r/p.json").complete);
}

TEST_CASE("two tools behind the filter see the same picked launches") {
  const Workspace work;
  succeeded(work.overlay(
      Words{"record", "-o", "p.json", "--rate", "10", "--include", "spmv", "--tool",
            in_build("test-tools/liba.so"), "--tool", in_build("test-tools/libb.so"), "--"} +
          solver_command(),
      {{"RECORDER_LOG", work / "log"}}));
  const std::string log = read_file(work / "log");
  CHECK(occurrences(log, "a begin_parallel_for spmv") == 100);
  CHECK(occurrences(log, "b begin_parallel_for spmv") == 100);
  CHECK(occurrences(log, "begin_parallel_") == 200);
  CHECK_THAT(work.output({"report", "p.json"}), Has("A filter stood before") && !Has("\naxpby "));
}

TEST_CASE("a bad setting stops the program at its start") {
  const Workspace work;
  CHECK_THAT(work.refusal(Words{"record", "--set", "SAMPLER_MODE=fast", "--"} + solver_command()),
             Has("KOKKOS_TOOLS_SAMPLER_MODE=fast"));
}

TEST_CASE("a job script with the dry run's lines gets a profile from each program it runs") {
  const Workspace work;
  const std::string lines =
      work.output(Words{"record", "--dry-run", "--rate", "7", "--"} + solver_command());
  succeeded(work.run(Words{"sh", "-c", lines + R"("$@" && "$@")", "sh"} + solver_command()));
  REQUIRE(work.files().size() == 2);
  for (const std::string& file : work.files()) CHECK(work.load(file).rate == 7U);
}

TEST_CASE("a program without Kokkos leaves no profile, and report says why") {
  const Workspace work;
  const std::string name = advised_name(succeeded(work.overlay({"record", "--", "true"})));
  CHECK(work.files().empty());
  CHECK_THAT(work.refusal({"report", name}), Has("does not use Kokkos"));
}

TEST_CASE("behind or before mpirun, one name stands for all ranks of one run") {
  SKIP_UNLESS(has_open_mpi(), "no Open MPI");
  const Workspace work;
  const Words record{overlay_command(), "record", "--"};
  const Words names{advised_name(succeeded(work.run(mpirun(3) + record + solver_command()))),
                    advised_name(succeeded(work.run(mpirun(3) + record + solver_command()))),
                    advised_name(succeeded(work.run(record + mpirun(3) + solver_command()))),
                    "p.json"};
  succeeded(
      work.run(mpirun(3) + Words{overlay_command(), "record", "-o", "p.json"} + solver_command()));
  CHECK(names[0] != names[1]);
  for (const std::string& name : names) {
    const Profile run = merged(work, name);
    CHECK(run.merged_ranks == std::vector<std::uint64_t>{0, 1, 2});
    CHECK(row_named(run, "spmv").launches == 3000);
  }
  CHECK_THAT(line_starting(work.output({"diff", names[0], names[1]}), "axpby"), Has(" 9000 "));
}

TEST_CASE("diff tells the launches that a real change added") {
  const Workspace work;
  succeeded(work.overlay(Words{"record", "-o", "before.json"} + solver_command()));
  succeeded(work.overlay({"record", "-o", "after.json", in_build("bin/cg"), "500", "2000"}));
  CHECK_THAT(line_starting(work.output({"diff", "before.json", "after.json"}), "spmv"),
             Has("1000 -> 2000"));
}

TEST_CASE("TAU writes a profile that pprof opens") {
  const std::optional<std::string> bin = peer("tau/x86_64/bin");
  SKIP_UNLESS(bin && !instrumented, "no TAU among the peers, or a sanitizer that must load first");
  const Workspace work;
  succeeded(work.overlay(Words{"record", "--rate", "7", "--tool", "tau", "--"} + solver_command(),
                         {{"PATH", *bin + ":/usr/bin:/bin"}}));
  CHECK(fs::exists(work / "profile.0.0.0"));
  CHECK_FALSE(fs::exists(work / "profile.0.0.1"));  // TAU does not see the watch thread.
  CHECK_THAT(succeeded(work.run({*bin + "/pprof"})).out, Has("parallel_for spmv") && Has("solve"));
}

TEST_CASE(
    "under Kokkos 4 there is no warning of the old variable, and space-time-stack hides nothing") {
  const std::vector<RealKokkos> kokkoses = peer_kokkoses();
  const std::optional<std::string> tools = peer("lib");
  SKIP_UNLESS(!kokkoses.empty() && tools, "no peers, or a sanitizer that must load first");
  const Workspace work;
  const Outcome run =
      succeeded(work.overlay({"record", "--rate", "5003", "--tool", "space-time-stack", "--",
                              kokkoses[0].program("cg"), "50", "10000"},
                             {{"LD_LIBRARY_PATH", *tools},
                              {"OMP_NUM_THREADS", "1"},
                              {"KOKKOS_PROFILE_LIBRARY", "old.so"}}));
  CHECK_THAT(run.err, !Has("deprecated") && !Has("KOKKOS_TOOLS_ARGS"));
  CHECK_THAT(run.out, Has("solve [region]") && Has("axpby [for]"));
  const Row spmv = row_named(work.load(advised_name(run)), "spmv");
  CHECK(spmv.launches == 10000);
  CHECK(spmv.backend == "OpenMP");
}
