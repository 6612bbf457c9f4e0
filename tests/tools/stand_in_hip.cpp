// Stands in for libamdhip64.so. Like ROCm's, it keeps a call's error until the program asks for it.
#include <utility>

namespace {

int last_error = 0;

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

/// A test sets it while a blocking stream is captured.
bool stand_in_capturing = false;
int stand_in_queries = 0;

int hipStreamIsCapturing(const void* stream, int* status) {
  constexpr int invalid_handle = 400;
  constexpr int stream_capture_implicit = 906;
  ++stand_in_queries;
  if (stream != nullptr) return last_error = invalid_handle;
  if (stand_in_capturing) return last_error = stream_capture_implicit;
  *status = 0;
  return 0;
}

int hipGetLastError() { return std::exchange(last_error, 0); }
}
#pragma GCC visibility pop
