// The guard between several threads and one tool.
#include <future>
#include <thread>

#include "tests/overlays/broken_streams.hpp"
#include "tests/overlays/crew.hpp"
#include "tests/overlays/stream_check.hpp"
#include "tests/support/catch.hpp"

using namespace ko_test;

namespace {

const Environment unfenced{{"RECORDER_FENCING", "off"}};

ChainRun guarded_threads(const char* stream) {
  return run_chain("guard;a", unfenced, broken_streams().at(stream));
}

/// The count that the last message gives for `label`.
std::size_t counted(const ChainRun& run, const std::string& label) {
  const std::size_t place = run.err.rfind(label + ": ");
  return place == std::string::npos ? 0 : std::stoul(run.err.substr(place + label.size() + 2));
}

}  // namespace

TEST_CASE("a kernel that overlaps another thread's is dropped at once, and costs no fence",
          "[threads]") {
  const ChainRun run = run_chain("guard;a", {}, broken_streams().at("overlapping kernels"));
  CHECK(run.story() == Lines{"fence", "a:begin work", "fence", "a:end"});
  CHECK_THAT(run.err, Has("dropped the kernel 'other' outside any region, because it overlaps "
                          "another thread's kernel 'work'."));
  CHECK_THAT(run.err, Has("in all, overlapping spans dropped: 1."));
}

TEST_CASE("each launch of racing threads is either forwarded or counted as dropped", "[threads]") {
  const ChainRun run = run_chain("guard;a", {}, broken_streams().at("racing kernels"));
  CHECK(nesting_fault(run).empty());
  CHECK(run.kernels().size() + counted(run, "overlapping spans dropped") == 4000);
}

TEST_CASE("regions within a parallel loop are dropped with one warning and no fence", "[threads]") {
  const ChainRun run = run_chain("guard;a", {}, broken_streams().at("regions in a loop"));
  CHECK(run.story() == Lines{"fence", "a:begin work", "fence", "a:end"});
  CHECK(occurrences(run.err, "warning") == 1);
  CHECK_THAT(run.err, Has("in all, overlapping spans dropped: 1000."));
}

TEST_CASE("regions within a loop that the sampler hides do not cost the regions after it",
          "[threads]") {
  SKIP_UNLESS(std::filesystem::exists(plugin("sampler")), "the sampler is not built");
  const ChainRun run = run_chain("sampler;guard;a", unfenced, [](const FakeKokkos& kokkos) {
    Crew pool;
    const std::uint64_t loop = kokkos.begin("loop", openmp);
    for (const int worker : {1, 2}) pool.on(worker, [&] { kokkos.push("X"); });
    for (const int worker : {1, 2}) pool.on(worker, [&] { kokkos.pop(); });
    kokkos.end(loop);
    kokkos.push("after");
    kokkos.pop();
  });
  CHECK(run.story() == Lines{"a:push X", "a:pop", "a:push after", "a:pop"});
}

TEST_CASE("a dropped span's end is dropped too, even when the way is free by then", "[threads]") {
  const ChainRun run = run_chain("guard;a", unfenced, [](const FakeKokkos& kokkos) {
    Crew crew;
    std::uint64_t fence = 0;
    const std::uint64_t id = kokkos.begin("k");
    crew.on(1, [&] {
      kokkos.push("r");
      kokkos.begin_copy();
      kokkos.call("begin_fence", "f", cuda, &fence);
      kokkos.allocate("v", 0x10);
    });
    kokkos.end(id);
    crew.on(1, [&] {
      kokkos.call("end_fence", fence);
      kokkos.end_copy();
      kokkos.launch("later");
      kokkos.pop();
    });
  });
  CHECK(run.story() == Lines{"a:begin k", "a:allocate_data", "a:end", "a:begin later", "a:end"});
  CHECK_THAT(run.err, Has("in all, overlapping spans dropped: 3."));
}

TEST_CASE("copies and fences that the tool cannot see do not cost it other threads' kernels",
          "[threads]") {
  const ChainRun run = run_chain("guard;reduce_only", {}, [](const FakeKokkos& kokkos) {
    std::uint64_t fence = 0;
    kokkos.begin_copy();
    kokkos.call("begin_fence", "f", cuda, &fence);
    on_threads(1, [&](int) { kokkos.launch("k", cuda, Kind::parallel_reduce); });
    kokkos.call("end_fence", fence);
    kokkos.end_copy();
  });
  CHECK(run.kernels("reduce_only") == Lines{"k"});
  CHECK(run.err.empty());
}

TEST_CASE("a pop waits for another thread's spans, and then goes out on its own thread",
          "[threads]") {
  const Program program = [](const FakeKokkos& kokkos) {
    Crew crew;
    kokkos.push("outer");
    kokkos.push("inner");
    crew.on(1, [&] { kokkos.push("task"); });
    kokkos.pop();
    kokkos.pop();
    crew.on(1, [&] { kokkos.pop(); });
    kokkos.launch("next");
  };
  const ChainRun run = run_chain("guard;tee;a;thread_bound", unfenced, program);
  CHECK(run.status == 0);
  CHECK(run.story() == Lines{"fence", "a:push outer", "fence", "a:push inner", "fence",
                             "a:push task", "fence", "a:pop", "a:pop", "a:pop", "fence",
                             "a:begin next", "fence", "a:end"});
  CHECK_THAT(run.err,
             Has("put off the pop of region 'inner' until another thread's region 'task'"));
  CHECK_THAT(run.err, Has("in all, pops put off: 2."));
}

TEST_CASE("of two workers' regions that cross, the second is dropped", "[threads]") {
  const ChainRun run = guarded_threads("crossing regions");
  CHECK(run.story() == Lines{"a:push first", "a:pop", "a:begin work", "a:end"});
  CHECK_THAT(run.err, Has("overlaps another thread's region 'first'"));
}

TEST_CASE("what a thread leaves open is closed when it ends, and holds up nothing", "[threads]") {
  const ChainRun run = guarded_threads("leak on a worker");
  CHECK(run.story() == Lines{"a:push outer", "a:push task", "a:pop", "a:pop", "a:push later",
                             "a:begin work", "a:end", "a:pop"});
  CHECK_THAT(run.err, Has("closed what was left open by a thread that ended: region 'task'."));
}

TEST_CASE("a new thread inherits nothing from one that has ended", "[threads]") {
  const ChainRun run = run_chain("guard;a", unfenced, [](const FakeKokkos& kokkos) {
    on_threads(1, [&](int) {
      for (int i = 0; i < 300; ++i) kokkos.push("leak");
    });
    on_threads(1, [&](int) {
      kokkos.pop();
      kokkos.push("fresh");
      kokkos.pop();
    });
  });
  CHECK(run.after("a push_profile_region fresh").size() == 1);
  CHECK(counted(run, "pops without a push dropped") == 1);
}

TEST_CASE("a kernel may end on another thread than it began on", "[threads]") {
  const ChainRun run = run_chain("guard;a", unfenced, [](const FakeKokkos& kokkos) {
    Crew crew;
    std::uint64_t id = 0;
    crew.on(1, [&] { id = kokkos.begin("task"); });
    crew.on(2, [&] { kokkos.end(id); });
    kokkos.launch("next");
  });
  CHECK(run.story() == Lines{"a:begin task", "a:end", "a:begin next", "a:end"});
  CHECK(run.err.empty());
}

TEST_CASE("a tool with a stack for each thread survives every broken stream", "[threads]") {
  for (const auto& [name, program] : broken_streams()) {
    if (name == "worker still running") continue;  // It sends nothing more, so closes nothing.
    INFO(name);
    CHECK(run_chain("guard;thread_bound", {}, program).status == 0);
  }
}

TEST_CASE("no thread waits for the fence of another", "[threads]") {
  const FakeKokkos* host = nullptr;
  ChainOptions options;
  options.kokkos.fence = [&](std::uint32_t) {
    on_threads(1, [&](int) { host->call("profile_event", "during the fence"); });
  };
  const Program program = [&](const FakeKokkos& kokkos) {
    host = &kokkos;
    kokkos.push("r");
    kokkos.launch("k");
    kokkos.pop();
  };
  const ChainRun run = run_chain("guard;a", {}, program, options);
  CHECK(run.after("a profile_event").size() == 4);
  CHECK(run.err.empty());
}

TEST_CASE("a tool whose own fence waits for a host kernel costs events, but not the job",
          "[threads]") {
  SKIP_UNLESS(std::filesystem::exists(plugin("filter")), "the filter is not built");
  std::promise<void> fencing;
  std::promise<void> loop_ended;
  ChainOptions options;
  options.kokkos.fence = [&](std::uint32_t) {
    fencing.set_value();
    loop_ended.get_future().wait();
  };
  const Program program = [&](const FakeKokkos& kokkos) {
    kokkos.push("outer");
    kokkos.push("inner");
    const std::uint64_t loop = kokkos.begin("loop", openmp);
    std::thread other([&] { kokkos.launch("k"); });
    fencing.get_future().wait();
    for (int i = 0; i < 1000; ++i) {
      kokkos.push("X");
      kokkos.pop();
    }
    kokkos.pop();
    kokkos.end(loop);
    loop_ended.set_value();
    other.join();
    kokkos.call("profile_event", "in outer");
    kokkos.pop();
  };
  const ChainRun run = run_chain(
      "filter;guard;a",
      {{"FILTER_EXCLUDE", "loop"}, {"RECORDER_DOES", "fence"}, {"RECORDER_FENCING", "off"}},
      program, options);
  const Lines story = run.story();
  REQUIRE(story.size() > 4);
  CHECK(Lines(story.end() - 4, story.end()) == Lines{"a:end", "a:pop", "a:profile_event", "a:pop"});
  CHECK(nesting_fault(run).empty());
  CHECK_THAT(run.err, Has("in all, events dropped while the tool was stuck: 2001."));
}

TEST_CASE("finalizing while other threads launch leaves a nested stream", "[threads]") {
  const ChainRun run = run_chain("guard;a", {}, [](const FakeKokkos& kokkos) {
    on_threads(3, [&](int thread) {
      for (int i = 0; i < 500; ++i) {
        if (thread == 0 && i == 250) kokkos.finalize();
        kokkos.push("r");
        kokkos.launch("k");
        kokkos.pop();
      }
    });
  });
  CHECK(run.status == 0);
  CHECK(nesting_fault(run).empty());
}

TEST_CASE("short-lived threads that leak regions do not add to the guard's memory", "[threads]") {
  SKIP_UNLESS(!instrumented, "sanitizers keep freed memory");
  const auto churn = [](int threads) {
    return run_chain("guard", {}, [=](const FakeKokkos& kokkos) {
      for (int i = 0; i < threads; ++i) on_threads(1, [&](int) { kokkos.push("task"); });
    });
  };
  const ChainRun few = churn(100);
  const ChainRun many = churn(5000);
  CHECK(counted(many, "spans left open closed") == 5000);
  CHECK(many.peak_megabytes < few.peak_megabytes + 1);
}
