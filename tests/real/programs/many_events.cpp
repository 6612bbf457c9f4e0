// Programs that send a tool very many events for the work that they do.
//
//   many_events small|views|fills|regions COUNT
//   many_events large MEBIBYTES
#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace {

using Space = Kokkos::Serial;
using Vector = Kokkos::View<double*, Space>;

/// Unlabelled lambdas, scalar reductions and small copies, at about 2 us a launch.
double small_steps(int steps) {
  const Kokkos::RangePolicy<Space> all(0, 1500);
  const Vector x("x", all.end());
  const Vector y("y", all.end());
  const Vector halo("halo", 8);
  double sum = 0;
  for (int step = 0; step < steps; ++step) {
    Kokkos::parallel_for(all, [=](int i) { x(i) = (y(i) + 1) / (x(i) + 2); });
    Kokkos::parallel_reduce(
        all, [=](int i, double& part) { part += x(i) / (y(i) + 1); }, sum);
    Kokkos::parallel_for(all, [=](long i) { y(i) = (x(i) + halo(0)) / (y(i) + 3); });
    Kokkos::deep_copy(halo, Kokkos::subview(y, Kokkos::make_pair(0, 8)));
  }
  return sum;
}

/// Views of 8 bytes, of which every other one stays.
double views(int count) {
  std::vector<Vector> kept;
  kept.reserve(count / 2 + 1);
  for (int i = 0; i < count; ++i) {
    const Vector view("view", 1);
    if (i % 2 == 0) kept.push_back(view);
  }
  return static_cast<double>(kept.size());
}

double fills(int count) {
  const Vector view("view", 100);
  for (int i = 0; i < count; ++i) Kokkos::deep_copy(view, 0);
  return view(0);
}

/// 120,000 regions of about 70 us, which take their names in turn.
double regions(int count) {
  std::vector<std::string> names(count, "region ");
  for (int i = 0; i < count; ++i) {
    // Names that differ only in their digits would be folded.
    for (int rest = i; rest > 0; rest /= 26) names[i] += static_cast<char>('a' + rest % 26);
  }
  double value = 1;
  for (int i = 0; i < 120'000; ++i) {
    Kokkos::Profiling::pushRegion(names[i % count]);
    for (int j = 0; j < 10'000; ++j) value = 1 / (value + 1);
    Kokkos::Profiling::popRegion();
  }
  return value;
}

/// It is allocated after the first flush, for which the sampler's threads have taken their memory.
double large(int mebibytes) {
  for (const Kokkos::Timer timer; timer.seconds() < 1.2;) small_steps(100);
  const Vector view(Kokkos::ViewAllocateWithoutInitializing("large"),
                    std::size_t{1} * mebibytes << 17U);
  return static_cast<double>(view.size());
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const Kokkos::ScopeGuard kokkos(argc, argv);
  for (const auto& [name, work] :
       {std::pair("small", &small_steps), std::pair("views", &views), std::pair("fills", &fills),
        std::pair("regions", &regions), std::pair("large", &large)}) {
    if (argc != 3 || argv[1] != std::string(name)) continue;
    std::printf("%g\n", work(std::max(1, std::atoi(argv[2]))));
    return 0;
  }
  std::fputs("usage: many_events small|views|fills|regions|large COUNT\n", stderr);
  return 2;
}
