// A real Kokkos program that does what its arguments say, one after the other.
//
//   NAME=N     launches the kernel NAME so many times
//   spin=S     launches the kernel `spin`, which keeps a core busy for so many seconds
//   run=CMD    runs a shell command
//   exit=N     exits without finalizing
//   daemon     calls daemon(3), whose first process ends through _exit
//   fork       forks, and the first process calls exit
//   hang       never leaves the kernel `stuck`, in the region `solve`
#include <unistd.h>

#include <Kokkos_Core.hpp>
#include <cstdlib>
#include <string>

extern "C" [[gnu::visibility("default")]] void job_step(const char* text) {
  const std::string step = text;
  const std::string name = step.substr(0, step.find('='));
  const std::string value = step.substr(step.find('=') + 1);
  using Range = Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>;
  if (name == "initialize") {
    Kokkos::initialize();
  } else if (name == "finalize") {
    Kokkos::finalize();
  } else if (name == "run") {
    // NOLINTNEXTLINE(bugprone-command-processor): the tests run one program from another.
    if (std::system(value.c_str()) != 0) std::abort();
  } else if (name == "spin") {
    const double seconds = std::stod(value);
    Kokkos::parallel_for("spin", Range(0, 1), [=](int) {
      const Kokkos::Timer timer;
      while (timer.seconds() < seconds) continue;
    });
  } else if (name == "exit") {
    std::exit(std::stoi(value));
  } else if (name == "daemon") {
    if (daemon(1, 1) != 0) std::abort();
  } else if (name == "fork") {
    if (fork() != 0) std::exit(0);
  } else if (name == "hang") {
    Kokkos::Profiling::pushRegion("solve");
    Kokkos::parallel_for("stuck", Range(0, 1), [](int) { pause(); });
  } else {
    for (int i = std::stoi(value); i > 0; --i) Kokkos::parallel_for(name, Range(0, 1), [](int) {});
  }
}

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  job_step("initialize");
  for (int i = 1; i < argc; ++i) job_step(argv[i]);
  job_step("finalize");
}
