// A CUDA program that has loaded the driver, and neither a shared CUDA runtime nor CUPTI.
#include "tests/support/fake_kokkos.hpp"
#include "tests/support/stand_ins.hpp"

int main() {  // NOLINT(bugprone-exception-escape)
  ko_test::load_stand_in_driver();
  const ko_test::FakeKokkos kokkos({});
  kokkos.launch("k");
  kokkos.finalize();
}
