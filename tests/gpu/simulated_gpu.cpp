// The simulated device, with several streams, in virtual time: every run gives the same figures.
#include <algorithm>
#include <vector>

#include "tests/gpu/gpu.hpp"
#include "tests/support/simulated_device.hpp"
#include "tests/support/virtual_time.hpp"

namespace ko_test::gpu {
namespace {

struct Stream {
  SimulatedDevice device{jump_to};
  double done = 0;  ///< When its last kernel finishes, as an event would tell.
};

std::vector<Stream> streams;
double start_event = 0;

const Stream& last_to_finish() {
  return *std::max_element(streams.begin(), streams.end(),
                           [](const Stream& a, const Stream& b) { return a.done < b.done; });
}

}  // namespace

std::string open(std::size_t count) {
  start_virtual_time();
  streams.resize(count);
  return "the simulated device";
}

void launch(std::size_t stream, double seconds) {
  Stream& chosen = streams.at(stream);
  chosen.device.launch(seconds);
  chosen.done = std::max(chosen.done, now()) + seconds;
}

void fence() { last_to_finish().device.fence(); }

void host_work(double seconds) { streams.front().device.host_work(seconds); }

void start_event_timer() {
  fence();
  start_event = now();
}

double stop_event_timer() {
  const double stop_event = std::max(last_to_finish().done, now());
  fence();
  return stop_event - start_event;
}

}  // namespace ko_test::gpu
