// Where the wall time went: the breakdown, regions, fences and copies.
#include "tests/sampler/whole_run.hpp"

#include <random>

namespace ko_test {
namespace {

/// Within what the readings of the fake clock add.
auto near(double seconds) { return Approx(seconds).epsilon(0.005).margin(2 * us); }

void fence_for(const FakeKokkos& kokkos, double seconds, const char* name = "wait") {
  std::uint64_t id = 0;
  kokkos.callbacks().begin_fence(name, cuda, &id);
  work(seconds);
  kokkos.callbacks().end_fence(id);
}

TEST_CASE("a region of host code with no kernel leads the profile and the summary") {
  const char* mode = GENERATE("budget", "nth", "random", "per-kernel");
  const WholeRun run = run_whole("sampler", {{"SAMPLER_MODE", mode}}, [](const FakeKokkos& kokkos) {
    region_for(kokkos, 500 * ms, "assemble");
    kokkos.push("solve");
    for (int i = 0; i < 23; ++i) launch_for(kokkos, 1 * ms);
    kokkos.pop();
  });
  check_sums(run.all);
  CHECK(run.breakdown().host == near(500 * ms));
  CHECK(run.breakdown().kernels == near(23 * ms));
  CHECK(run.region({"assemble"}).host_seconds.value() == near(500 * ms));
  CHECK(run.region({"solve"}).seconds.value() == near(23 * ms));
  CHECK(run.region({"solve"}).host_seconds.value() < 10 * us);
  CHECK(run.all.open.empty());
  CHECK_THAT(run.err,
             Has("Wall time 523 ms: host code 95.6%, kernels 4.4%") &&
                 Has("95.6%               exact          1     500 ms  assemble (100% host"));
}

TEST_CASE("each moment belongs to the innermost span, and a fence in a copy to the copy") {
  const WholeRun run = run_whole("sampler", {}, [](const FakeKokkos& kokkos) {
    kokkos.push("step");
    for (int i = 0; i < 20; ++i) {
      work(1 * ms);
      kokkos.begin_copy("x");
      fence_for(kokkos, 2 * ms, "in copy");
      launch_for(kokkos, 4 * ms, "fill");
      kokkos.end_copy();
      const std::uint64_t id = kokkos.begin("dot", serial, Kind::parallel_reduce);
      work(8 * ms);
      fence_for(kokkos, 16 * ms, "result");
      kokkos.end(id, Kind::parallel_reduce);
    }
    kokkos.pop();
  });
  check_sums(run.all);
  CHECK(run.breakdown().host == near(20 * ms));
  CHECK(run.breakdown().copies == near(40 * ms));
  CHECK(run.breakdown().kernels == near(240 * ms));
  CHECK(run.breakdown().fences == near(320 * ms));
  REQUIRE(run.all.fences.size() == 1);
  const profile::Fence& fence = run.all.fences[0];
  CHECK((fence.name == "result" && fence.backend == "Cuda" && fence.regions == Lines{"step"}));
  CHECK(fence.calls == 20);
  REQUIRE(run.all.copies.size() == 1);
  const profile::Copy& copy = run.all.copies[0];
  CHECK((copy.from == "Host" && copy.to == "Cuda" && copy.label == "x"));
  CHECK((copy.calls == 20 && copy.bytes == 1280));
  CHECK(copy.seconds.value() == near(120 * ms));
  CHECK(run.kernel("dot").seconds.value() == near(480 * ms));
  CHECK(run.kernel("dot").self_seconds.value() == near(160 * ms));
}

TEST_CASE("a kernel within a kernel counts once, and the outer one is marked") {
  const WholeRun run = run_whole("sampler", {}, [](const FakeKokkos& kokkos) {
    for (int i = 0; i < 1000; ++i) {
      const std::uint64_t outer = kokkos.begin("outer", openmp);
      launch_for(kokkos, 500 * us, "inner");
      kokkos.end(outer);
    }
  });
  check_sums(run.all);
  CHECK(run.breakdown().kernels == near(0.5));
  CHECK(run.kernel("outer").seconds.value() > run.kernel("inner").seconds.value());
  CHECK(run.kernel("outer").nested_seconds == near(0.5));
  CHECK(run.kernel("outer").holds_kernels);
  CHECK_FALSE(run.kernel("inner").holds_kernels);
  CHECK_THAT(run.err, Has("outer (holds kernels)"));
}

TEST_CASE("in mode budget a span of 20 us is timed on every call, over a tool too") {
  const char* list = GENERATE("sampler", "sampler;empty");
  const WholeRun run = run_whole(list, {{"SAMPLER_MODE", "budget"}}, [](const FakeKokkos& kokkos) {
    std::mt19937 random(1);
    const auto about_20_us = [&] { return (18 + static_cast<double>(random() % 5)) * us; };
    for (int i = 0; i < 5000; ++i) {
      launch_for(kokkos, about_20_us());
      region_for(kokkos, about_20_us(), "r");
      fence_for(kokkos, about_20_us());
      kokkos.begin_copy();
      work(about_20_us());
      kokkos.end_copy();
    }
  });
  for (const profile::Timed* row : std::initializer_list<const profile::Timed*>{
           &run.kernel("k"), &run.region({"r"}), &run.all.fences.at(0), &run.all.copies.at(0)}) {
    CHECK(row->samples == 5000);
    CHECK(row->seconds.value() == Approx(0.1).epsilon(0.01));
    CHECK((row->seconds_low == row->seconds && row->seconds_high == row->seconds));
  }
}

TEST_CASE("shorter spans are sampled, counted exactly and estimated within their interval") {
  const auto program = [](const FakeKokkos& kokkos) {
    for (int i = 0; i < 100'000; ++i) {
      kokkos.push("r");
      work((i % 2 == 0 ? 1 : 3) * us);
      launch_for(kokkos, (1 + i % 5) * us);
      kokkos.pop();
      work(1 * us);
    }
  };
  constexpr double region_seconds = 0.5;
  constexpr int seeds = 20;
  int covered = 0;
  double kernel_seconds = 0;
  for (int seed = 1; seed <= seeds; ++seed) {
    const WholeRun run = run_whole("sampler", {{"SAMPLER_SEED", std::to_string(seed)}}, program);
    check_sums(run.all);
    const profile::Region& region = run.region({"r"});
    CHECK(region.calls == 100'000);
    CHECK(region.samples < 5000);
    CHECK(region.seconds.value() == Approx(region_seconds).epsilon(0.03));
    CHECK(run.all.cost_seconds < 0.001);
    if (region.seconds_low < region_seconds && region_seconds < region.seconds_high) ++covered;
    kernel_seconds += run.kernel("k").seconds.value() / seeds;
  }
  CHECK(covered >= 16);
  CHECK(kernel_seconds == Approx(0.3).epsilon(0.007));
}

TEST_CASE("a span that becomes long is timed on every call from then on") {
  const WholeRun run = run_whole("sampler", {}, [](const FakeKokkos& kokkos) {
    for (int i = 0; i < 100'000; ++i) launch_for(kokkos, 1 * us);
    for (int i = 0; i < 10'000; ++i) launch_for(kokkos, 100 * us);
  });
  CHECK(run.kernel("k").samples > 10'000);
  CHECK(run.kernel("k").seconds.value() == Approx(1.1).epsilon(0.03));
}

TEST_CASE("no time or bound of a host thread passes the wall time, even if a sample loses its core",
          "[threads]") {
  const char* mode = GENERATE("budget", "nth");
  const WholeRun run = run_whole("sampler", {{"SAMPLER_MODE", mode}}, [](const FakeKokkos& kokkos) {
    int stalls = 0;
    bool timed = false;
    for (int i = 0; i < 100'000; ++i) {
      const std::uint64_t readings = clock_readings();
      const std::uint64_t id = kokkos.begin("k", serial);
      // The launch after a timed one may read the clock only for the gap between them.
      timed = !timed && clock_readings() != readings;
      work(timed && i > 50'000 && stalls++ < 6 ? 30 * ms : 1 * us);
      kokkos.end(id);
    }
  });
  check_sums(run.all);
  CHECK(run.kernel("k").slowest_seconds.value() == near(30 * ms));
  CHECK(run.kernel("k").seconds_high.value() <= run.all.wall_seconds);
}

TEST_CASE(
    "on a device the breakdown has the launch calls and the waits, and the rows the kernels") {
  SimulatedDevice device(jump_to);
  ChainOptions options = in_virtual_time();
  options.kokkos.fence = [&](std::uint32_t) { device.fence(); };
  const auto program = [&](const FakeKokkos& kokkos) {
    for (int i = 0; i < 2000; ++i) {
      kokkos.push("step");
      const std::uint64_t id = kokkos.begin("k");
      device.launch(500 * us);
      kokkos.end(id);
      kokkos.fence("end of step");
      kokkos.pop();
    }
  };
  const WholeRun run =
      run_whole("sampler", {{"SAMPLER_RATE", GENERATE("1", "7")}}, program, options);
  check_sums(run.all);
  CHECK(run.breakdown().kernels == Approx(2000 * SimulatedDevice::launch_latency).epsilon(0.05));
  CHECK(run.breakdown().fences == Approx(1).epsilon(0.02));
  CHECK(run.kernel("k").seconds.value() == near(2000 * SimulatedDevice::fenced_time(500 * us)));
  CHECK(run.region({"step"}).host_seconds.value() < 2 * ms);
  CHECK(only(run.all.fences, [](const auto& row) { return row.backend == "Cuda"; }).calls == 2000);
  REQUIRE(run.all.sample_waits.size() == 1);
  CHECK(run.all.sample_waits[0].calls == 2 * run.all.samples);
  CHECK_THAT(run.err, Has("kernel launches 0.5%") &&
                          Has("On the device, meanwhile: kernels 1.01 s") &&
                          !Has("do not explain"));
}

TEST_CASE("a wait that the device's rows do not explain shows under fences, with a note") {
  SimulatedDevice device(jump_to);
  ChainOptions options = in_virtual_time();
  options.kokkos.fence = [&](std::uint32_t) { device.fence(); };
  const auto program = [&](const FakeKokkos& kokkos) {
    for (int i = 1; i <= 5 * 4001; ++i) {
      const std::uint64_t id = kokkos.begin("step");
      device.launch(i % 4001 == 0 ? 200 * ms : 50 * us);
      kokkos.end(id);
      kokkos.fence();
    }
  };
  int missed = 0;
  for (const char* seed : {"1", "2", "3", "4"}) {
    const WholeRun run = run_whole("sampler", {{"SAMPLER_SEED", seed}}, program, options);
    const profile::Row& row = run.kernel("step");
    CHECK(run.breakdown().fences == Approx(2.1).epsilon(0.02));
    if (row.slowest_seconds < 1 * ms) {
      ++missed;
      CHECK_THAT(run.err, Has("the kernel rows do not explain it"));
    } else {
      CHECK((row.seconds_low.value() < 2.14 && row.seconds_high.value() > 2.14));
    }
  }
  CHECK(missed >= 2);
}

TEST_CASE("kernels that the program hides from the tool show as host code") {
  const WholeRun run = run_whole("sampler", {}, [](const FakeKokkos& kokkos) {
    for (int i = 0; i < 100; ++i) launch_for(kokkos, 20 * us);
    work(508 * ms);
  });
  CHECK(run.breakdown().kernels == near(2 * ms));
  CHECK(run.breakdown().host == near(508 * ms));
}

TEST_CASE("a region that is open at the end has its time so far, and is listed as open") {
  const WholeRun run = run_whole("sampler", {}, [](const FakeKokkos& kokkos) {
    kokkos.push("main");
    region_for(kokkos, 1, "step");
    kokkos.push("step");
    work(2);
  });
  check_sums(run.all);
  CHECK(run.region({"main"}).seconds_low.value() == near(3));
  CHECK(run.region({"main", "step"}).seconds.value() == near(3));
  REQUIRE(run.all.open.size() == 2);
  CHECK((run.all.open[1].name == "step" && run.all.open[1].regions == Lines{"main"}));
  CHECK(run.all.open[1].seconds.value() == near(2));
}

TEST_CASE("a kernel whose end an exception skipped does not take the time that follows") {
  const int exceptions = GENERATE(1, 50);
  const bool in_region = GENERATE(false, true);
  const WholeRun run = run_whole("sampler", {}, [&](const FakeKokkos& kokkos) {
    for (int i = 0; i < exceptions; ++i) {
      if (in_region) kokkos.push("scoped");
      kokkos.begin("thrower", serial);
      if (in_region) kokkos.pop();
      region_for(kokkos, 10 * ms, "recover");
      launch_for(kokkos, 1 * ms, "after");
    }
  });
  check_sums(run.all);
  CHECK(run.breakdown().kernels == near(exceptions * ms));
  CHECK(run.kernel("after").launches == static_cast<std::uint64_t>(exceptions));
  CHECK_FALSE(run.kernel("thrower").holds_kernels);
  CHECK(run.region({"recover"}).seconds.value() == near(exceptions * 10 * ms));
}

TEST_CASE(
    "a region that outlasts the kernel in which it began keeps its time, as does the kernel") {
  const WholeRun run = run_whole("sampler", {}, [](const FakeKokkos& kokkos) {
    for (int i = 0; i < 10; ++i) {
      const std::uint64_t id = kokkos.begin("k", serial);
      work(1 * ms);
      kokkos.push("r");
      kokkos.end(id);
      work(5 * ms);
      kokkos.pop();
      launch_for(kokkos, 2 * ms, "next");
    }
  });
  check_sums(run.all);
  CHECK(run.kernel("k").seconds.value() == near(10 * ms));
  CHECK(run.region({"r"}).seconds.value() == near(50 * ms));
  CHECK(run.breakdown().kernels == near(30 * ms));
}

TEST_CASE("one lost end of a kernel that holds others changes none of the times around it") {
  const WholeRun run = run_whole("sampler", {}, [](const FakeKokkos& kokkos) {
    for (int i = 0; i < 10; ++i) {
      kokkos.push("step");
      const std::uint64_t outer = kokkos.begin("outer", openmp);
      launch_for(kokkos, 50 * ms, "inner");
      if (i != 4) kokkos.end(outer);
      launch_for(kokkos, 20 * ms, "other");
      kokkos.pop();
    }
  });
  check_sums(run.all);
  CHECK(run.kernel("inner").seconds.value() == near(500 * ms));
  CHECK(run.kernel("other").seconds.value() == near(200 * ms));
  CHECK(run.kernel("outer").seconds.value() == near(450 * ms));
  CHECK(run.kernel("outer").nested_seconds == near(450 * ms));
  CHECK(run.breakdown().kernels == near(700 * ms));
}

TEST_CASE("a copy whose end an exception skipped hides no later fence") {
  const WholeRun run = run_whole("sampler", {}, [](const FakeKokkos& kokkos) {
    kokkos.begin_copy();
    for (int i = 0; i < 20; ++i) fence_for(kokkos, 20 * ms);
  });
  check_sums(run.all);
  CHECK(run.all.fences.at(0).calls == 20);
  CHECK(run.breakdown().fences == near(400 * ms));
}

TEST_CASE("each of many short threads is counted, though they use one table in turn") {
  const WholeRun run = run_whole("sampler", {}, [](const FakeKokkos& kokkos) {
    for (int i = 0; i < 300; ++i) on_threads(1, [&](int) { launch_for(kokkos, 1e-7); });
  });
  CHECK(run.all.threads == 301);
}

TEST_CASE("the breakdown is the first thread's, and another's regions end with that thread",
          "[threads]") {
  const WholeRun run = run_whole("sampler", {}, [](const FakeKokkos& kokkos) {
    for (int i = 0; i < 2; ++i) {
      on_threads(1, [&](int) {
        kokkos.push("left open");
        launch_for(kokkos, 0.25, "worker");
      });
      launch_for(kokkos, 1, "main");
    }
  });
  CHECK(run.all.threads == 3);
  CHECK(run.breakdown().kernels == near(2));
  CHECK(run.breakdown().host == near(0.5));
  CHECK(run.kernel("worker").seconds.value() == near(0.5));
  CHECK(run.region({"left open"}).seconds.value() == near(0.5));
  CHECK(run.all.open.empty());
}

TEST_CASE("host kernels of two threads on instances with one id are each timed in full",
          "[threads]") {
  const auto program = [](const FakeKokkos& kokkos) {
    for (int i = 0; i < 500; ++i) {
      const std::uint64_t id = kokkos.begin("first", openmp);
      on_threads(1, [&](int) {
        const std::uint64_t other = kokkos.begin("second", openmp);
        work(100 * us);
        kokkos.end(other);
      });
      kokkos.end(id);
    }
  };
  const WholeRun run =
      run_whole("sampler", {{"SAMPLER_MODE", GENERATE("budget", "per-kernel")}}, program);
  for (const char* name : {"first", "second"}) {
    CHECK(run.kernel(name).seconds.value() == Approx(0.05).epsilon(0.01));
    CHECK(run.kernel(name).unused_samples == 0);
  }
}

TEST_CASE(
    "in any stream of events, however unbalanced, the counts are exact and the times add up") {
  const auto seed = GENERATE(range(0U, 12U));
  const auto play = [seed](const FakeKokkos* kokkos) {
    std::mt19937 random(seed);
    std::array<std::uint64_t, 3> counts{};
    std::vector<std::uint64_t> open;
    int depth = 0;
    for (int i = 0; i < 20'000; ++i) {
      const std::string name(1, static_cast<char>('a' + random() % 2));
      const auto action = random() % 100;
      const double seconds = random() % 50 == 0 ? 1 * ms : static_cast<double>(random() % 3) * us;
      const bool lose_end = seed % 2 == 1 && random() % 200 == 0;
      if (action < 15 && depth < 3) {
        ++depth, ++counts[0];
        if (kokkos != nullptr) kokkos->push(name);
      } else if (action < 35) {
        depth = std::max(0, depth - 1);
        if (kokkos != nullptr) kokkos->pop();
      } else if (action < 60 && open.size() < 2) {
        ++counts[1];
        open.push_back(kokkos != nullptr ? kokkos->begin(name, seed % 3 == 0 ? cuda : serial) : 0);
      } else if (action < 90 && !open.empty()) {
        if (kokkos != nullptr && !lose_end) kokkos->end(open.back());
        open.pop_back();
      } else if (action >= 90) {
        ++counts[2];
        if (kokkos == nullptr) continue;
        kokkos->begin_copy(name.c_str());
        work(seconds);
        if (!lose_end) kokkos->end_copy();
      }
      if (kokkos != nullptr) work(seconds);
    }
    return counts;
  };
  const WholeRun run = run_whole("sampler", {}, [&](const FakeKokkos& kokkos) { play(&kokkos); });
  std::array<std::uint64_t, 3> counts{0, run.all.launches, 0};
  for (const profile::Region& row : run.all.regions) counts[0] += row.calls;
  for (const profile::Copy& row : run.all.copies) counts[2] += row.calls;
  INFO("seed " << seed);
  CHECK(counts == play(nullptr));
  const profile::Breakdown& parts = run.breakdown();
  CHECK(parts.kernels + parts.fences + parts.copies + parts.host ==
        Approx(run.all.wall_seconds).epsilon(1e-9));
  for (const profile::Region& row : run.all.regions) {
    CHECK(row.seconds_high.value_or(0) <= run.all.wall_seconds * (1 + 1e-9));
  }
}

}  // namespace
}  // namespace ko_test
