// A program that is linked with -static and loads a tool as Kokkos does.
#include "tests/support/fake_kokkos.hpp"

int main() {  // NOLINT(bugprone-exception-escape)
  const ko_test::FakeKokkos kokkos({});
  kokkos.launch("k");
  kokkos.finalize();
}
