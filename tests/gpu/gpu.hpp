// What the GPU tests need of a device. cuda_gpu.cpp and simulated_gpu.cpp each define it, and all
// else is the same code for both. For one host thread; a failure throws std::runtime_error.
#pragma once

#include <cstddef>
#include <string>

// Exported, because the witness tool finds the simulated device in the program that loads it.
#pragma GCC visibility push(default)
namespace ko_test::gpu {

/// Makes the device ready for launches on that many streams, and returns its name.
std::string open(std::size_t streams);

/// Returns at once. The kernel takes so little of the device that streams overlap.
void launch(std::size_t stream, double seconds);
/// The same on stream 0, with a kernel that `launch` does not use, and so has not loaded.
void launch_other_kernel(double seconds);
/// Sets a gigabyte to zero, on stream 0.
void clear_memory();
void* allocate(std::size_t bytes);
void release(void* memory);
/// Waits for all streams.
void fence();
void fence_stream(std::size_t stream);
/// The host computes for a while.
void host_work(double seconds);

/// Until the end, the launches on stream 0 go into a graph, and do not run. The end fails if
/// anything has broken the capture. A lone stream cannot be captured.
void begin_capture();
void end_capture();
/// Launches the graph of the last capture, on stream 0.
void replay_graph();

/// Waits for all streams, and records an event.
void start_event_timer();
/// Records a second event after all that was launched since, and returns the seconds between them.
double stop_event_timer();

}  // namespace ko_test::gpu
#pragma GCC visibility pop
