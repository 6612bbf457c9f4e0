// What a launch and a region cost in a tool's callbacks, with no kernel between them.
//
//   bench_launch [LIST]   with a list: only that one, once, for a profiler
#include <atomic>
#include <thread>

#include "benchmarks/table.hpp"
#include "tests/support/chain_run.hpp"
#include "tests/support/simulated_device.hpp"

namespace ko_bench {
namespace {

using ko_test::FakeKokkos;

/// An iteration of a preconditioned solver, in which one kernel has several successors.
const std::vector<const char*> solver{"KokkosSparse::spmv<NoTranspose,Dynamic>",
                                      "KokkosBlas::dot<1D>",
                                      "KokkosBlas::Axpby::S11",
                                      "KokkosBlas::Axpby::S11",
                                      "KokkosBlas::dot<1D>",
                                      "Jacobi::apply",
                                      "KokkosBlas::dot<1D>",
                                      "KokkosBlas::Axpby::S11"};

/// Each sends `turns` times something, and returns how many launches or regions that was.
using Loop = std::size_t (*)(const FakeKokkos::Callbacks&, std::size_t turns);

void launch(const FakeKokkos::Callbacks& tool, const char* name) {
  std::uint64_t id = 0;
  tool.begin[0](name, ko_test::cuda, &id);
  tool.end[0](id);
}

std::size_t launches(const FakeKokkos::Callbacks& tool, std::size_t turns) {
  for (std::size_t turn = 0; turn < turns; ++turn) {
    for (const char* name : solver) launch(tool, name);
  }
  return turns * solver.size();
}

std::size_t launches_in_regions(const FakeKokkos::Callbacks& tool, std::size_t turns) {
  if (tool.push == nullptr) return launches(tool, turns);
  for (std::size_t turn = 0; turn < turns; ++turn) {
    for (const char* name : solver) {
      tool.push(name);
      tool.push("KokkosBlas::impl[ETI]");
      launch(tool, name);
      tool.pop();
      tool.pop();
    }
  }
  return turns * solver.size();
}

constexpr std::size_t turns_per_slice = 2500;

/// Nanoseconds for each launch, in the quickest of many short slices.
double time_loop(const FakeKokkos& kokkos, Loop loop) {
  return least_of_rounds(1, 30, [&](std::size_t) {
    const double start = ko_test::now();
    const std::size_t count = loop(kokkos.callbacks(), turns_per_slice);
    return (ko_test::now() - start) * 1e9 / static_cast<double>(count);
  })[0];
}

double measure(const Rival& rival, const std::function<double(const FakeKokkos&)>& timed) {
  ko_test::ChainOptions options;
  options.kokkos.fence = [](std::uint32_t) {};
  return printed_number(ko_test::run_chain(
      rival.list, rival.settings,
      [&](const FakeKokkos& kokkos) {
        std::printf("%f\n", timed(kokkos));
        std::fflush(stdout);
      },
      options));
}

std::vector<Rival> rivals() {
  const ko_test::Environment no_pick{{"SAMPLER_RATE", "1e15"}, {"SAMPLER_REGIONS", "sampled"}};
  std::vector<Rival> all{
      {"empty tool", "empty"},
      {"sampler, skipped launches only", "sampler;empty", no_pick},
      {"sampler alone, rate 101 (fences are free)", "sampler", {{"SAMPLER_RATE", "101"}}},
      {"sampler alone, budget 1% (fences are free)", "sampler"},
      {"sampler, skipped, REGIONS=all", "sampler;empty", {{"SAMPLER_RATE", "1e15"}}},
      {"passthrough over the empty tool", "passthrough;empty"},
      {"guard over the empty tool", "guard;empty"}};
  if (std::filesystem::exists(ko_test::plugin("filter"))) {
    all.push_back(
        {"filter, dropped launches only", "filter;reduce_only", {{"FILTER_NAME", "none"}}});
  }
  if (const std::string theirs = peer_tool("kokkos_sampler"); !theirs.empty()) {
    all.push_back({"kokkos-tools sampler, skipped launches only",
                   theirs + ";empty",
                   {{"SAMPLER_SKIP", "2000000000"}}});
  }
  if (const std::string stack = peer_tool("space_time_stack"); !stack.empty()) {
    all.push_back({"space-time-stack, without its fences", stack});
  }
  return all;
}

void compare_launches() {
  print_title("Nanoseconds for a launch's callbacks, and what is left over the empty tool's");
  const std::vector<Rival> all = rivals();
  const auto times = least_of_rounds(2 * all.size(), 7, [&](std::size_t i) {
    return measure(all[i / 2], [&](const FakeKokkos& kokkos) {
      return time_loop(kokkos, i % 2 == 0 ? launches : launches_in_regions);
    });
  });
  print_row("", {"launch", "over empty", "+ 2 regions", "over empty"});
  for (std::size_t i = 0; i < all.size(); ++i) {
    print_row(all[i].label,
              {format_fixed(times[2 * i], 1), format_fixed(times[2 * i] - times[0], 1),
               format_fixed(times[2 * i + 1], 1), format_fixed(times[2 * i + 1] - times[1], 1)});
  }
  for (std::size_t peer = 0; peer < all.size(); ++peer) {
    if (!kokkos_overlays::support::contains(all[peer].list, "/")) continue;
    print_title("As a ratio to: " + all[peer].label);
    // The sampler of kokkos-tools sees no regions, and is comparable with ours alone.
    const bool is_sampler = !all[peer].settings.empty();
    for (std::size_t i = 1; i < (is_sampler ? 2 : peer); ++i) {
      if (kokkos_overlays::support::contains(all[i].list, "/")) continue;
      std::vector<std::string> cells;
      for (std::size_t loop = 0; loop < (is_sampler ? 1U : 2U); ++loop) {
        const double ours = times[2 * i + loop];
        const double theirs = times[2 * peer + loop];
        cells.push_back(ratio(ours, theirs, 3));
        cells.push_back(ratio(ours - times[loop], theirs - times[loop], 3));
      }
      print_row(all[i].label, cells);
    }
  }
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

/// The other thread is always busy, so that sharing a core costs both sides alike, but in every
/// other slice it calls the empty tool's functions instead of the tool's. Not the quickest slice,
/// which would be one in which that thread was not running.
double slowdown_by_thread(const FakeKokkos& kokkos) {
  // Off this thread's stack, where the other's reads would share a cache line with our writes.
  static FakeKokkos::Callbacks nothing;
  nothing.begin[0] = [](const char*, std::uint32_t, std::uint64_t*) {};
  nothing.end[0] = [](std::uint64_t) {};
  static std::atomic<const FakeKokkos::Callbacks*> others{&nothing};
  std::thread other([] {
    while (const FakeKokkos::Callbacks* tool = others) launches(*tool, 100);
  });
  const auto time_beside = [&](const FakeKokkos::Callbacks& tool) {
    others = &tool;
    const double start = ko_test::now();
    launches(kokkos.callbacks(), 4 * turns_per_slice);
    return ko_test::now() - start;
  };
  std::vector<double> ratios(200);
  for (double& one : ratios) one = time_beside(kokkos.callbacks()) / time_beside(nothing);
  others = nullptr;
  other.join();
  return median(ratios);
}

void compare_threads() {
  print_title("How much a second launching thread slows the first, against one with an empty tool");
  print_row("", {"median run", "worst run"});
  for (const Rival& rival :
       std::vector<Rival>{{"empty tool", "empty"},
                          {"sampler, rate 101", "sampler", {{"SAMPLER_RATE", "101"}}},
                          {"sampler, budget 1%", "sampler"}}) {
    std::vector<double> runs(7);
    for (double& run : runs) run = measure(rival, slowdown_by_thread);
    print_row(rival.label,
              {ratio(median(runs), 1), ratio(*std::max_element(runs.begin(), runs.end()), 1)});
  }
}

void run_for_profiler(const char* list) {
  setenv("KOKKOS_TOOLS_LIBS", ko_test::library_list(list).c_str(), 1);
  const FakeKokkos kokkos({});
  std::printf("%.1f ns a launch, %.1f ns with 2 regions\n", time_loop(kokkos, launches),
              time_loop(kokkos, launches_in_regions));
  kokkos.finalize();
}

}  // namespace
}  // namespace ko_bench

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  if (argc > 1) {
    ko_bench::run_for_profiler(argv[1]);
    return 0;
  }
  ko_bench::compare_launches();
  ko_bench::compare_threads();
}
