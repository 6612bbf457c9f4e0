// Memory, sections and metadata in the profile.
#include <malloc.h>

#include "tests/sampler/whole_run.hpp"

namespace ko_test {
namespace {

using LabelList = std::vector<std::pair<std::string, std::uint64_t>>;

LabelList at_peak(const profile::Memory& memory) {
  LabelList labels;
  for (const profile::LabelBytes& label : memory.at_peak)
    labels.emplace_back(label.label, label.bytes);
  return labels;
}

TEST_CASE("the peak of a memory space has its regions, and the labels that were live then") {
  const WholeRun run = run_whole("sampler", {}, [](const FakeKokkos& kokkos) {
    kokkos.deallocate("Kokkos::scratch from before the tool", 0x99, 4096);
    kokkos.allocate("mesh", 0x10, 1000);
    kokkos.push("setup");
    kokkos.allocate("work", 0x20, 300);
    kokkos.allocate("work", 0x30, 200);
    kokkos.deallocate("work", 0x20, 300);
    kokkos.pop();
    kokkos.deallocate("mesh", 0x10, 1000);
    kokkos.allocate("later", 0x10, 1200);
    kokkos.call("allocate_data", space("Cuda"), "x", reinterpret_cast<const void*>(0x10),
                std::uint64_t{64});
  });
  REQUIRE(run.all.memory.size() == 2);
  const profile::Memory& host = run.all.memory[0];
  CHECK((host.space == "Host" && host.peak_bytes == 1500 && host.peak_regions == Lines{"setup"}));
  CHECK(at_peak(host) == LabelList{{"mesh", 1000}, {"work", 500}});
  CHECK(run.all.memory[1].peak_bytes == 64);
  const auto& label =
      only(run.all.allocations, [](const auto& row) { return row.label == "work"; });
  CHECK((label.allocations == 2 && label.bytes == 500));
  CHECK_THAT(run.err, Has("Peak memory: Host 1.50 kB, Cuda 64 B."));
}

TEST_CASE("a program that has replaced an allocation callback gets a note about its memory") {
  const std::string replaced = GENERATE("none", "both", "free");
  const WholeRun run = run_whole("sampler", {}, [&](const FakeKokkos& kokkos) {
    kokkos.allocate("from before", 0x10, 1000);
    for (int i = 0; i < 100; ++i) {
      const auto address = 0x100 + static_cast<std::uintptr_t>(i);
      if (replaced != "both") kokkos.allocate("x", address, 1'000'000);
      kokkos.launch("Kokkos::View::initialization [x]", serial);
      if (replaced == "none") kokkos.deallocate("x", address, 1'000'000);
    }
  });
  CAPTURE(replaced, run.err);
  CHECK(occurrences(run.err, "Memory is missing from the figures: 100 Views") ==
        (replaced == "both" ? 1 : 0));
  CHECK(occurrences(run.err, "Peak memory may be too high: 101 of 101") ==
        (replaced == "free" ? 1 : 0));
}

TEST_CASE("a section that spans two regions has its calls and its time") {
  const char* list = GENERATE("sampler", "sampler;a");
  const WholeRun run = run_whole(list, {}, [](const FakeKokkos& kokkos) {
    const std::uint32_t unused = kokkos.create_section("unused");
    const std::uint32_t coupling = kokkos.create_section("coupling");
    for (int i = 0; i < 20; ++i) {
      kokkos.push("fluid");
      work(5 * ms);
      kokkos.call("start_profile_section", coupling);
      work(10 * ms);
      kokkos.pop();
      kokkos.push("solid");
      work(15 * ms);
      kokkos.call("stop_profile_section", coupling);
      kokkos.pop();
    }
    kokkos.call("stop_profile_section", coupling);
    for (int i = 0; i < 2; ++i) kokkos.call("destroy_profile_section", unused);
  });
  REQUIRE(run.all.sections.size() == 1);
  CHECK((run.all.sections[0].name == "coupling" && run.all.sections[0].calls == 20));
  CHECK(run.all.sections[0].seconds.value() == Approx(0.5).epsilon(1e-3));
  CHECK_THAT(run.err, Has("coupling"));
  if (std::string(list) == "sampler") return;
  CHECK(run.after("a start_profile_section ") == Lines(20, "102"));
  CHECK(run.after("a destroy_profile_section ") == Lines{"101"});
}

TEST_CASE("metadata keeps the last value of each key, and reaches the tool") {
  const WholeRun run = run_whole("sampler;a", {}, [](const FakeKokkos& kokkos) {
    kokkos.call("declare_metadata", "Kokkos Version", "4.7.1");
    kokkos.call("declare_metadata", "mesh", "coarse");
    kokkos.call("declare_metadata", "mesh", "\"fine\"\n");
  });
  CHECK(run.all.metadata == Environment{{"Kokkos Version", "4.7.1"}, {"mesh", "\"fine\"\n"}});
  CHECK(run.after("a declare_metadata ").size() == 3);
}

TEST_CASE("past MAX_ROWS each table counts the rest under other, and the totals stay exact") {
  const WholeRun run =
      run_whole("sampler", {{"SAMPLER_MAX_ROWS", "3"}}, [](const FakeKokkos& kokkos) {
        kokkos.push("main");
        for (char letter = 'a'; letter <= 'j'; ++letter) {
          const std::string name(1, letter);
          region_for(kokkos, 1 * ms, name);
          kokkos.begin_copy(name.c_str());
          kokkos.end_copy();
          kokkos.fence(name.c_str());
          kokkos.allocate(name.c_str(), static_cast<std::uintptr_t>(letter), 100);
          kokkos.call("start_profile_section", kokkos.create_section(name.c_str()));
        }
        kokkos.pop();
      });
  const auto is_other = [](const auto& row) { return row.label == "(other)"; };
  check_sums(run.all);
  CHECK(run.all.regions.size() == 4);
  CHECK(run.region({"main", "(other)"}).calls == 8);
  CHECK(run.region({"main", "(other)"}).seconds.value() == Approx(8 * ms).epsilon(0.01));
  CHECK(only(run.all.copies, is_other).bytes == 448);
  CHECK(only(run.all.allocations, is_other).allocations == 7);
  CHECK(at_peak(run.all.memory.at(0)) ==
        LabelList{{"a", 100}, {"b", 100}, {"c", 100}, {"(other)", 700}});
  CHECK(run.all.fences.size() == 5);
  CHECK(run.all.sections.size() == 4);
  CHECK(occurrences(run.err, "KOKKOS_TOOLS_SAMPLER_MAX_ROWS=3") == 3);
}

TEST_CASE("a million region names, labels, sections or live allocations take under 100 MB") {
  SKIP_UNLESS(!instrumented, "sanitizers use memory of their own");
  const std::string what =
      GENERATE("regions", "labels", "sections", "live", "live labels", "Views");
  malloc_trim(0);  // The run is forked, and would begin with the memory of the last one's profile.
  const WholeRun run =
      run_whole("sampler", {{"SAMPLER_WATCH", "on"}},
                [&](const FakeKokkos& kokkos) {
                  for (int i = 0; i < 1'000'000; ++i) {
                    const std::string name = what == "live" ? "x" : lettered(i);
                    const auto address = (static_cast<std::uintptr_t>(i) + 1) * 64;
                    if (what == "regions") {
                      region_for(kokkos, 0, name);
                    } else if (what == "sections") {
                      kokkos.call("start_profile_section", kokkos.create_section(name.c_str()));
                    } else {
                      kokkos.allocate(name.c_str(), address);
                      if (what == "Views")
                        kokkos.launch("Kokkos::View::initialization [" + name + "]", serial);
                      if (what == "labels" || what == "Views")
                        kokkos.deallocate(name.c_str(), address);
                    }
                  }
                },
                {});
  INFO(what);
  std::uint64_t counted = 0;
  for (const profile::Region& row : run.all.regions) counted += row.calls;
  for (const profile::Section& row : run.all.sections) counted += row.calls;
  for (const profile::Allocation& row : run.all.allocations) counted += row.allocations;
  CHECK(counted == 1'000'000);
  if (what.rfind("live", 0) == 0) CHECK(run.all.memory.at(0).peak_bytes == 8'000'000);
  CHECK(run.peak_megabytes < 100);
}

}  // namespace
}  // namespace ko_test
