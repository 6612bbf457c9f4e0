// With ON_ERROR=warn no error at start-up stops the program, and the module file relies on that.
#include <sys/resource.h>

#include "tests/jobs/job_folder.hpp"
#include "tests/support/real_kokkos.hpp"

namespace ko_test {
namespace {

namespace fs = std::filesystem;

const Lines all_four{"k1", "k2", "k3", "k4"};

/// Four launches, after one warning about `cause`. By default the same run is refused.
ChainRun survive(const std::string& list, Environment environment, const std::string& cause,
                 const ChainOptions& options = {}) {
  CAPTURE(list, cause);
  environment.emplace("SAMPLER_SUMMARY", "off");
  environment.emplace("SAMPLER_COVERAGE", "off");
  CHECK(run_chain(list, environment, numbered_launches(4), options).status == 2);
  environment["OVERLAY_ON_ERROR"] = "warn";
  ChainRun run = run_chain(list, environment, numbered_launches(4), options);
  INFO(run.err);
  CHECK(run.status == 0);
  CHECK(occurrences(run.err, "\n") == 1);
  CHECK_THAT(run.err, Has("kokkos-overlay: warning: ") && Has(cause));
  return run;
}

TEST_CASE("a bad setting is ignored, and its overlay works with the others") {
  const JobFolder job;
  const ChainRun run = survive(
      "filter;sampler;a",
      {{"SAMPLER_RATE", "2"},
       {"SAMPLER_FLUSH", "soon"},
       {"SAMPLER_OUTPUT", job / "p.json"},
       {"FILTER_EXCLUDE", "k1"}},
      "FLUSH=soon is not valid. Accepted: a number of seconds from 0. The setting is ignored.");
  CHECK(run.kernels() == Lines{"k3"});
  CHECK(job.load("p.json").launches == 3);
  CHECK(survive("passthrough;guard;a", {{"OVERLAY_VERBOSE", "very"}}, "VERBOSE=very").kernels() ==
        all_four);
}

TEST_CASE("without a place for the profile, the program runs and the sampler still samples") {
  const JobFolder job;
  const auto output = [](const std::string& path) {
    return Environment{{"SAMPLER_OUTPUT", path}, {"SAMPLER_RATE", "2"}};
  };
  const Lines picks{"k2", "k4"};
  CHECK(survive("sampler;a", output("%q{SLURM_JOB_ID}/p.json"), "'SLURM_JOB_ID' is not set")
            .kernels() == picks);
  // Even root cannot write there.
  CHECK(survive("sampler;a", output("/proc/p.json"), "cannot create a file").kernels() == picks);
  CHECK(survive("sampler;a", output("/proc/%r/p.json"), "cannot create the folder").kernels() ==
        picks);

  ChainOptions full_disk;
  full_disk.before_start = [] {
    const rlimit nothing{0, 0};
    setrlimit(RLIMIT_FSIZE, &nothing);
  };
  Environment environment = output(job / "p.json");
  CHECK(run_chain("sampler", environment, numbered_launches(1), full_disk).status == 2);
  environment["OVERLAY_ON_ERROR"] = "warn";
  CHECK(run_chain("sampler", environment, numbered_launches(1), full_disk).status == 0);
  CHECK(job.files().empty());
}

TEST_CASE("an overlay that cannot start passes all events on") {
  const Environment contradiction{{"SAMPLER_RATE", "2"}, {"SAMPLER_BUDGET", "1%"}};
  const ChainRun run = survive("sampler;a", contradiction, "The sampler overlay is off");
  CHECK(run.story() == run_chain("passthrough;a", {}, numbered_launches(4)).story());
  CHECK(run.after("a finalize_library").size() == 1);
  survive("sampler", contradiction, "The sampler overlay is off");

  const std::string place = GENERATE("constructor", "Setup");
  const ChainRun outside =
      survive("current_probe;a", {{"KOKKOS_TOOLS_PROBE_THROWS", place}}, "thrown in " + place);
  CHECK(outside.kernels() == all_four);
  CHECK(outside.out.empty());
}

TEST_CASE("an entry that cannot be used is left out, and the list goes on behind it") {
  CHECK(survive("passthrough;/no/such.so;a", {}, "cannot load entry 2").kernels() == all_four);
  CHECK(survive("passthrough;no_tool;guard;a", {}, "is not a Kokkos tool").kernels() == all_four);
  CHECK(survive("guard;guard;a", {}, "is listed twice").kernels() == all_four);
  survive("sampler;undefined_symbol", {}, "That entry is left out.");
  const ChainRun tee = survive("tee;a;no_tool;b", {}, "entry 3");
  CHECK((tee.kernels("a") == all_four && tee.kernels("b") == all_four));
  // The filter was meant for the missing tool, and not for b.
  CHECK(survive("tee;filter;/no/such.so;b", {{"FILTER_NAME", "k1"}}, "entry 3").kernels("b") ==
        all_four);
}

TEST_CASE("an overlay of the released SDK, which knows no ON_ERROR, does not stop the program") {
  SKIP_UNLESS(fs::exists(library_list("sdk_0_1_probe")), "this build has no released SDK");
  const ChainRun left_out = survive("passthrough;sdk_0_1_probe;a",
                                    {{"KOKKOS_TOOLS_PROBE_SCALE", "-1"}}, "it is negative");
  CHECK(left_out.kernels() == all_four);
  CHECK(left_out.out.empty());

  for (const ChainRun& kept :
       {survive("passthrough;sdk_0_1_probe;/no/such.so;a", {}, "cannot load entry 3"),
        survive("passthrough;sdk_0_1_probe;sampler;a",
                {{"SAMPLER_RATE", "1"}, {"SAMPLER_SEED", "x"}}, "SEED=x")}) {
    CHECK(kept.kernels() == all_four);
    CHECK(occurrences(kept.out, "probe Setup") == 1);
    CHECK(occurrences(kept.out, "probe BeginKernel") == 4);
  }
}

TEST_CASE("under tune-internals, an overlay that tunes is hidden from Kokkos and the run goes on") {
  const auto [list, seen] = GENERATE(table<const char*, const char*>(
      {{"tuner", "0"}, {"sampler;tee;no_tuner;current_probe", "0"}, {"tuner;a", "1"}}));
  const ChainRun run = run_chain(
      list, {{"OVERLAY_ON_ERROR", "warn"}, {"KOKKOS_TUNE_INTERNALS", "1"}},
      [](const FakeKokkos& kokkos) { std::printf("%d", static_cast<int>(kokkos.sees_tuner())); });
  CHECK(run.status == 0);
  CHECK(run.out == seen);
  CHECK(occurrences(run.err, "no overlay tunes under --kokkos-tune-internals") == 1);
}

TEST_CASE("the error is printed by one rank, and a bad ON_ERROR is itself refused") {
  const Environment rank{
      {"OVERLAY_ON_ERROR", " Warn"}, {"SAMPLER_RATE", "x"}, {"PMI_RANK", "3"}, {"PMI_SIZE", "4"}};
  CHECK(run_chain("sampler", rank, numbered_launches(1)).err.empty());
  const ChainRun run = run_chain("sampler", {{"OVERLAY_ON_ERROR", "ignore"}}, numbered_launches(1));
  CHECK(run.status == 2);
  CHECK_THAT(run.err, Has("Accepted: stop, warn."));
}

TEST_CASE("a statically linked program runs without the overlay") {
  SKIP_UNLESS(fs::exists(in_build("bin/static_host")), "this build cannot link statically");
  const JobFolder job;
  CHECK_THAT(job.succeed("static_host", sampler_into("p.json", {{"OVERLAY_ON_ERROR", "warn"}})).err,
             Has("linked statically"));
  CHECK(job.files().empty());
}

TEST_CASE("record too runs a program whose profile cannot be written") {
  const JobFolder job;
  const std::string output = GENERATE("none/p.json", "%q{NONE}.json");
  const Outcome run = job.succeed("kokkos-overlay record --set OVERLAY_ON_ERROR=warn -o '" +
                                  output + "' -- job k=3");
  CHECK(occurrences(run.err, "The setting is ignored") == 1);
  CHECK_THAT(run.err, Has("sampler: 3 launches"));
}

/// Installs the module file beside this build's libraries, and returns the code that loads it.
std::string install_module(const JobFolder& job) {
  job.succeed("cmake --install '" + in_build("") +
              "' --component modulefile --prefix 'the prefix'"
              " && ln -s '" +
              in_build("lib") + "' 'the prefix'");
  return R"sh(export HOME=$PWD MODULEPATH="$PWD/the prefix/share/modulefiles"
module() { eval "$(modulecmd bash "$@")"; }
module load kokkos-overlays
)sh";
}

bool has_modules() { return !run_program({"sh", "-c", "command -v modulecmd; true"}).out.empty(); }

TEST_CASE("the module sets one list, keeps the user's own settings, and unloads without a trace") {
  SKIP_UNLESS(has_modules(), "no Environment Modules");
  const JobFolder job;
  const std::string load = install_module(job);
  const std::string show = "env | grep ^KOKKOS | sort; ";
  CHECK(job.succeed(load + show).out ==
        "KOKKOS_TOOLS_LIBS=" + fs::canonical(job.path()).string() +
            "/the prefix/lib/libkp_sampler.so\n"
            "KOKKOS_TOOLS_OVERLAY_ON_ERROR=warn\n"
            "KOKKOS_TOOLS_SAMPLER_COVERAGE=off\n"
            "KOKKOS_TOOLS_SAMPLER_OUTPUT=%q{HOME}/kokkos-profiles/%q{SLURM_JOB_ID}/%h.%p.json\n"
            "KOKKOS_TOOLS_SAMPLER_SUMMARY=off\n");
  for (const std::string own : {"KOKKOS_TOOLS_LIBS", "KOKKOS_PROFILE_LIBRARY"}) {
    CHECK(job.succeed(load + show, {{own, "mine.so"}}).out == own + "=mine.so\n");
  }
  CHECK(job.succeed(load + "module unload kokkos-overlays; " + show, {{"SAMPLER_SUMMARY", "on"}})
            .out == "KOKKOS_TOOLS_SAMPLER_SUMMARY=on\n");
}

TEST_CASE("under the module each job gets a folder in silence, and a program outside a job runs") {
  SKIP_UNLESS(has_modules() && has_open_mpi(), "no Environment Modules, or no Open MPI");
  const JobFolder job;
  std::string load = install_module(job);
  const std::optional<RealKokkos> kokkos = peer_kokkos("kokkos-4.7");
  // Kokkos reads the module's variable from 3.7 on.
  load += kokkos ? "PATH=" + kokkos->programs + ":$PATH\n"
                 : "export KOKKOS_PROFILE_LIBRARY=$KOKKOS_TOOLS_LIBS\n";
  const Outcome run = job.succeed(load + "export SLURM_JOB_ID=41; job pre=1; " + mpirun +
                                  "-n 2 job solve=30; SLURM_JOB_ID=42 job other=2");
  CHECK_THAT(run.err, !Has("kokkos-overlay"));
  CHECK_THAT(job.report("kokkos-profiles/41"),
             Has("Run @2 of 2") && Has("2 ranks") && !Has("job other"));
  CHECK(job.merged("kokkos-profiles/41@2").launches == 60);
  CHECK(job.merged("kokkos-profiles/42").launches == 2);
  CHECK(occurrences(job.succeed(load + "job k=1").err, "'SLURM_JOB_ID' is not set") == 1);
  CHECK_THAT(job.succeed(load + "kokkos-overlay record -o p.json --include k -- job k=1").err,
             !Has("is replaced"));
  if (kokkos) job.succeed(load + "KOKKOS_TOOLS_LIBS=" + library_list("empty") + " job k=1");
}

}  // namespace
}  // namespace ko_test
