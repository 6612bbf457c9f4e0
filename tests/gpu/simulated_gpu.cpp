// The simulated device in virtual time: every run gives the same figures.
#include <algorithm>
#include <stdexcept>
#include <utility>

#include "tests/gpu/gpu.hpp"
#include "tests/support/stand_ins.hpp"
#include "tests/support/virtual_time.hpp"

namespace ko_test::gpu {
namespace {

SimulatedDevice device{jump_to};
double start_event = 0;
double graph_seconds = 0;
bool without_driver = false;
bool* capturing = &without_driver;

}  // namespace

std::string open(std::size_t /*streams*/) {
  start_virtual_time();
  device.attach(load_stand_in_cupti(jump_to));
  if (bool* flag = load_stand_in_driver(); flag != nullptr) capturing = flag;
  return "the simulated device";
}

void launch(std::size_t stream, double seconds) {
  if (*capturing) graph_seconds += seconds;
  device.launch(*capturing ? 0 : seconds, stream, *capturing ? Work::captured : Work::kernel);
}

void launch_other_kernel(double seconds) {
  constexpr double assumed_loading_seconds = 20e-3;
  static bool is_loaded = false;
  if (!std::exchange(is_loaded, true)) device.host_work(assumed_loading_seconds);
  device.launch(seconds);
}

void clear_memory() { device.launch(700e-6, 0, Work::memset); }
void* allocate(std::size_t /*bytes*/) { return &device; }
void release(void* /*memory*/) { fence(); }

void fence() {
  if (*capturing) throw std::runtime_error("a fence during a stream capture");
  device.fence();
}

void fence_stream(std::size_t stream) { device.fence_stream(stream); }

void host_work(double seconds) { device.host_work(seconds); }

void begin_capture() {
  *capturing = true;
  graph_seconds = 0;
}

void end_capture() { *capturing = false; }
void replay_graph() { device.launch(graph_seconds, 0, Work::graph); }

void start_event_timer() {
  fence();
  start_event = now();
}

double stop_event_timer() {
  const double stop_event = std::max(device.busy_until(), now());
  fence();
  return stop_event - start_event;
}

}  // namespace ko_test::gpu
