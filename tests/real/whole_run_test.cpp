// The whole run's tables under real versions of Kokkos, against a tool that sees every event.
#include <sstream>

#include "support/text.hpp"
#include "tests/real/exact_counts.hpp"
#include "tests/support/real_kokkos.hpp"

namespace ko_test {
namespace {

WholeRun run_phases(const RealKokkos& kokkos, const std::string& list) {
  const Scratch folder;
  const Environment settings{{"SAMPLER_OUTPUT", folder / "p.json"},
                             {"RECORDER_LOG", folder / "log"},
                             {"RECORDER_FENCING", "off"}};
  const Outcome outcome =
      run_program({kokkos.program("phases")}, {kokkos.with_list(list, settings)});
  WholeRun run{{{outcome, read_log(folder / "log")}, read_file(folder / "p.json"), {}}, {}};
  if (!run.text.empty()) run.all = profile::parse(run.text);
  return run;
}

TEST_CASE("a real program's regions, kernels, copies and sections are complete, and add up") {
  for (const RealKokkos& kokkos : all_kokkoses()) {
    INFO(kokkos.name);
    const WholeRun run = run_phases(kokkos, "sampler");
    check_sums(run.all);
    double least = 0;
    double most = 0;
    std::istringstream(run.out) >> least >> most;
    CHECK((least > 0.05 && least <= run.region({"assemble"}).seconds.value()));
    CHECK(run.region({"assemble"}).seconds.value() <= most);
    CHECK(run.region({"assemble"}).host_seconds.value() >= 0.05);
    CHECK(run.region({"step"}).calls == 200);
    const auto& copy = only(run.all.copies, [](const auto& row) { return row.label == "saved"; });
    CHECK((copy.calls == 200 && copy.bytes == 16'000'000 && copy.regions == Lines{"step"}));
    CHECK(run.all.sections.at(0).calls == 200);
    CHECK(run.all.metadata.count("Kokkos Version") == 1);
    CHECK(run.all.memory.at(0).at_peak.at(0).label == "scratch");
    CHECK(run.all.open.empty());
    CHECK(counts_in(run.all) == counts_in(run_phases(kokkos, "a").log));
    // Kokkos 3.4 sends no fence events, so under it the line above says nothing about fences.
    // lightning_test.cpp counts them without a peer.
    CHECK(run.all.fences.empty() == (run.all.metadata.at("Kokkos Version") == "3.4.1"));
  }
}

TEST_CASE("the peak of memory is that of space-time-stack") {
  const auto stack = peer("lib/libkp_space_time_stack.so");
  SKIP_UNLESS(stack && !instrumented, "no space-time-stack in KOKKOS_OVERLAYS_PEERS");
  for (const RealKokkos& kokkos : all_kokkoses()) {
    INFO(kokkos.name);
    const auto bytes =
        static_cast<double>(run_phases(kokkos, "sampler").all.memory.at(0).peak_bytes);
    CHECK_THAT(run_phases(kokkos, *stack).out,
               Has("MAX MEMORY ALLOCATED: " +
                   kokkos_overlays::support::format_fixed(bytes / 1024, 1) + " kB"));
  }
}

}  // namespace
}  // namespace ko_test
