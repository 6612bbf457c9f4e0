// Conjugate gradients with Kokkos Kernels on a five-point Laplacian. Prints the nanoseconds for
// each launch in its quickest batch of solves, and the seconds of all of them, which are the region
// `all solves`.
//
//   kernels_cg [grid side]
#include <KokkosBlas1_axpby.hpp>
#include <KokkosBlas1_dot.hpp>
#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>
#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

using Device = Kokkos::Device<Kokkos::Serial, Kokkos::HostSpace>;
using Matrix = KokkosSparse::CrsMatrix<double, int, Device, void, std::size_t>;
using Vector = Kokkos::View<double*, Kokkos::LayoutLeft, Device>;

constexpr int iterations = 25;
constexpr int launches_per_solve = 4 + 6 * iterations;

Matrix laplacian(int side) {
  std::vector<int> starts{0};
  std::vector<int> columns;
  std::vector<double> values;
  for (int row = 0; row < side * side; ++row) {
    for (const int column : {row - side, row - 1, row, row + 1, row + side}) {
      const bool in_line = column / side == row / side || column % side == row % side;
      if (column < 0 || column >= side * side || !in_line) continue;
      columns.push_back(column);
      values.push_back(column == row ? 4 : -1);
    }
    starts.push_back(static_cast<int>(columns.size()));
  }
  return {"A",           side * side,   side * side,   values.size(),
          values.data(), starts.data(), columns.data()};
}

struct Solver {
  explicit Solver(int side)
      : matrix(laplacian(side)),
        b("b", matrix.numRows()),
        x("x", matrix.numRows()),
        r("r", matrix.numRows()),
        p("p", matrix.numRows()),
        product("product", matrix.numRows()) {
    for (int i = 0; i < matrix.numRows(); ++i) b(i) = 1 + i % 7;
  }

  double solve() const {
    KokkosBlas::axpby(0.0, b, 0.0, x);
    KokkosBlas::axpby(1.0, b, 0.0, r);
    KokkosBlas::axpby(1.0, b, 0.0, p);
    double squared = KokkosBlas::dot(r, r);
    for (int i = 0; i < iterations; ++i) {
      KokkosSparse::spmv("N", 1.0, matrix, p, 0.0, product);
      const double step = squared / KokkosBlas::dot(p, product);
      KokkosBlas::axpy(step, p, x);
      KokkosBlas::axpy(-step, product, r);
      const double previous = squared;
      squared = KokkosBlas::dot(r, r);
      KokkosBlas::axpby(1.0, r, squared / previous, p);
    }
    return squared;
  }

  Matrix matrix;
  Vector b, x, r, p, product;
};

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Solver solver(argc > 1 ? std::max(8, std::atoi(argv[1])) : 20);
  constexpr int solves_per_batch = 100;
  double quickest = 1e9;
  double residual = 0;
  Kokkos::Profiling::pushRegion("all solves");
  const Kokkos::Timer whole;
  for (int batch = 0; batch < 30; ++batch) {
    const Kokkos::Timer timer;
    for (int i = 0; i < solves_per_batch; ++i) residual = solver.solve();
    quickest = std::min(quickest, timer.seconds());
  }
  const double seconds = whole.seconds();
  Kokkos::Profiling::popRegion();
  std::printf("%.1f ns a launch, %.6f s in all, squared residual %.3e\n",
              quickest * 1e9 / (solves_per_batch * launches_per_solve), seconds, residual);
  std::fflush(stdout);
}
