// A conjugate-gradient solver for a Poisson problem on a line, divided among MPI ranks. Rank 0 can
// be given more unknowns than the others, which then wait for it. It knows nothing of overlays.
//
//   mpirun -n 2 halo [unknowns of a rank] [iterations] [factor for rank 0]
//
// It prints the seconds of the solve, and how many of them rank 0 and the last rank spent in MPI.
#include <mpi.h>

#include <Kokkos_Core.hpp>

#include <array>
#include <cstdio>
#include <cstdlib>

namespace halo {

/// It has a ghost value at each end.
using Vector = Kokkos::View<double*, Kokkos::HostSpace>;
using Range = Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>;

struct Solver {
  int left;
  int right;
  int n;
  double mpi_seconds = 0;

  template <class Calls>
  void communicate(Calls calls) {
    const double start = MPI_Wtime();
    calls();
    mpi_seconds += MPI_Wtime() - start;
  }

  void exchange(const Vector& x) {
    communicate([&] {
      std::array<MPI_Request, 4> requests{};
      MPI_Irecv(&x(0), 1, MPI_DOUBLE, left, 0, MPI_COMM_WORLD, &requests[0]);
      MPI_Irecv(&x(n + 1), 1, MPI_DOUBLE, right, 1, MPI_COMM_WORLD, &requests[1]);
      MPI_Isend(&x(1), 1, MPI_DOUBLE, left, 1, MPI_COMM_WORLD, &requests[2]);
      MPI_Isend(&x(n), 1, MPI_DOUBLE, right, 0, MPI_COMM_WORLD, &requests[3]);
      MPI_Waitall(4, requests.data(), MPI_STATUSES_IGNORE);
    });
  }

  /// y = A x, for the matrix with 2 on its diagonal and -1 beside it.
  void multiply(const Vector& x, const Vector& y) {
    Kokkos::Profiling::pushRegion("multiply");
    exchange(x);
    Kokkos::parallel_for("spmv", Range(1, n + 1),
                         [=](int i) { y(i) = 2 * x(i) - x(i - 1) - x(i + 1); });
    Kokkos::Profiling::popRegion();
  }

  double dot(const Vector& x, const Vector& y) {
    double sum = 0;
    Kokkos::parallel_reduce(
        "dot", Range(1, n + 1), [=](int i, double& part) { part += x(i) * y(i); }, sum);
    communicate([&] { MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); });
    return sum;
  }

  /// y = a x + b y.
  void axpby(double a, const Vector& x, double b, const Vector& y) const {
    Kokkos::parallel_for("axpby", Range(1, n + 1), [=](int i) { y(i) = a * x(i) + b * y(i); });
  }

  /// It starts anew every 100 iterations, so that it never converges to a division by zero.
  void solve(int iterations) {
    const Vector x("solution", n + 2), r("residual", n + 2), p("direction", n + 2),
        q("product", n + 2);
    double rho = 0;
    for (int iteration = 0; iteration < iterations; ++iteration) {
      if (iteration % 100 == 0) {
        Kokkos::parallel_for("restart", Range(1, n + 1), [=](int i) { x(i) = 0, r(i) = p(i) = 1; });
        rho = dot(r, r);
      }
      multiply(p, q);
      const double alpha = rho / dot(p, q);
      axpby(alpha, p, 1, x);
      axpby(-alpha, q, 1, r);
      const double before = rho;
      rho = dot(r, r);
      axpby(1, r, rho / before, p);
    }
  }
};

}  // namespace halo

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  Kokkos::initialize(argc, argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int unknowns = argc > 1 ? std::atoi(argv[1]) : 100'000;
  const int iterations = argc > 2 ? std::atoi(argv[2]) : 3000;
  const int factor = argc > 3 ? std::atoi(argv[3]) : 1;
  if (unknowns < 200 || iterations < 1 || factor < 1 || unknowns > 1'000'000'000 / factor) {
    std::fprintf(stderr, "usage: halo [unknowns, from 200] [iterations] [factor for rank 0]\n");
    MPI_Abort(MPI_COMM_WORLD, 2);
  }

  halo::Solver solver{rank > 0 ? rank - 1 : MPI_PROC_NULL,
                      rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL,
                      rank == 0 ? factor * unknowns : unknowns};
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  Kokkos::Profiling::pushRegion("solve");
  solver.solve(iterations);
  Kokkos::Profiling::popRegion();
  const double seconds = MPI_Wtime() - start;
  double on_last = solver.mpi_seconds;
  MPI_Bcast(&on_last, 1, MPI_DOUBLE, ranks - 1, MPI_COMM_WORLD);
  if (rank == 0) {
    std::printf("%.6f s in all; in MPI %.6f s on rank 0, and %.6f s on rank %d\n", seconds,
                solver.mpi_seconds, on_last, ranks - 1);
  }
  Kokkos::finalize();
  MPI_Finalize();
}
