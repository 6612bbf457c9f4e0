// Launches asynchronous kernels, and tells the libraries in KOKKOS_TOOLS_LIBS of them as Kokkos
// would. It prints the seconds that the launches took.
//
//   gpu_workload PATTERN STREAMS ROUNDS    `run` lists the patterns
//   gpu_workload cg UNKNOWNS ITERATIONS    the launches of examples/cg, without its arithmetic
//   gpu_workload idle                      prints what a launch costs in each state of CUPTI
//   gpu_workload costs                     prints what the calls of the two timers cost
//   gpu_workload probe                     prints the device's name, or fails and says why
#include <cstdio>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "support/text.hpp"
#include "tests/gpu/costs.hpp"
#include "tests/gpu/gpu.hpp"
#include "tests/support/fake_kokkos.hpp"
#include "tests/support/simulated_device.hpp"

namespace ko_test {
namespace {

/// Deals launches to the streams in turn.
class Launcher {
 public:
  Launcher(const FakeKokkos& kokkos, std::size_t streams) : kokkos_(kokkos), streams_(streams) {}

  void launch(const char* name, double seconds) {
    launch_on(launches_++ % streams_, name, seconds);
  }

  void launch_on(std::size_t stream, const char* name, double seconds) const {
    const std::uint64_t id = kokkos_.begin(name, cuda_id(stream));
    gpu::launch(stream, seconds);
    kokkos_.end(id);
  }

  void reduce(const char* name, double seconds) const {
    kokkos_.reduce_to_scalar(name, [&] { gpu::launch(0, seconds); });
  }

  void fence() const { kokkos_.fence(); }
  const FakeKokkos& kokkos() const { return kokkos_; }

 private:
  const FakeKokkos& kokkos_;
  std::size_t streams_;
  std::size_t launches_ = 0;
};

/// The device is the bottleneck. The shortest kernel comes most often, so that it has samples
/// enough for one hiccup of the host not to decide its estimate.
void long_kernels(Launcher& launcher) {
  for (int i = 0; i < 5; ++i) launcher.launch("110 us", 110e-6);
  launcher.launch("400 us", 400e-6);
  launcher.launch("1500 us", 1500e-6);
}

/// Launching is the bottleneck, and a fence costs the most.
void short_kernels(Launcher& launcher) {
  for (int i = 0; i < 500; ++i) {
    launcher.launch("2 us", 2e-6);
    launcher.launch("4 us", 4e-6);
  }
  launcher.fence();
}

/// The host works while the kernel runs, so a fence's wait is lost.
void overlap(Launcher& launcher) {
  launcher.launch("200 us", 200e-6);
  gpu::host_work(180e-6);
  launcher.fence();
}

/// A fence during the capture would break it.
void capture(Launcher& launcher) {
  gpu::begin_capture();
  for (int i = 0; i < 100; ++i) launcher.launch_on(0, "captured", 110e-6);
  gpu::end_capture();
  launcher.launch("110 us", 110e-6);
}

/// Most work comes from a library, of which Kokkos sends no event.
void library(Launcher& launcher) {
  launcher.launch("110 us", 110e-6);
  for (int i = 0; i < 1000; ++i) gpu::launch(0, 2e-6);
}

/// The first launch of the kernel has to load it.
void lazy(Launcher& launcher) {
  launcher.kokkos().parallel_for("400 us", [] { gpu::launch_other_kernel(400e-6); });
  launcher.fence();
}

void clear(Launcher& launcher) { launcher.kokkos().parallel_for("memset", gpu::clear_memory); }

/// A graph of which Kokkos sends no event runs before each kernel.
void graph(Launcher& launcher) {
  static bool is_captured = false;
  if (!std::exchange(is_captured, true)) {
    gpu::begin_capture();
    for (int i = 0; i < graph_nodes; ++i) gpu::launch(0, 2e-6);
    gpu::end_capture();
  }
  gpu::replay_graph();
  launcher.launch_on(0, "400 us", 400e-6);
}

/// Each launch call waits for the kernel before.
void large_functor(Launcher& launcher) {
  launcher.kokkos().parallel_for(
      "400 us", [] { gpu::launch(0, 400e-6); }, true);
}

/// The host waits for the kernel when it frees the View.
void temporary_view(Launcher& launcher) {
  const FakeKokkos::View view{"work", 4096};
  void* memory = gpu::allocate(view.bytes);
  launcher.kokkos().create_view(view, [] { gpu::launch(0, 2e-6); });
  launcher.launch("1500 us", 1500e-6);
  launcher.kokkos().free_view(view, [&] { gpu::release(memory); });
}

void imitate_cg(Launcher& launcher, std::size_t unknowns, std::size_t iterations) {
  constexpr double assumed_bytes_per_second = 1.4e12;
  const auto passes = [&](int vectors) {
    return 2e-6 + vectors * 8.0 * static_cast<double>(unknowns) / assumed_bytes_per_second;
  };
  launcher.launch("initial guess", passes(3));
  launcher.reduce("dot", passes(1));
  for (std::size_t i = 0; i < iterations; ++i) {
    launcher.launch("spmv", passes(2));
    launcher.reduce("dot", passes(2));
    launcher.launch("axpby", passes(3));
    launcher.launch("axpby", passes(3));
    launcher.reduce("dot", passes(1));
    launcher.launch("axpby", passes(3));
  }
}

/// The first launch loads the module and each stream's first takes resources, which is no tool's
/// cost. The rest lets an idle device raise its clocks.
void warm_up(std::size_t streams) {
  for (std::size_t i = 0; i < 200; ++i) gpu::launch(i % streams, 500e-6);
  gpu::fence();
}

void time_launches(std::size_t streams, const std::function<void(Launcher&)>& launches) {
  gpu::open(streams);
  warm_up(streams);
  FakeKokkos::Options options{[](std::uint32_t) { gpu::fence(); }};
  options.fence_stream = gpu::fence_stream;
  options.wait_for_launch = [](std::size_t) { gpu::fence_stream(0); };
  const FakeKokkos kokkos(options);
  // As in a real program, this is the first launch. It loads CUPTI, which is measured apart.
  kokkos.create_view({"x"}, [] { gpu::launch(0, 2e-6); });
  Launcher launcher(kokkos, streams);
  const double start = now();
  launches(launcher);
  launcher.fence();
  std::printf("seconds %.9f\n", now() - start);
  kokkos.finalize();
}

void run(const std::vector<std::string>& words) {
  if (words == std::vector<std::string>{"probe"}) return void(std::puts(gpu::open(1).c_str()));
  if (words.size() == 1 && (words[0] == "costs" || words[0] == "idle")) {
    gpu::open(2);
    warm_up(2);
    return words[0] == "idle" ? gpu::print_cost_of_idle_cupti() : gpu::print_costs();
  }
  const auto number = [&](std::size_t place) -> std::size_t {
    return words.size() == 3 ? kokkos_overlays::support::parse_whole(words[place]).value_or(0) : 0;
  };
  const std::map<std::string, void (*)(Launcher&)> rounds{
      {"long", long_kernels},  {"short", short_kernels}, {"overlap", overlap},
      {"capture", capture},    {"library", library},     {"lazy", lazy},
      {"memset", clear},       {"graph", graph},         {"functor", large_functor},
      {"free", temporary_view}};
  if (number(1) == 0 || number(2) == 0 || (words[0] != "cg" && rounds.count(words[0]) == 0)) {
    throw std::runtime_error(
        "usage: gpu_workload PATTERN STREAMS ROUNDS | cg UNKNOWNS ITERATIONS | idle | costs | "
        "probe");
  }
  if (words[0] == "cg") {
    return time_launches(1,
                         [&](Launcher& launcher) { imitate_cg(launcher, number(1), number(2)); });
  }
  time_launches(number(1), [&](Launcher& launcher) {
    for (std::size_t left = number(2); left > 0; --left) rounds.at(words[0])(launcher);
  });
}

}  // namespace
}  // namespace ko_test

int main(int argc, char** argv) {
  try {
    ko_test::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
