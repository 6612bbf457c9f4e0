// Advice and notes that rest on how a real Kokkos names its events.
#include <nlohmann/json.hpp>

#include "tests/code/sampled.hpp"
#include "tests/support/real_kokkos.hpp"

namespace ko_test {
namespace {

TEST_CASE("a copy that fills a View or changes its layout gets advice that fits") {
  for (const RealKokkos& kokkos : all_kokkoses()) {
    INFO(kokkos.name);
    const SampledRun work(kokkos.program("code_program"));
    work.run(SampledRun::recording({"copies"}), {{"OMP_NUM_THREADS", "1"}});
    const auto all =
        nlohmann::json::parse(work.output({"advise", "p.json", "--all", "--format", "json"}));
    std::map<std::string, std::string> actions;
    for (const auto& advice : all["advice"]) {
      if (advice["rule"] == "copy") actions[advice["subjects"][0]] = advice["action"];
    }
    CHECK_THAT(actions["small"], Has("only fill"));
    CHECK_THAT(actions["large"], Has("only fill"));
    CHECK_THAT(actions[""], Has("Give them labels"));
    CHECK_THAT(actions["rows"], Has("differ in layout"));
    CHECK_THAT(actions["other"], Has("std::swap"));
  }
}

TEST_CASE("two unlabelled lambdas of one function have two rows, or a note") {
  for (const RealKokkos& kokkos : all_kokkoses()) {
    INFO(kokkos.name);
    const SampledRun work(kokkos.program("code_program"));
    const bool share_row = work.record({"twins"}).kernels.size() == 1;
    CHECK(text::contains(work.output({"report", "p.json"}), "Unlabelled lambdas") == share_row);
  }
}

}  // namespace
}  // namespace ko_test
