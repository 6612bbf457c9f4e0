// The advice on memory that grows, and on Views whose pages fault again and again.
#include "tests/advice/advised_run.hpp"
#include "tests/cli/support.hpp"
#include "tests/sampler/whole_run.hpp"

namespace ko_test {
namespace {

/// The advice for 1000 steps of 100 ms.
std::vector<GivenAdvice> growth_in(const std::function<void(const FakeKokkos&, int)>& step) {
  const auto program = [&](const Machine& machine) {
    for (int i = 0; i < 1000; ++i) {
      step(machine.kokkos(), i);
      machine.host_kernel("k", 0.1);
    }
  };
  return advise(program).of_rule("memory-growth");
}

TEST_CASE("a label that grows in every step is named, with its rate and its live Views") {
  const std::vector<GivenAdvice> advice = growth_in([](const FakeKokkos& kokkos, int step) {
    if (step == 100) kokkos.allocate("mesh", 1, 5'000'000'000);
    kokkos.allocate("work", 2, 50'000'000);
    kokkos.deallocate("work", 2, 50'000'000);
    kokkos.allocate("saved", 10 + step, 1'000'000);
    // The program frees them all before it ends.
    for (int i = 0; step == 999 && i < 1000; ++i) kokkos.deallocate("saved", 10 + i, 1'000'000);
  });
  REQUIRE(advice.size() == 1);
  CHECK(advice[0].subjects == Lines{"saved"});
  CHECK_THAT(advice[0].evidence, Has("by 36.0 GB an hour") && Has("1.00 GB in 1000 live Views"));
  CHECK(advice[0].saving == 0);
}

TEST_CASE("Views that each have their own label are named as the growth of their space") {
  const std::vector<GivenAdvice> advice = growth_in([](const FakeKokkos& kokkos, int step) {
    kokkos.allocate(lettered(step).c_str(), 1 + step, 1'000'000);
  });
  REQUIRE(advice.size() == 1);
  CHECK(advice[0].subjects == Lines{"Host"});
  CHECK_THAT(advice[0].evidence, Has("by 36.0 GB an hour"));
}

TEST_CASE("memory that stops growing, or is freed in each step, is no growth") {
  const int last = GENERATE(300, 600);
  CHECK(growth_in([&](const FakeKokkos& kokkos, int step) {
          if (step < last) kokkos.allocate("matrix", 10 + step, 1'000'000);
          const std::string label = "step " + std::to_string(step);
          kokkos.allocate(label.c_str(), 1, 1'000'000);
          kokkos.deallocate(label.c_str(), 1, 1'000'000);
        }).empty());
}

TEST_CASE("a leak outside Kokkos is named as the growth of the process") {
  SKIP_UNLESS(!instrumented, "a sanitizer's own memory grows too");
  const bool leaks = GENERATE(true, false);
  const std::vector<GivenAdvice> advice = growth_in([&](const FakeKokkos&, int) {
    static std::vector<std::string> kept;
    if (!leaks) kept.clear();
    kept.emplace_back(100'000, 'x');
  });
  REQUIRE(advice.size() == (leaks ? 1 : 0));
  if (leaks) CHECK_THAT(advice[0].evidence, Has("resident memory grows") && Has(" GB an hour"));
}

TEST_CASE("a View that is not initialized is worth keeping if its pages fault in each step") {
  const auto advice_with = [](std::uint64_t bytes, std::uint64_t faults) {
    Profile run = balanced(whole_profile_of({host_kernel("fill", 10)}));
    run.allocations = {{{}, "Host", "work", 500, 500 * bytes, false, bytes}};
    auto& process = run.process.emplace();
    process.page_faults = faults;
    process.system_seconds = 8;
    process.peak_resident_bytes = 400'000'000;
    const Workspace folder;
    folder.save("p.json", run);
    return advise(folder / "p.json").of_rule("reuse-view");
  };
  // The second count is that of huge pages.
  for (const std::uint64_t faults : {4'900'000, 10'000}) {
    const std::vector<GivenAdvice> advice = advice_with(40'000'000, faults);
    REQUIRE(advice.size() == 1);
    CHECK(advice[0].saving == Approx(8));
    CHECK_THAT(advice[0].evidence, Has("page faults"));
  }
  CHECK(advice_with(4'000'000, 600'000).at(0).upper_bound);
  // The allocator keeps these blocks, so the system time has another cause.
  CHECK(advice_with(4'000'000, 90'000).empty());
}

}  // namespace
}  // namespace ko_test
