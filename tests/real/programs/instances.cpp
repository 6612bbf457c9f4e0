// Does each thing for which Kokkos sends a device id, on the default execution space. A recording
// of its events is the reference for the fake Kokkos. It needs Kokkos 4.
#include <Kokkos_Core.hpp>

using Space = Kokkos::DefaultExecutionSpace;

void launch_on(const Space& instance) {
  Kokkos::parallel_for("for", Kokkos::RangePolicy<Space>(instance, 0, 10), KOKKOS_LAMBDA(int){});
  instance.fence();
}

void reduce_and_scan() {
  int count = 0;
  Kokkos::parallel_reduce(
      "reduce", 10, KOKKOS_LAMBDA(int, int& sum) { ++sum; }, count);
  Kokkos::parallel_scan(
      "scan", 10, KOKKOS_LAMBDA(int, int& sum, bool) { ++sum; }, count);
}

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const auto parts = Kokkos::Experimental::partition_space(Space(), 1, 1);
  const Kokkos::View<double*, Kokkos::HostSpace> source("source", 8);
  reduce_and_scan();  // The first ones allocate scratch memory.
  // A static Kokkos has only the back ends that the program uses.
  Kokkos::DefaultHostExecutionSpace().fence();
#ifdef KOKKOS_ENABLE_SERIAL
  Kokkos::Serial().fence();
#endif

  Kokkos::Profiling::pushRegion("recorded");
  launch_on(Space());
  launch_on(parts[0]);
  launch_on(parts[1]);
  Kokkos::fence();
  reduce_and_scan();
  Kokkos::deep_copy(Kokkos::View<double*>("view", 8), source);
  Kokkos::Profiling::popRegion();
}
