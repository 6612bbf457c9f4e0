// A real Kokkos program with host code, kernels, copies, fences, Views and a section. It prints the
// seconds of its region `assemble`, by a timer just inside it and by one just outside.
#include <Kokkos_Core.hpp>

#include <chrono>
#include <cstdio>
#include <thread>

namespace {

using Vector = Kokkos::View<double*, Kokkos::HostSpace>;
using Range = Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>;
constexpr int size = 10'000;

void assemble() {
  const Kokkos::Timer outside;
  Kokkos::Profiling::pushRegion("assemble");
  const Kokkos::Timer inside;
  {
    const Vector scratch("scratch", 50'000);
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  const double least = inside.seconds();
  Kokkos::Profiling::popRegion();
  std::printf("%.9f %.9f\n", least, outside.seconds());
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Vector x("x", size);
  const Vector saved("saved", size);
  assemble();
  std::uint32_t section = 0;
  Kokkos::Profiling::createProfileSection("checkpoint", &section);
  for (int step = 0; step < 200; ++step) {
    Kokkos::Profiling::pushRegion("step");
    Kokkos::parallel_for("add", Range(0, size), [=](int i) { x(i) += 1; });
    Kokkos::fence();
    Kokkos::Profiling::startSection(section);
    Kokkos::deep_copy(saved, x);
    Kokkos::Profiling::popRegion();
    Kokkos::Profiling::stopSection(section);
  }
  Kokkos::Profiling::destroyProfileSection(section);
}
