// No profile is lost to another program's, and no earlier run's file passes for this run's.
#include <csignal>
#include <set>

#include "profile/identity.hpp"
#include "tests/jobs/job_folder.hpp"

namespace ko_test {
namespace {

namespace fs = std::filesystem;
namespace profile = kokkos_overlays::profile;

const std::string record = "kokkos-overlay record ";

/// What `record` told the user to give to `report`.
std::string advised_name(const Outcome& recording) {
  const std::string advice = "kokkos-overlay report ";
  const std::size_t start = recording.err.find(advice) + advice.size();
  return recording.err.substr(start, recording.err.find('\n', start) - start);
}

void check_solve_then_post(const JobFolder& job, const std::string& name, std::uint64_t ranks = 1) {
  const std::string report = job.report(name);
  CHECK(report.find("Run @1 of 2") < report.find("job solve=30"));
  CHECK(report.find("job solve=30") < report.find("Run @2 of 2"));
  CHECK(report.find("Run @2 of 2") < report.rfind("job post=7"));
  CHECK_THAT(report, Has("job post=7") && !Has("Missing") && !Has("left out"));
  CHECK(job.merged(name + "@1").launches == 30 * ranks);
  CHECK(job.merged(name + "@2").launches == 7 * ranks);
  // A format that holds one run gets the first.
  CHECK(job.merged(name).launches == 30 * ranks);
  CHECK_THAT(job.succeed("kokkos-overlay report --format csv " + name).err, Has("warning: "));
}

TEST_CASE("each program of one record keeps its profile, and report tells them apart") {
  const std::string command =
      GENERATE("sh -c 'job solve=30; job post=7'", "job solve=30 'run=job post=7'");
  const bool named = GENERATE(true, false);
  CAPTURE(command, named);
  const JobFolder job;
  const Outcome recording = job.succeed(record + (named ? "-o p.json -- " : "-- ") + command);
  check_solve_then_post(job, named ? "p.json" : advised_name(recording));
  CHECK(job.files().size() == 2);
  if (named) CHECK(job.files() == Lines{"p.json", "p.program-2.json"});
}

TEST_CASE("programs that one record runs at the same time all keep their profiles") {
  const JobFolder job;
  job.succeed(record + "-o p.json -- sh -c 'for n in 1 2 3 4 5; do job k=$n & done; wait'");
  std::set<std::uint64_t> launches;
  for (const std::string& file : job.files()) launches.insert(job.load(file).launches);
  CHECK(launches == std::set<std::uint64_t>{1, 2, 3, 4, 5});
  const Outcome past = job.shell("kokkos-overlay report p.json@6");
  CHECK(past.status == 2);
  CHECK_THAT(past.err, Has("there is no run 'p.json@6'") && Has("@5"));

  job.succeed(record + "-o p.json -- job k=6");
  CHECK(job.files() == Lines{"p.json"});
}

TEST_CASE("under mpirun too, each program of a record is one run with all its ranks") {
  SKIP_UNLESS(has_open_mpi(), "no Open MPI");
  const std::string two = mpirun + "-n 2 ";
  const std::string output = GENERATE("-o p.json ", "");
  const std::string code =
      GENERATE(true, false)
          ? two + record + output + "-- sh -c 'job solve=30; job post=7'"
          : record + output + "-- sh -c '" + two + "job solve=30; " + two + "job post=7'";
  CAPTURE(code);
  const JobFolder job;
  const Outcome recording = job.succeed(code);
  check_solve_then_post(job, output.empty() ? advised_name(recording) : "p.json", 2);
}

TEST_CASE("a record that writes no profile leaves none of an earlier run") {
  const std::string earlier =
      GENERATE("job k=1", "sh -c 'job k=1; job k=2'",
               "sh -c 'for r in 0 1; do PMI_RANK=$r PMI_SIZE=2 job k=1; done'");
  const JobFolder job;
  job.succeed(record + "-o p.json -- " + earlier);
  job.succeed(record + "-o p.json -- true");
  CHECK(job.files().empty());
  const Outcome report = job.shell("kokkos-overlay report p.json");
  CHECK(report.status == 2);
  CHECK_THAT(report.err, Has("there is no profile 'p.json'"));
}

TEST_CASE("record removes nothing but the profiles of its name, and keeps their link and mode") {
  const JobFolder job;
  job.succeed("ln -s kept.json p.json; echo text > p.2.json; for name in p.json p.1.json; do " +
              record + "-o $name -- job k=1; done; chmod 600 kept.json");
  const Lines files = job.files();
  CHECK(job.shell(record + "-o p.json -- ./no-such-program").status == 2);
  job.succeed(record + "--dry-run -o p.json -- job");
  CHECK(job.files() == files);
  job.succeed(record + "-o p.json -- job k=2");
  CHECK(job.files() == files);
  CHECK(job.load("kept.json").launches == 2);
  CHECK(fs::status(job / "kept.json").permissions() ==
        (fs::perms::owner_read | fs::perms::owner_write));
}

TEST_CASE("a rank that dies early is missing, and its file from the last run is left out") {
  // The launchers differ in whether they give each launch an id.
  const std::string launch = GENERATE(
      "for r in $1; do PMI_RANK=$r PMI_SIZE=2 $2 job k=$3 run=./meet & done; wait",
      "for r in $1; do SLURM_JOB_ID=5 SLURM_STEP_ID=$3 SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=$r "
      "$2 job k=$3 run=./meet & done; wait");
  const std::string wrapper = GENERATE("", "kokkos-overlay record --");
  CAPTURE(launch, wrapper);
  const JobFolder job;
  const auto run = [&](const std::string& ranks, int launches) {
    // The ranks of a real run wait for each other.
    write_file(job / "meet", "touch here.$PMI_RANK$SLURM_PROCID; for r in " + ranks +
                                 "; do until [ -e here.$r ]; do sleep 0.01; done; done");
    job.succeed("chmod +x meet; rm -f here.*; set -- '" + ranks + "' '" + wrapper + "' " +
                    std::to_string(launches) + "; " + launch,
                sampler_into("p.json"));
  };
  run("0 1", 1);
  const std::string first = job.load("p.0.json").run_id.value();
  CHECK(job.load("p.1.json").run_id == first);
  run("0", 20);
  CHECK(job.load("p.0.json").run_id != first);
  CHECK(job.merged("p.json").launches == 20);
  CHECK_THAT(job.report("p.json"), Has("Missing ranks: 1.") && Has("left out: 'p.1.json'"));
  run("0 1", 300);
  CHECK(job.merged("p.json").launches == 600);
  CHECK_THAT(job.report("."), !Has("Missing") && !Has("left out"));
}

TEST_CASE("under mpirun, neither a dead rank nor a larger earlier run adds old files to a run") {
  SKIP_UNLESS(has_open_mpi(), "no Open MPI");
  const JobFolder job;
  job.succeed(mpirun + "-n 3 job k=1", sampler_into("p.json"));
  job.succeed(mpirun + "-n 2 job k=20", sampler_into("p.json"));
  CHECK(job.merged("p.json").launches == 40);
  job.succeed(mpirun + "-n 1 job k=300 : -n 1 true", sampler_into("p.json"));
  CHECK(job.merged("p.json").launches == 300);
  CHECK_THAT(job.report("p.json"), Has("Missing ranks: 1.") && Has("'p.1.json', 'p.2.json'"));
}

TEST_CASE("runs that have nothing in common are not reported together") {
  const JobFolder job;
  job.succeed("job k=1; job k=2", sampler_into("%p.json"));
  const Outcome report = job.shell("kokkos-overlay report .");
  CHECK(report.status == 2);
  CHECK_THAT(report.err, Has("is of another run") && Has("@2") && Has("job k=2"));
  CHECK(job.merged(".@2").launches == 2);
}

TEST_CASE("a program keeps the profile of one that had its process id in the same job") {
  const bool same_job = GENERATE(true, false);
  const JobFolder job;
  job.succeed("job solve=30; mv *.json $$.json; " + std::string(same_job ? "" : "PBS_JOBID=8 ") +
                  "exec job post=7",
              sampler_into("%p.json", {{"PBS_JOBID", "7"}}));
  CHECK(job.files().size() == (same_job ? 2 : 1));
  if (same_job) check_solve_then_post(job, ".");
  if (!same_job) CHECK(job.merged(".").launches == 7);
}

TEST_CASE("the ranks of MVAPICH each get a file") {
  const JobFolder job;
  job.succeed("for r in 1 0; do MV2_COMM_WORLD_RANK=$r job k=5; done",
              sampler_into("p.json", {{"MV2_COMM_WORLD_SIZE", "2"}}));
  CHECK(job.files() == Lines{"p.0.json", "p.1.json"});
  CHECK(job.merged("p.json").launches == 10);
}

TEST_CASE("the ranks of Hydra each get a file, also where it sets only PMI_ID") {
  SKIP_UNLESS(
      occurrences(run_program({"sh", "-c", "mpiexec.hydra -version; true"}).out, "HYDRA") > 0,
      "no Hydra");
  const JobFolder job;
  job.succeed("mpiexec.hydra -pmi-port -n 2 job k=5", sampler_into("p.json"));
  CHECK(job.files() == Lines{"p.0.json", "p.1.json"});
  CHECK(job.merged("p.json").launches == 10);
}

TEST_CASE("an MPI program that no launcher started is one rank of one") {
  SKIP_UNLESS(has_open_mpi() && !instrumented,
              "no Open MPI, or Python cannot load a sanitized library");
  const JobFolder job;
  job.succeed(R"sh(python3 -c '
import ctypes, os
mpi = ctypes.CDLL("libmpi.so.40", os.RTLD_GLOBAL)
mpi.MPI_Init(None, None)
os.system("job k=1")
mpi.MPI_Finalize()')sh",
              sampler_into("p.json"));
  CHECK(job.load("p.json").ranks == 1U);
  CHECK_THAT(job.report("p.json"), !Has("may be missing"));
}

TEST_CASE("a folder with a placeholder is created, and no other") {
  const JobFolder job;
  job.succeed(record + "-o 'jobs/%q{JOB}/%r/p.json' -- job k=1", {{"JOB", "7"}});
  CHECK(job.load("jobs/7/0/p.json").launches == 1);
  CHECK(job.shell("job k=1", sampler_into("100%%/%r.json")).status == 2);
  CHECK(job.files() == Lines{"jobs"});
}

TEST_CASE("a profile says when and as which process it started") {
  const JobFolder job;
  const Outcome run =
      job.succeed("date -u +%FT%TZ; job 'run=echo $PPID >pid'; date -u +%FT%TZ >end",
                  sampler_into("p.json", {{"TZ", "Asia/Tokyo"}, {"PBS_JOBID", "3.a"}}));
  const profile::Profile written = job.load("p.json");
  CHECK(written.started.value() + "\n" >= run.out);
  CHECK(written.started.value() + "\n" <= read_file(job / "end"));
  CHECK(written.pid == std::stoul(read_file(job / "pid")));
  CHECK(written.job_id == "3.a");
  CHECK(profile::utc_text(951868799.9) == "2000-02-29T23:59:59Z");
  CHECK(profile::utc_text(4107542400) == "2100-03-01T00:00:00Z");
}

TEST_CASE("a failing exit is reported with its status, and not as a killed run") {
  const JobFolder job;
  CHECK(job.shell("job k=1 exit=7", sampler_into("one.json")).status == 7);
  CHECK_THAT(job.report("one.json"),
             Has("The run failed: the program exited with status 7.") && !Has("killed"));
  job.succeed("PMI_RANK=1 job k=1 exit=3; PMI_RANK=0 job k=1",
              sampler_into("two.json", {{"PMI_SIZE", "2"}}));
  job.report("two.json -o merged.json");
  CHECK_THAT(job.report("merged.json"),
             Has("failed on ranks 1: the program exited with status 3.") && !Has("killed"));
}

TEST_CASE("a job that hangs at once and is terminated says where it was, and how old that is") {
  const JobFolder job;
  const Outcome run = job.shell(record +
                                "-o p.json -- job k=5 hang & until grep -qs stuck p.json && "
                                "! [ -e .p.json.claim ]; do sleep 0.02; done; kill $!; wait $!");
  CHECK(run.status == 128 + SIGTERM);
  CHECK_THAT(job.report("p.json"), Has("Still open: kernel 'stuck' in 'solve'") &&
                                       Has(" into the run, at 20") &&
                                       Has(" s ago. The next flush was due"));
  job.succeed(
      R"sh(sed -i "s/\"written_at\": [0-9]*/\"written_at\": $(($(date +%s) - 10800))/" p.json)sh");
  CHECK_THAT(job.report("p.json"), Has(", 3 h ago."));
}

}  // namespace
}  // namespace ko_test
