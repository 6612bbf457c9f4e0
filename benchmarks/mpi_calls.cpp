// Prints the nanoseconds of one MPI call on a single rank, for mpi_cost.cpp.
#include <mpi.h>

#include <algorithm>
#include <cstdio>
#include <string>

#include "tests/support/fake_kokkos.hpp"

int main(int /*argc*/, char** argv) {  // NOLINT(bugprone-exception-escape)
  const std::string call = argv[1];
  MPI_Init(nullptr, nullptr);
  const ko_test::FakeKokkos kokkos({});
  kokkos.push("solve");
  const auto least_of = [](auto make_call) {
    constexpr int calls = 20'000;
    double least = 1;
    for (int round = 0; round < 30; ++round) {
      const double start = MPI_Wtime();
      for (int i = 0; i < calls; ++i) make_call();
      least = std::min(least, (MPI_Wtime() - start) / calls);
    }
    return least;
  };
  double in = 1;
  double out = 0;
  int found = 0;
  const double seconds =
      call == "MPI_Allreduce"
          ? least_of([&] { MPI_Allreduce(&in, &out, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); })
          : least_of([&] { MPI_Iprobe(0, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE); });
  std::printf("%.1f\n", seconds * 1e9);
  kokkos.pop();
  kokkos.finalize();
  MPI_Finalize();
}
