// The history, from the built sampler in virtual time to the report and the page.
#include "profile/history.hpp"

#include <unistd.h>

#include <csignal>
#include <random>

#include "tests/cli/page.hpp"
#include "tests/sampler/whole_run.hpp"

namespace ko_test {
namespace {

using profile::Window;
using profile::WindowKernel;

const WindowKernel& kernel_in(const Window& window, const std::string& name) {
  return only(window.kernels, [&](const WindowKernel& kernel) { return kernel.name == name; });
}

/// The windows cover the run without gaps, and hold each launch once.
void check_windows(const Profile& run) {
  REQUIRE(!run.history.empty());
  CHECK(run.history.size() <= 64);
  double end = 0;
  std::uint64_t launches = 0;
  for (const Window& window : run.history) {
    CHECK(window.start == std::exchange(end, window.end));
    CHECK(profile::seconds_of(window) == Approx(window.end - window.start).epsilon(1e-9));
    launches += window.launches;
  }
  CHECK(end == run.wall_seconds);
  CHECK(launches == run.launches);
}

/// A solver of 10 s, in which `spmv` becomes three times slower after 6 s.
WholeRun slowing_solver(bool on_device, const Environment& settings = {}) {
  SimulatedDevice device(jump_to);
  ChainOptions options = in_virtual_time();
  if (on_device) options.kokkos.fence = [&](std::uint32_t) { device.fence(); };
  const auto program = [&](const FakeKokkos& kokkos) {
    std::mt19937 random(1);
    std::uniform_real_distribution<double> noise(0.9, 1.1);
    const auto launch = [&](const char* name, double seconds) {
      const std::uint64_t id = kokkos.begin(name, on_device ? cuda : serial);
      on_device ? device.launch(seconds * noise(random)) : work(seconds * noise(random));
      kokkos.end(id);
    };
    for (const double start = now(); now() < start + 9.99;) {
      kokkos.push("step");
      launch("assemble", 900 * us);
      launch("spmv", (now() < start + 6 ? 200 : 600) * us);
      for (int i = 0; i < 4; ++i) launch("axpy", 5 * us);
      if (on_device) kokkos.fence();
      work(280 * us);
      kokkos.pop();
    }
  };
  return run_whole("sampler", settings, program, options);
}

std::string by_time(const std::string& profile_text, const Words& more = {}) {
  const Workspace folder;
  folder.save("p.json", profile_text);
  return folder.output(Words{"report", "p.json", "--by", "time"} + more);
}

WindowKernel timed(const std::string& name, double seconds, std::uint64_t launches = 100) {
  return {
      {{launches, seconds, seconds, seconds}, launches, seconds / static_cast<double>(launches)},
      name,
      "Serial"};
}

/// A rank whose windows end at `ends`, each with the same kernels.
Profile rank_with(const std::vector<double>& ends, const std::vector<WindowKernel>& kernels,
                  std::uint64_t rank = 0, std::uint64_t ranks = 1) {
  Profile run = balanced(whole_profile_of({host_kernel("k", 0.5)}, rank, ranks), ends.back() - 0.5);
  for (const double end : ends) {
    const double start = run.history.empty() ? 0 : run.history.back().end;
    run.history.push_back({{}, start, end, 100, {0, 0, 0, end - start}, kernels, {}, true, true});
  }
  return run;
}

TEST_CASE("a kernel that becomes three times slower shows when, in the history and the report",
          "[threads]") {
  const bool on_device = GENERATE(false, true);
  const Environment settings = GENERATE(Environment{}, Environment{{"SAMPLER_RATE", "11"}},
                                        Environment{{"SAMPLER_FLUSH", "0"}});
  const WholeRun run = slowing_solver(on_device, settings);
  INFO(on_device << " " << Catch::Detail::stringify(settings));
  check_windows(run.all);
  REQUIRE(run.all.history.size() == 10);
  for (const Window& window : run.all.history) {
    const bool late = window.start > 5.5;
    const WindowKernel& spmv = kernel_in(window, "spmv");
    CHECK(spmv.mean_seconds.value() == Approx((late ? 600 : 200) * us).epsilon(0.1));
    CHECK(spmv.seconds.value() == Approx(late ? 0.333 : 0.143).epsilon(0.1));
    // On the host, this kernel is too short to be timed on every launch.
    const WindowKernel& axpy = kernel_in(window, "axpy");
    if (!on_device)
      CHECK((axpy.samples < axpy.calls / 2 && axpy.mean_seconds == Approx(5 * us).epsilon(0.05)));
    CHECK(window.breakdown.host == Approx(late ? 0.156 : 0.2).epsilon(0.05));
    CHECK((on_device ? window.breakdown.fences : window.breakdown.kernels) > 0.75);
    CHECK(window.regions.at(0).seconds.value() == Approx(1).epsilon(0.02));
  }
  const std::string table = by_time(run.text);
  CHECK_THAT(squeezed(table), Catch::Matches(".*Kernel 'spmv' became (2.9|3.0|3.1) times slower at "
                                             "about 0:06, 60% into the run.*"));
  CHECK(occurrences(table, "Kernel '") == 1);
  CHECK(text::contains(table, " us*") == on_device);
  CHECK(line_starting(table, "K1") == "K1 spmv");
}

TEST_CASE("the page's chart shows when a kernel became slower, and which") {
  SKIP_UNLESS(!browser().empty(), "no Chromium");
  const Workspace folder;
  folder.save("run/p.json", slowing_solver(GENERATE(false, true)).text);
  CHECK(seen_in_page(folder, R"js(
      see(texts("#history .label div:first-child"));
      const tenths = (row) => all(`#history .series:nth-child(${row}) .value`).map(
        (bar) => Math.round(3 * bar.offsetHeight / bar.parentElement.offsetHeight)).join("");
      see([tenths(3), tenths(4)]);
      see(all("#history .of-kernel .change").map((mark) => extent(mark)[1]));
      see(hover(all("#history .of-kernel .window")[6]).split("\n").slice(0, 2));
      see(texts("#changes li")[0].slice(0, 20));
      search("spm"); see(texts("#history .of-kernel:not(.dim) .label div:first-child"));)js") ==
        Words{R"(["Wall time","Launches","spmv","assemble","axpy","step"])",
              R"(["1111113333","3333333333"])", "[60]", R"(["0:06-0:07","spmv"])",
              R"("Kernel 'spmv' became")", R"(["spmv"])"});
}

TEST_CASE("a run of 24 hours has at most 64 windows, and shows a change in its fifteenth hour") {
  const WholeRun run = run_whole("sampler", {{"SAMPLER_FLUSH", "0"}}, [](const FakeKokkos& kokkos) {
    for (const double start = now(); now() < start + 86'400;) {
      launch_for(kokkos, now() < start + 51'840 ? 0.25 : 0.75, "spmv");
      launch_for(kokkos, 1, "assemble");
    }
  });
  check_windows(run.all);
  CHECK(run.all.history.size() == 42);
  CHECK(run.all.history.front().launches == Approx(2 * 2048 / 1.25).margin(2));
  CHECK_THAT(squeezed(by_time(run.text)),
             Has("Kernel 'spmv' became 3.0 times slower at about 14:13:2"));
}

TEST_CASE("a long call is divided among the windows that it spans", "[threads]") {
  const std::string kind = GENERATE("kernel", "the sampler's fence");
  const auto count_threads = [] {
    const std::filesystem::directory_iterator threads("/proc/self/task");
    return std::distance(begin(threads), end(threads));
  };
  std::ptrdiff_t usual_threads = 0;
  const auto pass_seconds = [&](int seconds) {
    for (int i = 0; i < seconds; ++i) {
      work(1);
      await_watch_thread();
      // The window is ended by a thread that exists only for that.
      while (count_threads() > usual_threads) usleep(1000);
    }
  };
  ChainOptions options = in_virtual_time();
  options.kokkos.fence = [&, calls = 0](std::uint32_t) mutable {
    pass_seconds(++calls == 2 ? 3 : 0);
  };
  const auto program = [&](const FakeKokkos& kokkos) {
    usual_threads = count_threads();
    pass_seconds(1);
    kokkos.push("solve");
    const std::uint64_t id = kokkos.begin("k", kind == "kernel" ? serial : cuda);
    if (kind == "kernel") pass_seconds(3);
    kokkos.end(id);
    pass_seconds(1);
    kokkos.pop();
  };
  const WholeRun run = run_whole("sampler", {{"SAMPLER_WATCH", "on"}}, program, options);
  check_windows(run.all);
  for (const std::size_t i : {1, 2, 3, 4}) {
    const Window& window = run.all.history.at(i);
    const double busy = kind == "kernel" ? window.breakdown.kernels : window.breakdown.fences;
    CHECK(busy == Approx(i < 4 ? 1 : 0).margin(1e-3));
    CHECK(window.regions.at(0).seconds.value() == Approx(1).margin(1e-3));
  }
  // A device kernel's whole time stands in the window of its launch.
  CHECK(kernel_in(run.all.history[1], "k").seconds == (kind == "kernel" ? 1.0 : 3.0));
  CHECK(kernel_in(run.all.history[kind == "kernel" ? 4 : 1], "k").mean_seconds == 3.0);
}

TEST_CASE("without the watch thread a window lasts until the next timed call has ended",
          "[threads]") {
  const WholeRun run = run_whole("sampler", {}, [](const FakeKokkos& kokkos) {
    launch_for(kokkos, 1.5);
    work(7);
    launch_for(kokkos, 3);
    launch_for(kokkos, 0.375);
  });
  check_windows(run.all);
  REQUIRE(run.all.history.size() == 3);
  CHECK(run.all.history[1].end == Approx(11.5));
  CHECK(run.all.history[1].breakdown.host == Approx(7));
  CHECK(kernel_in(run.all.history[1], "k").seconds == 3.0);
}

TEST_CASE("a window in which a device kernel has no sample gives it no time") {
  ChainOptions options = in_virtual_time();
  options.kokkos.fence = [](std::uint32_t) { work(1 * ms); };
  const auto program = [](const FakeKokkos& kokkos) {
    for (int i = 0; i < 60; ++i) {
      kokkos.launch("rare");
      region_for(kokkos, 0.1, "wait");
    }
  };
  const WholeRun run = run_whole("sampler", {{"SAMPLER_RATE", "25"}}, program, options);
  std::size_t untimed = 0;
  for (const Window& window : run.all.history) {
    for (const WindowKernel& kernel : window.kernels) {
      CHECK(kernel.seconds.has_value() == (kernel.samples > 0));
      untimed += kernel.seconds ? 0 : 1;
    }
  }
  CHECK(untimed >= 3);
  CHECK_THAT(by_time(run.text), Has("- The window has no sample") && Has("~ The time is rough"));
}

TEST_CASE("a joined window marks a kernel that one of its parts had no room for") {
  const int others = GENERATE(50, 10'000);
  const WholeRun run = run_whole("sampler", {}, [&](const FakeKokkos& kokkos) {
    launch_for(kokkos, 1 * us, "small at first");
    for (int i = 0; i < others; ++i) launch_for(kokkos, 1.0 / others, lettered(i));
    for (int i = 0; i < 70; ++i) {
      launch_for(kokkos, 0.5, "small at first");
      launch_for(kokkos, 0.5, "absent at first");
    }
  });
  check_windows(run.all);
  const Window& first = run.all.history.at(0);
  CHECK(kernel_in(first, "small at first").partial);
  // Of very many kernels, the history no longer knows which it has left out.
  CHECK(kernel_in(first, "absent at first").partial == (others > 50));
  CHECK_FALSE(first.all_kernels);
  CHECK(run.all.history.at(1).all_kernels);
  CHECK_FALSE(kernel_in(run.all.history[1], "small at first").partial);
}

TEST_CASE("the history folds names as the tables do, sums threads, and survives a kill",
          "[threads]") {
  const WholeRun run = run_whole("sampler", {}, [](const FakeKokkos& kokkos) {
    on_threads(1, [&](int) { launch_for(kokkos, 0.25, "both"); });
    launch_for(kokkos, 0.25, "both");
    for (int i = 0; i < 3000; ++i) region_for(kokkos, 2 * ms, "step " + std::to_string(i));
    raise(SIGKILL);
  });
  CHECK(run.status == 128 + SIGKILL);
  check_windows(run.all);
  const Window& first = run.all.history.at(0);
  CHECK(kernel_in(first, "both").seconds == 0.5);
  CHECK(first.breakdown.kernels == Approx(0.25));
  CHECK((first.regions.at(0).path == Lines{"step #"} && first.regions[0].partial));
  const profile::WindowRegion& folded = run.all.history.at(3).regions.at(0);
  CHECK((folded.path == Lines{"step #"} && !folded.partial));
  CHECK(folded.seconds.value() == Approx(1).epsilon(0.01));
}

TEST_CASE("launches of two sizes and a slow start are no lasting change") {
  const char* rate = GENERATE("7", "101");
  SimulatedDevice device(jump_to);
  ChainOptions options = in_virtual_time();
  options.kokkos.fence = [&](std::uint32_t) { device.fence(); };
  const auto program = [&](const FakeKokkos& kokkos) {
    std::mt19937 random(2);
    for (const double start = now(); now() < start + 60;) {
      const std::uint64_t id = kokkos.begin("k");
      device.launch((now() < start + 1 ? 50 : random() % 2 == 0 ? 2 : 10) * ms);
      kokkos.end(id);
      kokkos.fence();
    }
  };
  const WholeRun run = run_whole("sampler", {{"SAMPLER_RATE", rate}}, program, options);
  CHECK_THAT(by_time(run.text), Has("no lasting change"));
}

TEST_CASE("a few launches of a kernel that seldom runs are no lasting change") {
  const auto [launches, seconds] = GENERATE(std::pair(1, 0.9), std::pair(100, 0.05));
  Profile run = rank_with({1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, {});
  for (const std::size_t i : {0, 7, 8, 9}) {
    run.history[i].kernels = {timed("setup", i < 8 ? seconds : seconds / 3, launches)};
  }
  CHECK_THAT(by_time(json_of(run)), Has("no lasting change"));
}

TEST_CASE("a slow stretch is two changes, and one within a window is placed between two times") {
  Profile run = rank_with({1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, {timed("\x1b[2Jk", 0.1)});
  for (const std::size_t i : {3, 4, 5}) run.history[i].kernels = {timed("\x1b[2Jk", 0.4)};
  run.history[2].kernels = {timed("\x1b[2Jk", 0.14)};
  const std::string table = squeezed(by_time(json_of(run)));
  CHECK_THAT(table, Has("'\\x1b[2Jk' became 4.0 times slower between 0:02 and 0:04, 30% into the "
                        "run: from 1.00 ms to 4.00 ms a launch.") &&
                        Has("4.0 times faster at about 0:06") && !Has("\x1b") &&
                        Has("0:03-0:04 100 0.0% 0.0% 0.0% 100.0% 4.00 ms K1"));
  const Workspace folder;
  folder.save("p.json", run);
  CHECK_THAT(squeezed(folder.output({"report", "p.json"})), Has("--by time shows the history."));
}

TEST_CASE("ranks merge window by window, and their merged profile reports as they do") {
  const Workspace folder;
  folder.save("run/0.json", rank_with({1.01, 2.02, 3.0, 4.01, 4.5}, {timed("a", 0.1)}, 0, 3));
  // This rank missed a look and was killed, and its windows do not list all its kernels.
  Profile other = rank_with({1.02, 3.01, 3.5}, {timed("a", 0.6, 200), timed("b", 0.2)}, 1, 3);
  other.history[2].all_kernels = false;
  other.history[2].kernels.erase(other.history[2].kernels.begin());
  folder.save("run/1.json", other);
  folder.output({"report", "run", "-o", "merged.json"});
  const std::vector<Window> merged = folder.load("merged.json").history;
  REQUIRE(merged.size() == 4);
  CHECK((merged[1].start == 1.01 && merged[1].end == 3.0 && merged[1].launches == 300));
  CHECK(profile::seconds_of(merged[1]) == Approx(3.98));
  const WindowKernel& a = kernel_in(merged[1], "a");
  CHECK((a.calls == 400 && a.seconds == Approx(0.8) && a.mean_seconds == Approx(2 * ms)));
  CHECK_FALSE((a.partial || kernel_in(merged[1], "b").partial));
  CHECK((kernel_in(merged[2], "a").partial && !kernel_in(merged[2], "b").partial));
  for (const char* format : {"table", "csv"}) {
    CHECK(folder.output({"report", "run", "--by", "time", "--format", format}) ==
          folder.output({"report", "merged.json", "--by", "time", "--format", format}));
  }

  folder.save("run/2.json", rank_with({2.0, 4.0, 100}, {}, 2, 3));
  folder.output({"report", "run", "-o", "merged.json"});
  const std::vector<Window> coarser = folder.load("merged.json").history;
  CHECK((coarser.size() == 3 && coarser[0].end == 2 && coarser[2].end == 100));
}

TEST_CASE("CSV has a line for each window, part, kernel and region") {
  Profile run = rank_with({1}, {timed("=k", 0.5)});
  run.history[0].regions = {{timed("", 0.75, 3), {"a", "b"}, 0.25}};
  run.history[0].cpu_seconds = 0.5;
  run.history[0].live_bytes = 64;
  CHECK(lines_of(by_time(json_of(run), {"--format", "csv"})) ==
        Words{("start,end,type,name,backend,launches,samples,seconds,seconds_low,seconds_high,"
               "mean_seconds,partial,own_seconds,cpu_seconds,run_queue_seconds,live_bytes,"
               "resident_bytes"),
              R"(0,1,"window","","",100,,1,,,,false,,0.5,,64,)",
              R"(0,1,"part","kernels","",,,0,,,,false,,,,,)",
              R"(0,1,"part","fences","",,,0,,,,false,,,,,)",
              R"(0,1,"part","copies","",,,0,,,,false,,,,,)",
              R"(0,1,"part","host","",,,1,,,,false,,,,,)",
              R"(0,1,"kernel","'=k","Serial",100,100,0.5,0.5,0.5,0.005,false,,,,,)",
              R"(0,1,"region","a/b","",3,3,0.75,0.75,0.75,0.25,false,0.25,,,,)"});
}

TEST_CASE("a missing or broken history, or a format without one, is refused with the cause") {
  const Workspace folder;
  folder.save("old.json", device_solver());
  CHECK_THAT(folder.refusal({"report", "old.json", "--by", "time"}), Has("has no history"));
  Profile run = rank_with({1, 1e18}, {timed("k", 0.5)});
  folder.save("p.json", run);
  CHECK_THAT(folder.output({"report", "p.json", "--by", "time", "--format", "html"}),
             Has("Over time"));
  CHECK_THAT(folder.refusal({"report", "p.json", "--by", "time", "--format", "folded"}),
             Has("--by works with"));
  run.history[1].end = 0.5;
  folder.save("p.json", run);
  CHECK_THAT(folder.refusal({"report", "p.json"}),
             Has(R"(entry 2 of "history": "end" is before "start")"));
}

}  // namespace
}  // namespace ko_test
