// The recipes of docs/gpus.md under the real Nsight Systems, which needs no GPU for NVTX.
#include "tests/support/catch.hpp"
#include "tests/support/chain_run.hpp"

using namespace ko_test;

namespace {

std::vector<std::string> example() { return {in_build("bin/cg"), "100", "10"}; }

bool can_trace() {
  return !instrumented && run_program({"nsys", "--version"}).status == 0 &&
         run_program(example()).status == 0;
}

/// The table of ranges that nsys has seen, as CSV.
std::string trace(const std::string& list, Environment short_settings,
                  std::vector<std::string> command) {
  const Scratch scratch;
  short_settings["KOKKOS_TOOLS_LIBS"] = short_settings["KOKKOS_PROFILE_LIBRARY"] =
      library_list(list);
  command.insert(command.begin(),
                 {"nsys", "profile", "--trace=cuda,nvtx", "--sample=none", "-o", scratch / "run"});
  for (const std::string& word : example()) command.push_back(word);
  const Outcome traced = run_program(command, {settings(short_settings)});
  INFO(traced.out + traced.err);
  REQUIRE(traced.status == 0);
  return run_program({"nsys", "stats", "-r", "nvtx_sum", "-f", "csv", scratch / "run.nsys-rep"})
      .out;
}

}  // namespace

TEST_CASE("Nsight Systems shows the regions, and the kernels that the filter passes") {
  SKIP_UNLESS(can_trace(), "it needs nsys on PATH, the cg example, and no sanitizer");
  const std::string ranges = trace("filter;nsight", {{"FILTER_NAME", "dot"}}, {});
  CHECK_THAT(ranges, Has("solve") && Has("update") && Has("dot") && !Has("axpby"));
}

TEST_CASE("Nsight Systems starts its capture at a Kokkos region") {
  SKIP_UNLESS(can_trace(), "it needs nsys on PATH, the cg example, and no sanitizer");
  const std::string ranges =
      trace("nsight", {},
            {"--capture-range=nvtx", "--nvtx-capture=update@kokkos", "--capture-range-end=stop"});
  CHECK_THAT(ranges, Has("update") && Has("axpby") && !Has("spmv"));
}
