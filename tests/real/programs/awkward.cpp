// A real Kokkos program that does what breaks tools.
//
//   awkward threads|region-in-loop|nested|exception|exit|unlabelled|tiles
#include <Kokkos_Core.hpp>

#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <thread>

using Host = Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>;
using Serial = Kokkos::RangePolicy<Kokkos::Serial>;

struct Unlabelled {
  struct Tag {};
  void operator()(Tag, int) const {}
};

namespace {

void launch_many(const char* name) {
  for (int i = 0; i < 1000; ++i) Kokkos::parallel_for(name, Serial(0, 10), [](int) {});
}

void two_threads() {
  std::thread other(launch_many, "second thread");
  launch_many("first thread");
  other.join();
}

void region_in_loop() {
  Kokkos::parallel_for("loop", Host(0, 100), [](int) {
    Kokkos::Profiling::pushRegion("X");
    Kokkos::Profiling::popRegion();
  });
}

/// Announced by hand: from 4.4 on, Kokkos's own lock forbids a real launch there.
void nested() {
  Kokkos::parallel_for("outer", Host(0, 100), [](int) {
    std::uint64_t id = 0;
    Kokkos::Profiling::beginParallelFor("inner", 0, &id);
    Kokkos::Profiling::endParallelFor(id);
  });
}

void exception() {
  try {
    Kokkos::parallel_for("thrower", Serial(0, 1), [](int) { throw std::runtime_error("stop"); });
  } catch (const std::runtime_error&) {
    launch_many("after");
  }
}

/// Prints how often a 64 x 64 range with default tiles ran its body.
void tiles() {
  long count = 0;
  Kokkos::parallel_reduce(
      "tiles", Kokkos::MDRangePolicy<Kokkos::Serial, Kokkos::Rank<2>>({0, 0}, {64, 64}),
      [](int, int, long& sum) { ++sum; }, count);
  std::printf("count %ld\n", count);
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const std::string what = argc > 1 ? argv[1] : "";
  if (what == "threads") two_threads();
  if (what == "region-in-loop") region_in_loop();
  if (what == "nested") nested();
  if (what == "exception") exception();
  if (what == "unlabelled") {
    Kokkos::parallel_for(Kokkos::RangePolicy<Kokkos::Serial, Unlabelled::Tag>(0, 1), Unlabelled());
  }
  if (what == "tiles") tiles();
  if (what == "exit") {
    launch_many("before");
    std::exit(0);
  }
}
