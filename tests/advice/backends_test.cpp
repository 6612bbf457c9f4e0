// One program must read the same on CUDA, HIP and SYCL, although they wait in different places.
#include "profile/reader.hpp"
#include "tests/advice/advised_run.hpp"
#include "tests/support/catch.hpp"

namespace ko_test {
namespace {

#define FOR_EACH_BACKEND(backend)                          \
  const std::uint32_t backend = GENERATE(cuda, hip, sycl); \
  CAPTURE((backend) >> 24U)

Simulation in_loop(const Simulation& step, int steps = 5000) {
  return [=](const Machine& machine) { machine.loop("steps", steps, [&](int) { step(machine); }); };
}

struct Reading {
  kokkos_overlays::profile::Profile run;
  std::string report;  ///< On one line.

  double share_waiting() const {
    return (run.breakdown.value().fences + run.launch_wait_seconds.value()) / run.wall_seconds;
  }
};

Reading reading_of(const Simulation& program, std::uint32_t backend) {
  const Scratch scratch;
  record(program, scratch / "run.json", {}, backend);
  const Outcome report = run_program(
      {in_build("bin/kokkos-overlay"), "report", scratch / "run.json"}, {{{"COLUMNS", "500"}}});
  return {kokkos_overlays::profile::read(scratch / "run.json"), report.out};
}

TEST_CASE("a loop that is bound by the device reads as waiting for it, on each back end") {
  FOR_EACH_BACKEND(backend);
  const auto operation = GENERATE(&Machine::large_kernel, &Machine::reduce, &Machine::scan);
  const Reading reading = reading_of(
      in_loop([=](const Machine& machine) { (machine.*operation)("k", 400e-6); }), backend);
  CHECK(reading.share_waiting() > 0.9);
  const double in_launches = reading.run.launch_wait_seconds.value();
  CHECK(in_launches <= reading.run.breakdown.value().kernels);
  const bool has_fence_event =
      backend == sycl || (backend == cuda && operation == &Machine::reduce);
  CHECK((in_launches == 0) == has_fence_event);
  CHECK(occurrences(reading.report, "launches waiting for the device") ==
        (has_fence_event ? 0 : 1));
}

TEST_CASE("a launch that waits for room in the device's queue is waiting for the device") {
  const Simulation step = [](const Machine& machine) { machine.kernel("k", 100e-6); };
  const Scratch scratch;
  record(in_loop(step, 50'000), scratch / "run.json", {{"SAMPLER_FENCE", "off"}});
  const auto run = kokkos_overlays::profile::read(scratch / "run.json");
  CHECK(run.launch_wait_seconds.value() > 0.85 * run.wall_seconds);
}

TEST_CASE("quick launches and a first one that compiles its kernel are no wait") {
  const Reading reading = reading_of(
      [](const Machine& machine) {
        machine.kokkos().parallel_for("k", [&] { machine.host_work(2); });
        in_loop([](const Machine& same) { same.kernel("k", 1e-6); })(machine);
      },
      sycl);
  CHECK(reading.run.breakdown.value().kernels > 2);
  CHECK(reading.run.launch_wait_seconds.value() < 1e-6);
  CHECK_FALSE(reading_of([](const Machine& machine) { machine.host_kernel("k", 1); }, cuda)
                  .run.launch_wait_seconds);
}

TEST_CASE("launches that are always slow are no wait, but one long reduction on HIP is") {
  const Simulation slow_launch = [](const Machine& machine) {
    machine.kokkos().parallel_for("k", [&] { machine.host_work(40e-6); });
  };
  CHECK(reading_of(in_loop(slow_launch), sycl).run.launch_wait_seconds.value() == 0);
  CHECK(reading_of([](const Machine& machine) { machine.reduce("sum", 5); }, hip).share_waiting() >
        0.99);
}

TEST_CASE("a free that waits for the device is not taken for slow host code") {
  FOR_EACH_BACKEND(backend);
  const Simulation program = in_loop(
      [](const Machine& machine) {
        machine.create_view("work", 2'000'000);
        machine.kernel("smooth", 3e-3);
        machine.free_view("work", 2'000'000);
      },
      1000);
  const Reading reading = reading_of(program, backend);
  if (backend == sycl) {
    CHECK(reading.share_waiting() > 0.9);
  } else {
    CHECK_THAT(reading.report, Has("The device was busy during about") && Has("freeing a View"));
  }
  const Advised advised = advise(program, backend);
  REQUIRE(advised.advice.size() == 1);
  CHECK(advised.advice[0].rule == "reuse-view");
}

TEST_CASE("host code that leaves the device idle gets no note that the device was busy") {
  const Simulation step = [](const Machine& machine) {
    machine.reduce("dot", 1e-3);
    machine.host_work(1e-3);
  };
  CHECK_THAT(reading_of(in_loop(step, 1000), cuda).report, Has("Wall time") && !Has("busy during"));
}

TEST_CASE("a scalar result gets one piece of advice, with its kernel and its true saving") {
  FOR_EACH_BACKEND(backend);
  const bool scans = GENERATE(false, true);
  const Simulation wasteful = in_loop([=](const Machine& machine) {
    scans ? machine.scan("sum", 4e-6) : machine.reduce("sum", 4e-6);
  });
  const Simulation mended = in_loop([](const Machine& machine) { machine.kernel("sum", 4e-6); });
  const Advised advised = advise(wasteful, backend);
  REQUIRE(advised.advice.size() == 1);
  const GivenAdvice& advice = advised.advice[0];
  CHECK((advice.rule == "fence" && advice.subjects == Lines{"sum"}));
  CHECK_THAT(advice.action, Has(scans ? "parallel_scan a View in device memory"
                                      : "parallel_reduce a View in device memory"));
  const double saved = seconds_alone(wasteful, backend) - seconds_alone(mended, backend);
  CHECK((advice.saving > saved / 2 && advice.saving < saved * 2));
  CHECK(advice.saving == Approx(advise(wasteful, cuda).advice.at(0).saving).epsilon(0.1));
}

TEST_CASE("the user is not told to edit a library's fence or reduction") {
  const Simulation fenced = [](const Machine& machine) {
    machine.kernel("pack", 5e-6);
    machine.fence("Tpetra::Distributor::doPosts");
  };
  CHECK(advise(in_loop(fenced)).of_rule("fence").empty());
  const Simulation dot = [](const Machine& machine) {
    machine.reduce("KokkosBlas::dot<1D>", 5e-6);
  };
  CHECK_THAT(advise(in_loop(dot)).advice.at(0).action, Has("belongs to a library") && !Has("Give"));
}

TEST_CASE("SYCL's wait for a functor's buffer ends no chain") {
  const Simulation step = [](const Machine& machine) {
    for (const char* name : {"scale", "shift"}) machine.large_kernel(name, 1e-6);
    machine.fence();
  };
  CHECK(advise(in_loop(step), sycl).of_rule("fuse").at(0).subjects == Lines{"scale", "shift"});
}

// Were the stream taken for idle, a sample's wait would count as free, although the host then works
// without the device.
TEST_CASE("SYCL's wait for a functor's buffer forgives no wait of the sampler's") {
  const Simulation program = in_loop([](const Machine& machine) {
    machine.large_kernel("interior", 1e-3);
    machine.large_kernel("edge", 2e-6);
    machine.host_work(1e-3);
    machine.fence();
  });
  CHECK(reading_of(program, sycl).run.wall_seconds < 1.01 * seconds_alone(program, sycl));
}

}  // namespace
}  // namespace ko_test
