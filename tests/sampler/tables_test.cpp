// The tables by themselves, with the time passed in.
#include "sampler/tables/tables.hpp"

#include <malloc.h>

#include <random>
#include <thread>

#include "sampler/tables/snapshot.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/process.hpp"

namespace kokkos_overlays::sampler {
namespace {

constexpr SpanTag host_kernel = SpanTag::kernel(KernelKind::parallel_for, 0);
constexpr SpanTag gpu_kernel = SpanTag::kernel(KernelKind::parallel_for, 2U << 24U);

const void* address(std::uint64_t number) { return reinterpret_cast<const void*>(number + 1); }

TEST_CASE("a large family of names is folded when the table keeps growing, and not before") {
  NameTable names(65536);
  std::size_t rows = 0;
  while (!names.find("step " + std::to_string(rows), true, rows)->is_pattern) ++rows;
  CHECK(rows == 64 + 1024);
  CHECK(names.find("step 3", true, rows)->text == "step #");
  CHECK(names.find("level 3", true, rows)->text == "level 3");
  CHECK(names.find("new", false, rows) == nullptr);
}

TEST_CASE("a profile folds a large family only if most of its names were used once") {
  const std::uint64_t calls = GENERATE(1, 2);
  NameTable names(65536);
  Folding folding;
  for (std::size_t i = 0; i < 200; ++i) {
    folding.count(*names.find("Foo<" + std::to_string(i) + ">", true, i), calls);
  }
  folding.decide();
  CHECK(folding.shown(*names.find_exact("Foo<7>")).text == (calls == 1 ? "Foo<#>" : "Foo<7>"));
}

TEST_CASE("the tree's fast path takes only the expected span, and changes nothing otherwise") {
  Catalog catalog(100);
  SpanTree tree;
  Site* site = nullptr;
  for (int i = 0; i < 20; ++i) tree.leave(*(site = &tree.enter(host_kernel, "k", catalog)));
  CHECK(tree.try_enter(host_kernel, "k") == nullptr);
  site->next_stop = 100;
  CHECK(tree.try_enter(host_kernel, "other") == nullptr);
  CHECK(tree.try_enter(gpu_kernel, "k") == nullptr);
  CHECK(site->calls == 20);
  REQUIRE(tree.try_enter(host_kernel, "k") == site);
  site->open_id = 400;
  CHECK(site->calls == 21);
  CHECK_FALSE((tree.try_pop() || tree.try_leave(SpanKind::fence) || tree.try_leave_kernel(404)));
  CHECK(tree.try_leave_kernel(400));
  CHECK(tree.current().parent == nullptr);
}

TEST_CASE("the end of another thread's kernel does not end one with the same serial number") {
  Catalog catalog(100);
  SpanTree tree;
  Site& site = tree.enter(host_kernel, "k", catalog);
  site.open_id = std::uint64_t{1} << 46U | 400;
  const std::uint64_t of_other_thread = std::uint64_t{2} << 46U | 400;
  CHECK_FALSE(tree.try_leave_kernel(of_other_thread));
  CHECK(tree.find_open_kernel(of_other_thread) == nullptr);
  CHECK(tree.find_open_kernel(site.open_id) == &site);
}

TEST_CASE("an untimed call that was poked has a time between the poke and the reading before it") {
  static std::int64_t nanoseconds = 0;
  nanoseconds = 0;
  const Clock clock([] { return nanoseconds; });
  Catalog catalog(100);
  ThreadTables thread;
  thread.open.poke(clock);
  thread.open.answer_poke(1.000);
  const Site& site = thread.tree.enter(host_kernel, "k", catalog);
  for (const std::int64_t milliseconds : {1015, 1035}) {
    nanoseconds = milliseconds * 1'000'000;
    thread.open.poke(clock);
  }
  CHECK(thread.open.seconds_open(site, 1.040) == Approx(0.025));
  const double end = GENERATE(1.040, 1.200);
  thread.open.answer_poke(end);
  const OpenSpans::Ended call = thread.open.end(site, end);
  CHECK((call.poked && !call.timed));
  CHECK(call.seconds == Approx(end - 1.000));
  CHECK(call.least == Approx(end - 1.015));
}

TEST_CASE(
    "estimates that exceed their region are cut, the uncertain ones first and exact ones never") {
  Site site;
  const auto span = [&](std::uint32_t holder, double low, double seconds, double high) {
    HostTime time{&site, 1, 1, seconds, low == high ? low : 0, low, high};
    time.holder = holder;
    time.timed = time.bounded = true;
    return time;
  };
  ThreadTimes times;
  times.spans = {span(0, 20, 20, 20), span(0, 10, 10, 10), span(1, 4, 4, 4), span(1, 2.9, 3, 3.1),
                 span(1, 0.1, 30, 90)};
  reconcile(times);
  CHECK(times.spans[1].seconds == 10);
  CHECK(times.spans[1].self == Approx(0).margin(1e-12));
  CHECK(times.spans[2].seconds == 4);
  CHECK(times.spans[3].seconds == Approx(2.91));
  CHECK(times.spans[4].seconds == Approx(3.09));
  CHECK(times.spans[4].high == 10);
  CHECK(times.spans[0].self == 10);
}

TEST_CASE("an exact time stays even when the lower bounds of its siblings leave it no room") {
  Site site;
  ThreadTimes times;
  times.spans = {{&site, 1, 1, 1.0, 1.0, 1.0, 1.0},
                 {&site, 1, 1, 0.5, 0.5, 0.5, 0.5},
                 {&site, 9, 1, 1.5, 0.1, 1.4, 1.6}};
  for (HostTime& span : times.spans) span.timed = span.bounded = true;
  reconcile(times);
  CHECK(times.spans[1].seconds == 0.5);
  CHECK(times.spans[2].seconds == Approx(0.5));
  CHECK(times.spans[2].low == 0.1);
}

TEST_CASE("a measurement may reach its row later, and from another thread", "[threads]") {
  SharedTables shared(100);
  ThreadTables thread;
  Site& site = thread.tree.enter(gpu_kernel, "k", shared.catalog);
  MeasurementSink& sink = thread.tree.picks_of(site);
  thread.tree.leave(site);
  std::thread([&] { sink.deliver({0.25, 1, false}); }).join();
  std::vector<profile::Row> rows;
  Snapshot(shared, {&thread}, {1, Moment::run_end, true})
      .for_each<profile::Row>([&](const profile::Row& row) { rows.push_back(row); });
  REQUIRE(rows.size() == 1);
  CHECK((rows[0].backend == "Cuda" && rows[0].launches == 1 && rows[0].seconds == 0.25));
}

std::vector<profile::Window> windows_of(const SharedTables& shared, const ThreadTables& thread,
                                        History& history, double now) {
  std::vector<profile::Window> windows;
  Snapshot(shared, {&thread}, {now, Moment::flush, true, &history})
      .for_each<profile::Window>([&](const profile::Window& row) { windows.push_back(row); });
  return windows;
}

TEST_CASE("a sample that arrives late counts in the window of its launch, and only there",
          "[threads]") {
  SharedTables shared(100);
  ThreadTables thread;
  History history;
  MeasurementSink* sink = nullptr;
  for (int second = 1; second <= 4; ++second) {
    for (int i = 0; i < 100; ++i) {
      Site& site = thread.tree.enter(gpu_kernel, "k", shared.catalog);
      sink = &thread.tree.picks_of(site);
      thread.tree.leave(site);
    }
    history.end_window({&thread}, second, {});
  }
  for (const profile::Window& window : windows_of(shared, thread, history, 4)) {
    CHECK((window.kernels.at(0).calls == 100 && !window.kernels.at(0).seconds));
  }
  std::thread([&] {
    sink->deliver({0.003, 100, false, 2.5});
    sink->deliver({0.001, 100, false, 0.5});
  }).join();
  // A flush reads the late samples, and must neither lose them nor count them twice.
  for (const double now : {4.5, 5.5, 6.5}) {
    const std::vector<profile::Window> windows = windows_of(shared, thread, history, now);
    CHECK((windows.at(0).kernels.at(0).seconds == 0.1 && windows[0].kernels[0].samples == 1));
    CHECK(windows.at(2).kernels.at(0).seconds == 0.3);
    CHECK_FALSE((windows[1].kernels.at(0).seconds || windows.at(3).kernels.at(0).seconds));
    CHECK(windows.at(4).kernels.empty());
    history.end_window({&thread}, now, {});
  }
}

TEST_CASE("the history of 24 hours takes no more memory than that of one minute") {
  SKIP_UNLESS(!ko_test::instrumented, "sanitizers have an allocator of their own");
  SharedTables shared(100);
  ThreadTables thread;
  History history;
  const std::size_t at_start = mallinfo2().uordblks;
  std::size_t after_one_minute = 0;
  std::size_t most = 0;
  for (int second = 1; second <= 86'400; ++second) {
    for (const char* name : {"a", "b", "c", "d", "e", "f", "g", "h"}) {
      thread.tree.leave(thread.tree.enter(host_kernel, name, shared.catalog));
    }
    if (!history.is_due(second)) continue;
    history.end_window({&thread}, second, {});
    most = std::max(most, mallinfo2().uordblks - at_start);
    if (second == 60) after_one_minute = most;
  }
  // One minute has 60 of the 64 windows.
  CHECK(static_cast<double>(most) < 1.1 * static_cast<double>(after_one_minute));
  const std::vector<profile::Window> windows = windows_of(shared, thread, history, 86'400);
  REQUIRE(windows.size() == 42);
  CHECK((windows[0].end == 2048 && windows[0].launches == 16'384 && windows[41].end == 86'400));
}

TEST_CASE("the map of addresses agrees with a standard map, at any distance between addresses") {
  const std::uint64_t stride = GENERATE(1, 128, 192, 1U << 21U);
  std::mt19937 random(1);
  AddressMap<int> map;
  std::map<std::uint64_t, int> expected;
  int disagreements = 0;
  for (int i = 0; i < 100'000; ++i) {
    const std::uint64_t place = random() % 5000 * stride;
    const auto old = expected.extract(place);
    const bool puts = random() % 2 == 0;
    if (puts) expected[place] = i;
    const std::optional<int> found = puts ? map.put(address(place), i) : map.take(address(place));
    disagreements += found.value_or(-1) != (old ? old.mapped() : -1) ? 1 : 0;
  }
  CHECK(disagreements == 0);
}

TEST_CASE("the memory table's peak and its labels are those of a full replay, past its limit too") {
  const std::size_t address_limit = GENERATE(1000, 5);
  std::mt19937 random(GENERATE(1U, 2U, 3U));
  MemoryTable table(100, address_limit);
  const Clock clock;
  std::map<std::uint64_t, std::pair<std::string, std::uint64_t>> live;
  std::map<std::string, std::uint64_t> at_peak;
  std::uint64_t peak = 0;
  for (int i = 0; i < 5000; ++i) {
    const std::uint64_t place = random() % 50;
    if (const auto node = live.extract(place)) {
      table.deallocate(
          {{"Host"}, node.mapped().first.c_str(), address(place), node.mapped().second});
      continue;
    }
    live[place] = {std::string(1, static_cast<char>('a' + random() % 8)), 1 + random() % 1000};
    table.allocate({{"Host"}, live[place].first.c_str(), address(place), live[place].second},
                   root_path, clock);
    std::map<std::string, std::uint64_t> now;
    std::uint64_t sum = 0;
    for (const auto& [key, allocation] : live) {
      now[allocation.first] += allocation.second;
      sum += allocation.second;
    }
    if (sum > peak) std::tie(peak, at_peak) = std::tie(sum, now);
  }
  const profile::Memory found = table.contents(clock.now()).peaks.at(0).row;
  std::map<std::string, std::uint64_t> labels;
  for (const profile::LabelBytes& label : found.at_peak) labels[label.label] = label.bytes;
  CHECK(found.peak_bytes == peak);
  CHECK(labels == at_peak);
}

TEST_CASE("sections that share the tool's id stay apart, and one started twice is timed once") {
  SectionTable table(100);
  const std::uint32_t a = table.create("a", 7);
  const std::uint32_t b = table.create("b", 7);
  CHECK(table.start(a, 1) == 7U);
  table.start(a, 2);
  table.start(b, 2);
  table.stop(a, 3);
  table.stop(a, 5);
  CHECK_FALSE(table.stop(99, 6));
  const std::vector<profile::Section> rows = table.rows(10);
  REQUIRE(rows.size() == 2);
  CHECK((rows[0].calls == 2 && rows[0].seconds == 4.0));
  CHECK((rows[1].calls == 1 && rows[1].seconds == 8.0));
}

}  // namespace
}  // namespace kokkos_overlays::sampler
