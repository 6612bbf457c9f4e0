// The errors of short spans on the host against the program's own clock, in real time.
//
//   bench_host [RUNS [quiet|busy|unwatched]]
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <thread>

#include "benchmarks/table.hpp"
#include "tests/sampler/host_spans.hpp"

namespace ko_bench {
namespace {

/// While it lives, there are two spinning processes for each core.
class BusyMachine {
 public:
  explicit BusyMachine(bool busy) : spinners_(busy ? 2 * std::thread::hardware_concurrency() : 0) {
    for (pid_t& spinner : spinners_) {
      spinner = fork();
      if (spinner != 0) continue;
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      ko_test::spin_until(ko_test::now() + 3600);
      _exit(0);
    }
  }
  BusyMachine(const BusyMachine&) = delete;
  BusyMachine& operator=(const BusyMachine&) = delete;
  ~BusyMachine() {
    for (const pid_t spinner : spinners_) {
      if (spinner > 0 && kill(spinner, SIGKILL) == 0) waitpid(spinner, nullptr, 0);
    }
  }

 private:
  std::vector<pid_t> spinners_;
};

void print_table(const std::string& machine, int runs) {
  print_title("Spans of 1 or 2 us, " + machine + ", " + std::to_string(runs) + " runs");
  print_row("", {"mean error", "worst error", "covered", "mean width", "calls timed"});
  const BusyMachine load(machine == "busy");
  const ko_test::Environment settings{{"SAMPLER_WATCH", machine == "unwatched" ? "off" : "on"}};
  for (const ko_test::HostSpan& span : ko_test::host_spans) {
    double mean = 0;
    double worst = 0;
    double width = 0;
    double timed = 0;
    int covered = 0;
    for (int seed = 1; seed <= runs; ++seed) {
      const ko_test::HostSpanRun run = run_host_span(span, seed, settings, ko_test::spin_until);
      mean += run.error() / runs;
      if (std::abs(run.error()) > std::abs(worst)) worst = run.error();
      width += (run.row.seconds_high.value() - run.row.seconds_low.value()) / run.truth / runs;
      timed += static_cast<double>(run.row.samples) / span.calls / runs;
      covered += run.is_covered() ? 1 : 0;
    }
    print_row(span.name,
              {percent(mean), percent(worst), std::to_string(covered) + "/" + std::to_string(runs),
               percent(width), percent(timed, 0)});
  }
}

}  // namespace
}  // namespace ko_bench

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const int runs = argc > 1 ? std::max(1, std::atoi(argv[1])) : 10;
  for (const std::string machine : {"quiet", "busy", "unwatched"}) {
    if (argc < 3 || machine == argv[2]) ko_bench::print_table(machine, runs);
  }
}
