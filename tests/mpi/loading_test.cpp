// Libraries that call MPI come and go. This program is not itself linked to one.
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "tests/mpi/recorded.hpp"

namespace ko_test {
namespace {

struct Caller {
  explicit Caller(const char* name) : handle(dlopen(library_list(name).c_str(), RTLD_LAZY)) {}
  void reduce(std::uintptr_t type = 8) const {
    reinterpret_cast<int (*)(std::uintptr_t)>(dlsym(handle, "reduce"))(type);
  }
  void* handle;
};

/// The sampler looks for libraries at a new kernel, once some time has passed.
void launch_new_kernels(const FakeKokkos& kokkos, const std::string& name) {
  for (const char* suffix : {"a", "b", "c"}) {
    usleep(5000);
    kokkos.launch(name + suffix, serial);
  }
}

TEST_CASE("a library that is loaded later, also for a second time, is measured with a note") {
  const std::string list = GENERATE("sampler", "mpi;sampler;a", "sampler;mpi;a");
  const Recorded run = record_calls(list, {{"SAMPLER_RATE", "1"}}, [](const FakeKokkos& kokkos) {
    for (const char* round : {"first", "second", "third"}) {
      const Caller caller("calls_stand_in");
      launch_new_kernels(kokkos, round);
      caller.reduce();
      // Unloading any library has all tables read again.
      dlclose(Caller("empty").handle);
      launch_new_kernels(kokkos, std::string("after the ") + round);
      caller.reduce();
      dlclose(caller.handle);
      if (dlerror() != nullptr) _exit(9);
    }
  });
  CHECK(calls_of(run.profile) == Counts{{"MPI_Allreduce", 6}});
  CHECK(occurrences(kokkos_overlays::support::join(run.story(), ","), "a:push MPI_Allreduce") ==
        (list == "sampler" ? 0 : 6));
  CHECK_THAT(run.err,
             Has("Some MPI calls may be missing: libcalls_stand_in.so was loaded during the run"));
}

TEST_CASE("a program whose MPI cannot be seen runs, and its summary says why") {
  const auto [library, cause] = GENERATE(table<const char*, std::string>(
      {{"calls_serial", "libcalls_serial.so calls a stand-in for MPI, or a second MPI."},
       {"empty", "no shared MPI library is loaded, and a static one cannot be seen."}}));
  ChainOptions options;
  options.before_start = [library = library] { Caller{library}; };
  const Program program = [library = library](const FakeKokkos&) {
    if (library != std::string("empty")) Caller(library).reduce();
  };
  const Recorded run = record_calls(
      "sampler", {{"OMPI_COMM_WORLD_RANK", "0"}, {"OMPI_COMM_WORLD_SIZE", "2"}}, program, options);
  CHECK_THAT(run.err, Has("MPI not measured: " + cause));
  CHECK((!run.profile.mpi_seconds && !run.profile.history.at(0).mpi_seconds));
  // A single process needs no MPI.
  CHECK_FALSE(record_calls("sampler", {}, program, options).profile.mpi_missed);
}

TEST_CASE("a stand-in beside a real MPI is left alone, however it is bound") {
  SKIP_UNLESS(!instrumented, "AddressSanitizer refuses two libraries that define one variable");
  const int mode = GENERATE(RTLD_LAZY | RTLD_GLOBAL, RTLD_NOW | RTLD_GLOBAL);
  ChainOptions options;
  options.before_start = [mode] {
    dlopen(library_list("calls_serial").c_str(), mode);
    dlopen(in_build("lib/libstand_in_mpi.so").c_str(), mode);
  };
  // The real one aborts if it is asked about this datatype.
  const Program program = [](const FakeKokkos&) { Caller("calls_serial").reduce(0); };
  const Environment ranks{{"OMPI_COMM_WORLD_RANK", "0"}, {"OMPI_COMM_WORLD_SIZE", "2"}};
  const Recorded run = record_calls("sampler", ranks, program, options);
  CHECK(run.profile.mpi.empty());
  CHECK_THAT(run.err, Has("MPI not measured: libcalls_serial.so "));
}

TEST_CASE("a child that is forked while the overlay looks for libraries can load one") {
  SKIP_UNLESS(!instrumented, "sanitizers and emulators have locks of their own across a fork");
  const ChainRun run = run_chain("mpi", {}, [](const FakeKokkos& kokkos) {
    std::atomic<bool> is_done{false};
    std::thread forker([&] {
      for (int i = 0; i < 100; ++i) {
        if (fork() == 0) {
          alarm(20);
          _exit(Caller("empty").handle != nullptr ? 0 : 1);
        }
        int status = 0;
        if (wait(&status) < 0 || status != 0) _exit(9);
      }
      is_done = true;
    });
    while (!is_done) kokkos.launch("k", serial);
    forker.join();
  });
  CHECK(run.status == 0);
}

}  // namespace
}  // namespace ko_test
