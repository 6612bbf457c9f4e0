// play_broken_stream NAME: sends that broken stream to the tools in KOKKOS_TOOLS_LIBS.
#include "tests/overlays/broken_streams.hpp"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  if (argc != 2) return 2;
  static const auto* kokkos = new ko_test::FakeKokkos({});
  ko_test::broken_streams().at(argv[1])(*kokkos);
  kokkos->finalize();
}
