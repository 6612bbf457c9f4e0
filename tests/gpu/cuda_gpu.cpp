#include <stdexcept>
#include <vector>

#include "tests/gpu/gpu.hpp"
#include "tests/gpu/spin.hpp"
#include "tests/support/simulated_device.hpp"

namespace ko_test::gpu {
namespace {

std::vector<cudaStream_t> streams;
cudaGraph_t graph = nullptr;
cudaGraphExec_t replayable = nullptr;

void check(cudaError_t result, const char* call) {
  if (result == cudaSuccess) return;
  throw std::runtime_error(std::string(call) + ": " + cudaGetErrorString(result));
}

cudaEvent_t create_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event), "cudaEventCreate");
  return event;
}

/// They go on the legacy default stream. That is ordered with every stream that cudaStreamCreate
/// made, as Kokkos's are, and a tool cannot learn which stream a kernel is on.
struct Events {
  cudaEvent_t start = create_event();
  cudaEvent_t stop = create_event();
};

const Events& events() {
  static const Events pair;
  return pair;
}

}  // namespace

std::string open(std::size_t count) {
  int device = 0;
  cudaDeviceProp properties{};
  check(cudaGetDevice(&device), "cudaGetDevice");
  check(cudaGetDeviceProperties(&properties, device), "cudaGetDeviceProperties");
  // A lone stream is the events' own, so that no wait between streams is in their times.
  streams.assign(count, nullptr);
  if (count > 1) {
    for (cudaStream_t& stream : streams) check(cudaStreamCreate(&stream), "cudaStreamCreate");
  }
  return properties.name;
}

void launch(std::size_t stream, double seconds) {
  check(launch_spin(streams.at(stream), static_cast<std::uint64_t>(seconds * 1e9)), "a launch");
}

void launch_other_kernel(double seconds) {
  check(launch_spin(streams.at(0), static_cast<std::uint64_t>(seconds * 1e9), true), "a launch");
}

void clear_memory() {
  constexpr std::size_t bytes = 1'000'000'000;
  static void* const memory = allocate(bytes);
  check(cudaMemsetAsync(memory, 0, bytes, streams.at(0)), "cudaMemsetAsync");
}

void* allocate(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes), "cudaMalloc");
  return memory;
}

void release(void* memory) { check(cudaFree(memory), "cudaFree"); }

void fence() { check(cudaDeviceSynchronize(), "cudaDeviceSynchronize"); }

void fence_stream(std::size_t stream) {
  check(cudaStreamSynchronize(streams.at(stream)), "cudaStreamSynchronize");
}

void begin_capture() {
  check(cudaStreamBeginCapture(streams.at(0), cudaStreamCaptureModeGlobal), "beginning a capture");
}

void end_capture() {
  if (graph != nullptr) check(cudaGraphDestroy(graph), "cudaGraphDestroy");
  check(cudaStreamEndCapture(streams.at(0), &graph), "ending a capture");
}

void replay_graph() {
  if (replayable == nullptr)
    check(cudaGraphInstantiateWithFlags(&replayable, graph, 0), "cudaGraphInstantiateWithFlags");
  check(cudaGraphLaunch(replayable, streams.at(0)), "cudaGraphLaunch");
}

void host_work(double seconds) { spin_until(now() + seconds); }

void start_event_timer() {
  fence();
  check(cudaEventRecord(events().start, nullptr), "cudaEventRecord");
}

double stop_event_timer() {
  float milliseconds = 0;
  check(cudaEventRecord(events().stop, nullptr), "cudaEventRecord");
  check(cudaEventSynchronize(events().stop), "cudaEventSynchronize");
  check(cudaEventElapsedTime(&milliseconds, events().start, events().stop), "cudaEventElapsedTime");
  return milliseconds * 1e-3;
}

}  // namespace ko_test::gpu
