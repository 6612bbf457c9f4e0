// A real Kokkos program whose functions and lines the tests know. It does what its arguments say.
// A comment that begins with @ names its line.
#include <dlfcn.h>
#include <link.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <Kokkos_Core.hpp>
#include <array>
#include <cerrno>
#include <string>

#include "tests/code/burn.hpp"

namespace {

using Vector = Kokkos::View<double*, Kokkos::HostSpace>;
using Range = Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>;
using ko_test::burn;

// They are not exported, so only the whole table of symbols has them.
[[gnu::noinline]] void heavy(double seconds) { burn<1>(seconds); }
[[gnu::noinline]] void light(double seconds) { burn<2>(seconds); }

void in_region(const char* name, void (*body)()) {
  Kokkos::Profiling::pushRegion(name);
  body();
  Kokkos::Profiling::popRegion();
}

void make_calls() {
  const Vector x("x", 1000);  // @allocation
  const Vector y("y", 1000);
  Kokkos::parallel_for(Range(0, 1000), [=](int i) { x(i) = i; });  // @unlabelled
  Kokkos::deep_copy(y, x);                                         // @copy
  Kokkos::fence();                                                 // @fence
  for (int step = 0; step < 200; ++step) {
    const Vector work("work", 200'000);  // @work
    Kokkos::parallel_for("use", Range(0, 1), [=](int) { x(0) += work(0); });
  }
}

void launch_flux() {
  const Vector x("x", 1000);
  const double end = ko_test::processor_seconds() + 0.3;
  while (ko_test::processor_seconds() < end) {
    Kokkos::parallel_for("flux", Range(0, 1000), [=](int i) {
      double value = x(i);
      for (int k = 0; k < 100; ++k) value = 1 / (value + k + 1);  // @hot
      x(i) = value;
    });
  }
}

void repeat_copies() {
  const Vector small("small", 8), large("large", 100'000), other("other", 100'000),
      unnamed("", 1000);
  const Kokkos::View<double**, Kokkos::LayoutLeft, Kokkos::HostSpace> columns("columns", 300, 300);
  const Kokkos::View<double**, Kokkos::LayoutRight, Kokkos::HostSpace> rows("rows", 300, 300);
  for (int step = 0; step < 20; ++step) {
    for (int i = 0; i < 10; ++i) Kokkos::deep_copy(small, 0);
    Kokkos::deep_copy(large, 1);
    Kokkos::deep_copy(unnamed, 1);
    Kokkos::deep_copy(rows, columns);
    Kokkos::Profiling::pushRegion("plain");
    Kokkos::deep_copy(other, large);
    Kokkos::Profiling::popRegion();
  }
}

void launch_twins() {
  Kokkos::parallel_for(Range(0, 1), [](int) { light(0.01); });
  Kokkos::parallel_for(Range(0, 1), [](int) { heavy(0.01); });
}

/// The libraries are of one size, so each is likely to take the place of the last.
void use_library(const std::string& path) {
  void* library = dlopen(path.c_str(), RTLD_NOW);
  Kokkos::Profiling::pushRegion(path.substr(path.rfind('/') + 1));
  reinterpret_cast<void (*)()>(dlsym(library, "enter"))();
  Kokkos::Profiling::popRegion();
  dlclose(library);
}

void launch_in_child() {
  const auto work = [] {
    for (int i = 0; i < 100; ++i)
      Kokkos::parallel_for("step", Range(0, 1), [](int) { light(5e-4); });
  };
  work();
  if (fork() == 0) {
    work();
    _exit(0);
  }
  int status = 1;
  if (wait(&status) < 0 || status != 0) std::abort();
}

/// The watch thread meanwhile waits for the loader's lock.
int work_in_walk(dl_phdr_info* /*object*/, std::size_t /*size*/, void* /*data*/) {
  heavy(0.1);
  in_region("walk", [] { light(0.1); });
  launch_in_child();
  return 1;
}

/// As a container does.
void forbid_perf_events() {
  std::array<sock_filter, 4> rules{{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                                    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
                                    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
                                    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)}};
  const sock_fprog filter{rules.size(), rules.data()};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0) {
    std::abort();
  }
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  if (argc > 1 && argv[1] == std::string("forbid")) forbid_perf_events();
  Kokkos::initialize();
  for (int i = 1; i < argc; ++i) {
    const std::string step = argv[i];
    if (step == "assemble") in_region("assemble", [] { heavy(0.3), light(0.1); });
    if (step == "sleep") in_region("sleep", [] { usleep(300'000); });
    if (step == "calls") make_calls();
    if (step == "copies") repeat_copies();
    if (step == "twins") launch_twins();
    if (step == "flux") launch_flux();
    if (step == "fork") launch_in_child();
    if (step == "walk") dl_iterate_phdr(work_in_walk, nullptr);
    if (step == "spin") heavy(100);
    if (step == "block") sleep(100);
    if (step == "remove") unlink(argv[0]);
    if (step[0] == '/') use_library(step);
  }
  Kokkos::finalize();
}
