// Real processes under taskset and mpirun. Other tests take cores too, so none expects a quiet run.
#include <sched.h>

#include "tests/advice/advised_run.hpp"
#include "tests/cli/support.hpp"

namespace ko_test {
namespace {

struct OnOneCore : Workspace {
  std::string core = std::to_string(sched_getcpu());
  Words job{overlay_command(), "record", "-o", "p.json", in_build("bin/job"), "spin=1"};

  Outcome start(const Words& command) const { return run(Words{"taskset", "-c", core} + command); }
  GivenAdvice first_advice() const { return advise(*this / "p.json").advice.at(0); }
};

TEST_CASE("two real ranks on one core get placement first, with mpirun's option") {
  SKIP_UNLESS(has_open_mpi(), "no Open MPI");
  const OnOneCore work;
  const Outcome outcome =
      work.run(mpirun(2) + Words{"--bind-to", "none", "taskset", "-c", work.core} + work.job);
  CHECK(occurrences(outcome.err, "shared cores") == 1);
  const GivenAdvice advice = work.first_advice();
  CHECK_THAT(advice.evidence, Has("ranks 0-1 have 2 threads on core " + work.core + "."));
  CHECK_THAT(advice.action, Has("mpirun --map-by slot:PE=1 --bind-to core"));
  CHECK_THAT(work.output({"report", "p.json"}), Has("2 ranks × 1 thread on 1 core; "));
}

TEST_CASE("a real process beside another on its core gets placement first") {
  const OnOneCore work;
  const std::string script =
      "while :; do :; done & " + text::join(work.job, " ") + "; status=$?; kill $!; exit $status";
  work.start({"sh", "-c", script});
  CHECK(work.first_advice().subjects == Lines{"other processes"});
  const Profile run = work.load("p.json");
  CHECK(run.process.value().run_queue_seconds > 0.3 * run.wall_seconds);
  CHECK(run.process->cpu_seconds < 0.7 * run.wall_seconds);
}

TEST_CASE("the time before Kokkos starts is in the summary and the report") {
  const OnOneCore work;
  const Outcome outcome = work.start({"sh", "-c", "sleep 1; exec " + text::join(work.job, " ")});
  const double startup = work.load("p.json").process.value().startup_seconds.value();
  CHECK((startup > 0.98 && startup < outcome.seconds - 0.98));
  CHECK_THAT(outcome.err, Has("Start-up takes " + text::format_duration(startup)));
  CHECK_THAT(squeezed(work.output({"report", "p.json"})),
             Has("start-up " + text::format_duration(startup)));
}

}  // namespace
}  // namespace ko_test
